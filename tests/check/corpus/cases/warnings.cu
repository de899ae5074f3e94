// Code that usually works, and so gets a warning; and its near relations that are errors.

#include "../corpus.cuh"

namespace corpus {
namespace {

template <bool Fault>
__global__ void found_flag(int* found, const int* in) {
  if (in[grid_index()] % 50 != 7) return;
  if (Fault) *found = 1;  // <-- found_flag: same-value-write
  if (!Fault) atomicExch(found, 1);
}
FAULT(found_flag) { return gives(found_flag<Fault>, {4, 64}, 1, counting(256)); }

template <bool Fault>
__global__ void everyone_clears(int* out) {
  __shared__ int total;
  if (Fault || threadIdx.x == 0) total = 0;  // <-- everyone_clears: same-value-write
  __syncthreads();
  atomicAdd(&total, 1);
  __syncthreads();
  out[threadIdx.x] = total;
}
FAULT(everyone_clears) { return gives(everyone_clears<Fault>, {1, 64}, all(64)); }

template <bool Fault>
__global__ void clamped_index(int* out, short* marks, int size) {
  const int t = threadIdx.x;
  if (Fault || t < size) marks[min(t, size - 1)] = 1;  // <-- clamped_index: same-value-write
  __syncthreads();
  out[t] = marks[t % size];
}
FAULT(clamped_index) { return gives(clamped_index<Fault>, {1, 64}, all(1), zeros<short>(50), 50); }

// All but one of the writers agree.
template <bool Fault>
__global__ void one_value_differs(int* out) {
  if (Fault || grid_index() == 0) *out = grid_index() == 77 ? 2 : 1;  // <-- one_value_differs: race
}
FAULT(one_value_differs) { return gives(one_value_differs<Fault>, {2, 64}, 1); }

// In step, both lanes write the same value, but an increment is lost.
template <bool Fault>
__global__ void equal_increments(int* out) {
  if (Fault) *out += 1;  // <-- equal_increments: race
  if (!Fault) atomicAdd(out, 1);
}
FAULT(equal_increments) { return gives(equal_increments<Fault>, {1, 2}, 2); }

template <bool Fault>
__global__ void volatile_increments(int* out) {
  volatile int* counter = out;
  if (Fault) *counter = *counter + 1;  // <-- volatile_increments: race
  if (!Fault) atomicAdd(out, 1);
}
FAULT(volatile_increments) { return gives(volatile_increments<Fault>, {3, 1}, 3); }

template <bool Fault>
__global__ void volatile_flag(int* out, int* data, int* flag) {
  volatile int* ready = flag;
  if (blockIdx.x == 0) {
    *data = 42;
    __threadfence();
    if (Fault) *ready = 1;  // <-- volatile_flag: volatile-sync
    if (!Fault) atomicExch(flag, 1);
  } else {
    while ((Fault ? *ready : atomicAdd(flag, 0)) == 0) continue;  // <-- volatile_flag: volatile-sync
    __threadfence();
    *out = *data;
  }
}
FAULT(volatile_flag) { return gives(volatile_flag<Fault>, {2, 1}, 42, zeros(1), zeros(1)); }

// A volatile flag does nothing for plain data without fences.
template <bool Fault>
__global__ void volatile_unfenced(int* out, int* data, int* flag) {
  volatile int* ready = flag;
  if (blockIdx.x == 0) {
    *data = 42;  // <-- volatile_unfenced: race
    if (Fault) *ready = 1;
    if (!Fault) __threadfence_system();
    if (!Fault) atomicExch(flag, 1);
  } else {
    while ((Fault ? *ready : atomicAdd(flag, 0)) == 0) continue;
    if (!Fault) __threadfence_system();
    *out = *data;  // <-- volatile_unfenced: race
  }
}
FAULT(volatile_unfenced) { return gives(volatile_unfenced<Fault>, {2, 1}, 42, zeros(1), zeros(1)); }

template <bool Fault>
__global__ void volatile_scan(int* out) {
  __shared__ volatile int sums[32];
  const int t = threadIdx.x;
  sums[t] = 1;  // <-- volatile_scan: volatile-sync
  for (int gap = 1; gap < 32; gap *= 2) {
    if (!Fault) __syncwarp();
    const int left = t >= gap ? sums[t - gap] : 0;  // <-- volatile_scan: volatile-sync
    if (!Fault) __syncwarp();
    sums[t] = sums[t] + left;  // <-- volatile_scan: volatile-sync
  }
  out[t] = sums[t];
}
FAULT(volatile_scan) {
  return gives(volatile_scan<Fault>, {1, 32}, [](int i) { return i + 1; });
}

template <bool Fault>
__global__ void guard(int* out, int size) {
  __shared__ int tile[64];
  const bool inside = grid_index() < size;
  if (Fault && !inside) return;  // <-- guard_*: return-before-barrier
  tile[threadIdx.x] = 1;
  __syncthreads();  // <-- guard_*: return-before-barrier
  if (inside) atomicAdd(out, tile[0]);
}
FAULT(guard_splits_a_warp) { return gives(guard<Fault>, {2, 64}, 100, 100); }
FAULT(guard_drops_a_warp) { return gives(guard<Fault>, {2, 64}, 96, 96); }

template <bool Fault>
__global__ void increment_by_one(unsigned* count) {
  atomicInc(count, Fault ? 1 : 0xffffffff);  // <-- increment_by_one: wrapping-counter
}
FAULT(increment_by_one) {
  const buffer<unsigned> count = zeros<unsigned>(1);
  increment_by_one<Fault><<<2, 32>>>(count);
  return count.holds(64U);
}

template <bool Fault>
__global__ void shared_increment(int* out) {
  __shared__ unsigned count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicInc(&count, Fault ? 1 : blockDim.x);  // <-- shared_increment: wrapping-counter
  __syncthreads();
  out[threadIdx.x] = count;
}
FAULT(shared_increment) { return gives(shared_increment<Fault>, {1, 48}, all(48)); }

}  // namespace
}  // namespace corpus
