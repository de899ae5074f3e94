// Races between the lanes of a warp, which need not run in step.

#include "../corpus.cuh"

namespace corpus {
namespace {

enum class by { nothing, syncwarp, half_warps, shuffle, ballot, match, active_mask };

template <by Means>
__device__ int meet(int value) {
  if constexpr (Means == by::syncwarp) __syncwarp();
  if constexpr (Means == by::half_warps) __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
  if constexpr (Means == by::shuffle) return __shfl_xor_sync(all_lanes, value, 1);
  if constexpr (Means == by::ballot) return __ballot_sync(all_lanes, value > 3);
  if constexpr (Means == by::match) return __match_any_sync(all_lanes, value);
  if constexpr (Means == by::active_mask) return __activemask();
  return 0;
}

template <by Means>
__global__ void exchange(int* out, int* results, int distance) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = t;  // <-- exchange_*: race
  results[t] = meet<Means>(t);
  out[t] = slots[t ^ distance];  // <-- exchange_*: race
}
template <by Means>
bool exchanges(int threads, int distance) {
  const auto partner = [=](int i) { return i ^ distance; };
  return gives(exchange<Means>, {1, dim3(threads)}, partner, zeros(threads), distance);
}
FAULT(exchange_in_step) { return exchanges<(Fault ? by::nothing : by::syncwarp)>(32, 1); }
FAULT(exchange_across_masks) { return exchanges<by::half_warps>(32, Fault ? 16 : 8); }
FAULT(exchange_across_warps) { return exchanges<by::syncwarp>(64, Fault ? 32 : 16); }
FAULT(exchange_by_shuffle) { return exchanges<(Fault ? by::shuffle : by::syncwarp)>(32, 1); }
FAULT(exchange_by_ballot) { return exchanges<(Fault ? by::ballot : by::syncwarp)>(32, 2); }
FAULT(exchange_by_match) { return exchanges<(Fault ? by::match : by::syncwarp)>(32, 4); }
FAULT(exchange_by_active_mask) { return exchanges<(Fault ? by::active_mask : by::syncwarp)>(32, 8); }

// A barrier between the steps doesn't keep a step's reads before its writes.
template <bool Fault>
__global__ void butterfly_sum(int* out) {
  __shared__ int part[32];
  const int t = threadIdx.x;
  part[t] = t;
  for (int gap = 16; gap > 0; gap /= 2) {
    __syncwarp();
    const int other = part[t ^ gap];  // <-- butterfly_sum: race
    if (!Fault) __syncwarp();
    part[t] += other;  // <-- butterfly_sum: race
  }
  out[t] = part[t];
}
FAULT(butterfly_sum) { return gives(butterfly_sum<Fault>, {1, 32}, all(sum_below(32))); }

template <bool Fault>
__global__ void last_warp_unrolled(int* out) {
  __shared__ int part[128];
  const int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  for (int gap = 64; gap > 0; gap /= 2) {
    if (t < gap) part[t] += part[t + gap];  // <-- last_warp_unrolled: race
    if (gap > 32) __syncthreads();
    if (gap <= 32 && !Fault) __syncwarp();
  }
  if (t == 0) *out = part[0];
}
FAULT(last_warp_unrolled) { return gives(last_warp_unrolled<Fault>, {1, 128}, sum_below(128)); }

template <bool Fault>
__global__ void one_store_many_lanes(int* out) {
  if (Fault || threadIdx.x == 31) *out = threadIdx.x;  // <-- one_store_many_lanes: race
}
FAULT(one_store_many_lanes) { return gives(one_store_many_lanes<Fault>, {1, 32}, 31); }

template <bool Fault>
__global__ void leader_reserves(int* out, int* used) {
  __shared__ int starts[2];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 2) starts[threadIdx.x] = 0;
  __syncthreads();
  if (lane == 0) starts[warp] = atomicAdd(used, 32);  // <-- leader_reserves: race
  if (!Fault) __syncwarp();
  atomicAdd(&out[starts[warp] + lane], 1);  // <-- leader_reserves: race
}
FAULT(leader_reserves) { return gives(leader_reserves<Fault>, {2, 64}, all(1), zeros(1)); }

template <bool Fault>
__global__ void shift_in_global(int* out, int* row) {
  const int t = threadIdx.x;
  const int right = row[t + 1];  // <-- shift_in_global: race
  if (!Fault) __syncwarp();
  row[t] = right;  // <-- shift_in_global: race
  out[t] = right;
}
FAULT(shift_in_global) {
  return gives(shift_in_global<Fault>, {1, 32}, [](int i) { return i + 1; }, counting(33));
}

// Barriers in different branches meet if their masks are the same.
template <bool Fault>
__global__ void two_branches(int* out, int* slot) {
  if (threadIdx.x == 0) {
    *slot = 7;  // <-- two_branches: race
    __syncwarp(Fault ? 0b01 : 0b11);
  } else {
    __syncwarp(Fault ? 0b10 : 0b11);
    *out = *slot;  // <-- two_branches: race
  }
}
FAULT(two_branches) { return gives(two_branches<Fault>, {1, 2}, 7, zeros(1)); }

// Lane 1 passes lane 0's write on to lane 2, but only if it meets lane 0 first.
template <bool Fault>
__global__ void chain_of_masks(int* out, int* slot) {
  const int t = threadIdx.x;
  if (t == 0) *slot = 7;  // <-- chain_of_masks: race
  if (!Fault && t < 2) __syncwarp(0b011);
  if (t > 0) __syncwarp(0b110);
  if (Fault && t < 2) __syncwarp(0b011);
  if (t == 2) *out = *slot;  // <-- chain_of_masks: race
}
FAULT(chain_of_masks) { return gives(chain_of_masks<Fault>, {1, 3}, 7, zeros(1)); }

// Every lane reads, and one of them isn't waited for.
template <bool Fault>
__global__ void reader_left_out(int* out, int* slot) {
  const int t = threadIdx.x;
  const unsigned members = Fault ? all_lanes ^ 1U << 13 : all_lanes;
  out[t] = *slot;  // <-- reader_left_out: race
  if ((members >> t & 1) != 0) __syncwarp(members);
  if (t == 0) *slot = 7;  // <-- reader_left_out: race
}
FAULT(reader_left_out) { return gives(reader_left_out<Fault>, {1, 32}, all(0), zeros(1)); }

// Bins of its own keep other warps out, but not a warp's own lanes.
template <bool Fault>
__global__ void bins_per_warp(int* out) {
  __shared__ int bins[2][32];
  const int lane = threadIdx.x % 32;
  int* own = bins[threadIdx.x / 32];
  own[lane] = 0;
  __syncwarp();
  if (Fault) own[lane / 2]++;  // <-- bins_per_warp: race
  if (!Fault) atomicAdd(&own[lane / 2], 1);
  __syncwarp();
  out[threadIdx.x] = own[lane / 2];
}
FAULT(bins_per_warp) { return gives(bins_per_warp<Fault>, {1, 64}, all(2)); }

}  // namespace
}  // namespace corpus
