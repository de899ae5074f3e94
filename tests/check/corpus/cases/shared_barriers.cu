// Races in shared memory, where a block's barrier is missing or in the wrong place.

#include "../corpus.cuh"

namespace corpus {
namespace {

template <bool Fault>
__global__ void reverse(int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  tile[t] = t;  // <-- reverse: race
  if (!Fault) __syncthreads();
  out[t] = tile[63 - t];  // <-- reverse: race
}
FAULT(reverse) {
  return gives(reverse<Fault>, {1, 64}, [](int i) { return 63 - i; });
}

template <bool Fault>
__global__ void fence_for_barrier(int* out) {
  __shared__ int tile[128];
  const int t = threadIdx.x;
  tile[t] = t;  // <-- fence_for_barrier: race
  Fault ? __threadfence_block() : __syncthreads();
  out[t] = tile[t ^ 64];  // <-- fence_for_barrier: race
}
FAULT(fence_for_barrier) {
  return gives(fence_for_barrier<Fault>, {1, 128}, [](int i) { return i ^ 64; });
}

template <bool Fault>
__global__ void tree_sum(int* out) {
  __shared__ int part[256];
  const int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
    if (t < gap) part[t] += part[t + gap];  // <-- tree_sum: race
    if (!Fault) __syncthreads();
  }
  __syncthreads();
  if (t == 0) *out = part[0];
}
FAULT(tree_sum) { return gives(tree_sum<Fault>, {1, 256}, sum_below(256)); }

// The next tile is loaded while slower threads still read this one.
template <bool Fault>
__global__ void tile_reuse(int* out, const int* in, int tiles) {
  __shared__ int tile[64];
  int sum = 0;
  for (int k = 0; k < tiles; ++k) {
    tile[threadIdx.x] = in[k * 64 + threadIdx.x];  // <-- tile_reuse: race
    __syncthreads();
    for (int j = 0; j < 64; ++j) sum += tile[j];  // <-- tile_reuse: race
    if (!Fault) __syncthreads();
  }
  out[grid_index()] = sum;
}
FAULT(tile_reuse) { return gives(tile_reuse<Fault>, {2, 64}, all(sum_below(192)), counting(192), 3); }

template <bool Fault>
__global__ void scan_in_place(int* out) {
  __shared__ int sums[128];
  const int t = threadIdx.x;
  sums[t] = t;
  for (int gap = 1; gap < 128; gap *= 2) {
    __syncthreads();
    const int left = t >= gap ? sums[t - gap] : 0;  // <-- scan_in_place: race
    if (!Fault) __syncthreads();
    sums[t] += left;  // <-- scan_in_place: race
  }
  out[t] = sums[t];
}
FAULT(scan_in_place) {
  return gives(scan_in_place<Fault>, {1, 128}, [](int i) { return sum_below(i + 1); });
}

// One barrier a step is enough only if the steps alternate between the buffers.
template <bool Fault>
__global__ void double_buffer(int* out, int steps) {
  __shared__ int buffers[2][64];
  const int t = threadIdx.x;
  int value = t;
  for (int step = 0; step < steps; ++step) {
    int* current = buffers[(Fault ? step / 2 : step) % 2];
    current[t] = value;  // <-- double_buffer: race
    __syncthreads();
    value = current[(t + 1) % 64];  // <-- double_buffer: race
  }
  out[t] = value;
}
FAULT(double_buffer) {
  return gives(double_buffer<Fault>, {1, 64}, [](int i) { return (i + 5) % 64; }, 5);
}

template <bool Fault>
__global__ void transpose(int* out, const int* in) {
  __shared__ int tile[16][17];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  if (Fault) __syncthreads();
  tile[y][x] = in[y * 16 + x];  // <-- transpose: race
  if (!Fault) __syncthreads();
  out[y * 16 + x] = tile[x][y];  // <-- transpose: race
}
FAULT(transpose) {
  return gives(transpose<Fault>, {1, {16, 16}}, [](int i) { return i % 16 * 16 + i / 16; }, counting(256));
}

template <bool Fault>
__global__ void bitonic_sort(int* out) {
  __shared__ int keys[128];
  const int t = threadIdx.x;
  keys[t] = t * 37 % 128;
  for (int size = 2; size <= 128; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      if (!Fault || gap == size / 2) __syncthreads();
      if ((t & gap) != 0) continue;
      const int low = keys[t];         // <-- bitonic_sort: race
      const int high = keys[t + gap];  // <-- bitonic_sort: race
      if ((low > high) != ((t & size) == 0)) continue;
      keys[t] = high;       // <-- bitonic_sort: race
      keys[t + gap] = low;  // <-- bitonic_sort: race
    }
  }
  __syncthreads();
  out[t] = keys[t];
}
FAULT(bitonic_sort) { return gives(bitonic_sort<Fault>, {1, 128}, same); }

