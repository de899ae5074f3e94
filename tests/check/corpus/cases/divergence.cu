// Barriers that not every thread of a block reaches, or not equally often.

#include "../corpus.cuh"

namespace corpus {
namespace {

template <bool Fault>
__global__ void stride_loop(int* out, int size) {
  const int t = threadIdx.x;
  for (int start = 0; start + (Fault ? t : 0) < size; start += 64) {
    if (start + t < size) out[t] += 1;
    __syncthreads();  // <-- stride_loop: barrier-divergence
  }
}
FAULT(stride_loop) {
  return gives(stride_loop<Fault>, {1, 64}, [](int i) { return i < 22 ? 3 : 2; }, 150);
}

template <bool Fault>
__global__ void one_warp_leaves(int* out, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const bool idle = threadIdx.x >= 64 && round > 0;
    if (Fault && idle) return;
    if (!idle) out[threadIdx.x] += 1;
    __syncthreads();  // <-- one_warp_leaves: barrier-divergence
  }
}
FAULT(one_warp_leaves) {
  return gives(one_warp_leaves<Fault>, {1, 96}, [](int i) { return i < 64 ? 3 : 1; }, 3);
}

template <bool Fault>
__global__ void shrinking_tree(int* out) {
  __shared__ int part[128];
  const int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
    if (t < gap) part[t] += part[t + gap];
    if (!Fault || t < gap) __syncthreads();  // <-- shrinking_tree: barrier-divergence
  }
  if (t == 0) *out = part[0];
}
FAULT(shrinking_tree) { return gives(shrinking_tree<Fault>, {1, 128}, sum_below(128)); }

// The twins branch by block, which all of a block's threads do alike.
template <bool Fault>
__global__ void branches(int* out, int* other, int group) {
  const int i = grid_index();
  if ((Fault ? threadIdx.x / group : blockIdx.x) % 2 == 0) {
    out[i] = 1;
    __syncthreads();  // <-- branches_*: barrier-divergence
    atomicAdd(other, 1);
  } else {
    atomicMax(other, i);
    __syncthreads();  // <-- branches_*: barrier-divergence
    out[i] += 1;
  }
}
FAULT(branches_by_lane) { return gives(branches<Fault>, {2, 32}, all(1), zeros(1), 1); }
FAULT(branches_by_warp) { return gives(branches<Fault>, {2, 64}, all(1), zeros(1), 32); }

template <bool Fault>
__global__ void first_of_two_skipped(int* out) {
  const int t = threadIdx.x;
  if (t < 40) out[t] = 1;
  if (!Fault || t < 40) __syncthreads();  // <-- first_of_two_skipped: barrier-divergence
  if (t >= 40) out[t] = 1;
  __syncthreads();  // <-- first_of_two_skipped: barrier-divergence
  out[t] += 1;
}
FAULT(first_of_two_skipped) { return gives(first_of_two_skipped<Fault>, {1, 64}, all(2)); }

template <bool Fault>
__global__ void continue_skips(int* out, const int* in, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const int value = in[round * 64 + threadIdx.x];
    if (Fault && value == 77) continue;
    out[threadIdx.x] += value == 77 ? 0 : 1;
    __syncthreads();  // <-- continue_skips: barrier-divergence
  }
}
FAULT(continue_skips) {
  return gives(continue_skips<Fault>, {1, 64}, [](int i) { return i == 13 ? 2 : 3; }, counting(192), 3);
}

template <bool Fault>
__global__ void own_convergence(int* out) {
  int value = threadIdx.x + 2;
  bool again = true;
  while (again) {
    value = (value + 1) / 2;
    const bool any = __syncthreads_or(value > 1) != 0;  // <-- own_convergence: barrier-divergence
    again = Fault ? value > 1 : any;
    out[threadIdx.x] = any ? 0 : value;
  }
}
FAULT(own_convergence) { return gives(own_convergence<Fault>, {1, 64}, all(1)); }

// There is one barrier instruction, but the threads come to it through different calls.
__device__ __noinline__ void publish(int* slot, int value) {
  *slot = value;
  __syncthreads();  // <-- two_callers: barrier-divergence
}
template <bool Fault>
__global__ void two_callers(int* out, int* other) {
  const int i = grid_index();
  if ((Fault ? threadIdx.x / 32 : blockIdx.x) == 0) {
    publish(&out[i], 1);  // <-- two_callers: barrier-divergence
    atomicAdd(other, 1);
  } else {
    atomicMax(other, i);
    publish(&out[i], 0);  // <-- two_callers: barrier-divergence
    out[i] += 1;
  }
}
FAULT(two_callers) { return gives(two_callers<Fault>, {2, 64}, all(1), zeros(1)); }

// Only the last block has threads past the end.
template <bool Fault>
__global__ void last_tile(int* out, int size) {
  for (int start = blockIdx.x * 64; start < size; start += gridDim.x * 64) {
    const bool inside = start + threadIdx.x < size;
    if (Fault && !inside) break;
    if (inside) atomicAdd(out, 1);
    __syncthreads();  // <-- last_tile: barrier-divergence
  }
}
FAULT(last_tile) { return gives(last_tile<Fault>, {4, 64}, 511, 511); }

}  // namespace
}  // namespace corpus