template <bool BarrierAfterClear, bool BarrierBeforeMerge>
__global__ void histogram(int* out) {
  __shared__ int bins[16];
  const int t = threadIdx.x;
  if (t < 16) bins[t] = 0;  // <-- histogram_clear: race
  if (BarrierAfterClear) __syncthreads();
  atomicAdd(&bins[t * 5 % 16], 1);  // <-- histogram_*: race
  if (BarrierBeforeMerge) __syncthreads();
  if (t < 16) atomicAdd(&out[t], bins[t]);  // <-- histogram_merge: race
}
FAULT(histogram_clear) { return gives(histogram<!Fault, true>, {2, 128}, 16); }
FAULT(histogram_merge) { return gives(histogram<true, !Fault>, {2, 128}, 16); }

// Just one of the 256 threads reads the late value.
template <bool Fault>
__global__ void late_halo(int* out, const int* in) {
  __shared__ int tile[257];
  const int t = threadIdx.x;
  tile[t] = in[grid_index()];
  if (Fault) __syncthreads();
  if (t == 0) tile[256] = in[grid_index() + 256];  // <-- late_halo: race
  if (!Fault) __syncthreads();
  out[grid_index()] = tile[t] + tile[t + 1];  // <-- late_halo: race
}
FAULT(late_halo) {
  return gives(late_halo<Fault>, {2, 256}, [](int i) { return 2 * i + 1; }, counting(513));
}

// Right when called once. The second call overwrites what the first is still reading.
template <bool Fault>
__device__ int broadcast(int value, int from) {
  __shared__ int slot;
  if (!Fault) __syncthreads();
  if (threadIdx.x == from) slot = value;  // <-- broadcast_twice: race
  __syncthreads();
  return slot;  // <-- broadcast_twice: race
}
template <bool Fault>
__global__ void broadcast_twice(int* out) {
  const int first = broadcast<Fault>(threadIdx.x, 3);
  out[threadIdx.x] = first + broadcast<Fault>(threadIdx.x, 70);
}
FAULT(broadcast_twice) { return gives(broadcast_twice<Fault>, {1, 96}, all(73)); }

// The flag is cleared for the next round while other threads have yet to test it.
template <bool Fault>
__global__ void flag_reset(int* out) {
  __shared__ int changed;
  int value = threadIdx.x;
  int rounds = 0;
  if (threadIdx.x == 0) changed = 0;
  for (int round = 0; round < 8; ++round) {
    __syncthreads();
    if (value > 0) atomicOr(&changed, 1);
    value /= 2;
    __syncthreads();
    rounds += changed;  // <-- flag_reset: race
    if (!Fault) __syncthreads();
    if (threadIdx.x == 0) changed = 0;  // <-- flag_reset: race
  }
  out[threadIdx.x] = rounds;
}
FAULT(flag_reset) { return gives(flag_reset<Fault>, {1, 64}, all(6)); }

template <bool Fault>
__global__ void one_block_of_many(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // <-- one_block_of_many: race
  if (!Fault || blockIdx.x != 137) __syncthreads();
  out[grid_index()] = tile[threadIdx.x ^ 32];  // <-- one_block_of_many: race
}
FAULT(one_block_of_many) {
  return gives(one_block_of_many<Fault>, {200, 64}, [](int i) { return i % 64 ^ 32; });
}

// 65,536 barriers would bring a 16-bit count of them back to where it began.
template <bool Fault>
__global__ void after_many_barriers(int* out, int rounds) {
  __shared__ int slots[2];
  for (int round = 0; round < rounds; ++round) __syncthreads();
  slots[threadIdx.x] = threadIdx.x;  // <-- after_many_barriers: race
  if (!Fault) __syncthreads();
  out[threadIdx.x] = slots[1 - threadIdx.x];  // <-- after_many_barriers: race
}
FAULT(after_many_barriers) { return gives(after_many_barriers<Fault>, {1, 2}, 1, 65536); }

}  // namespace
}  // namespace corpus
