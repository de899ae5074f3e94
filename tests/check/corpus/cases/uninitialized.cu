// Values that nothing wrote, and that decide a branch or an address, or reach the host.

#include "../corpus.cuh"

namespace corpus {
namespace {

extern __shared__ int dynamic_words[];

// 64 words, of which the first `bytes` are zero.
struct partly_cleared : buffer<> {
  explicit partly_cleared(int bytes) : buffer(64) { cudaMemset(get(), 0, bytes); }
};

__global__ void branch(int* out, const int* visited) {
  if (visited[threadIdx.x] == 0) atomicAdd(out, 1);  // <-- branch_*: uninitialized-read
}
FAULT(branch_on_fresh_memory) { return gives(branch, {1, 64}, 64, partly_cleared(Fault ? 0 : 256)); }
FAULT(branch_on_last_byte) { return gives(branch, {1, 64}, 64, partly_cleared(Fault ? 255 : 256)); }

// A GPU gives the same memory out again, zeros and all.
FAULT(branch_on_recycled_memory) {
  const bool first = gives(branch, {1, 64}, 64, partly_cleared(256));
  int* visited = nullptr;
  cudaMallocAsync(&visited, 256, nullptr);
  if (!Fault) cudaMemsetAsync(visited, 0, 256);
  const bool second = gives(branch, {1, 64}, 64, visited);
  cudaFreeAsync(visited, nullptr);
  return first && second;
}

FAULT(branch_on_a_copy) {
  const partly_cleared original(Fault ? 64 : 256);
  const buffer<> copy = zeros(64);
  cudaMemcpy(copy, original, 256, cudaMemcpyDeviceToDevice);
  return gives(branch, {1, 64}, 64, copy);
}

__global__ void address(int* out, const int* table, const int* indices) {
  const int index = indices[threadIdx.x] & 7;  // <-- address: uninitialized-read
  out[threadIdx.x] = table[index] + 1;         // <-- address: uninitialized-read
}
FAULT(address) { return gives(address, {1, 64}, all(1), counting(8), partly_cleared(Fault ? 128 : 256)); }

__global__ void loop_bound(int* out, const int* extra) {
  const int rounds = 2 + (*extra & 3);                 // <-- loop_bound: uninitialized-read
  for (int k = 0; k < rounds; ++k) atomicAdd(out, 1);  // <-- loop_bound: uninitialized-read
}
FAULT(loop_bound) { return gives(loop_bound, {1, 1}, 2, partly_cleared(Fault ? 0 : 4)); }

__global__ void accumulate(int* sums) {
  sums[threadIdx.x] += threadIdx.x;  // <-- accumulate: uninitialized-read
}
FAULT(accumulate) {
  const partly_cleared sums(Fault ? 64 : 256);
  accumulate<<<1, 64>>>(sums);
  return sums.holds(same);
}

__global__ void atomic_bins(int* bins) {
  atomicAdd(&bins[grid_index() % 64], 1);  // <-- atomic_bins: uninitialized-read
}
FAULT(atomic_bins) {
  const partly_cleared bins(Fault ? 0 : 256);
  atomic_bins<<<3, 64>>>(bins);
  return bins.holds(all(3));
}

// Zero times a NaN is a NaN.
template <bool Fault>
__global__ void scaled_by_zero(float* y, float beta) {
  const float old = Fault || beta != 0 ? y[threadIdx.x] : 0;  // <-- scaled_by_zero: uninitialized-read
  y[threadIdx.x] = beta * old + threadIdx.x;                  // <-- scaled_by_zero: uninitialized-read
}
FAULT(scaled_by_zero) {
  const buffer<float> y(32);
  scaled_by_zero<Fault><<<1, 32>>>(y, 0);
  return y.holds(same);
}

__global__ void add_one(int* out, const int* in) {
  out[threadIdx.x] = in[threadIdx.x] + 1;  // <-- through_two_kernels: uninitialized-read
}
FAULT(through_two_kernels) {
  const buffer<> middle(64);
  const partly_cleared first(Fault ? 252 : 256);
  add_one<<<1, 64>>>(middle, first);
  return gives(add_one, {1, 64}, all(2), middle);
}

struct node {
  int value;
  int weight;
};
template <bool Fault>
__global__ void member_forgotten(int* out, node* nodes) {
  const int t = threadIdx.x;
  nodes[t].value = t;
  if (!Fault) nodes[t].weight = 1;
  __syncthreads();
  out[t] = nodes[31 - t].value * nodes[31 - t].weight;  // <-- member_forgotten: uninitialized-read
}
FAULT(member_forgotten) {
  return gives(member_forgotten<Fault>, {1, 32}, [](int i) { return 31 - i; }, buffer<node>(32));
}

template <bool Fault>
__global__ void halo_not_loaded(int* out) {
  __shared__ int tile[65];
  const int t = threadIdx.x;
  tile[t] = t;
  if (!Fault && t == 0) tile[64] = 64;
  __syncthreads();
  out[t] = tile[t + 1] - tile[t];  // <-- halo_not_loaded: uninitialized-read
}
FAULT(halo_not_loaded) { return gives(halo_not_loaded<Fault>, {1, 64}, all(1)); }

template <bool Fault>
__global__ void partial_tile_sum(int* out, int size) {
  const int t = threadIdx.x;
  if (!Fault || t < size) dynamic_words[t] = t < size ? t : 0;
  for (int gap = 32; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) dynamic_words[t] += dynamic_words[t + gap];  // <-- partial_tile_sum: uninitialized-read
  }
  if (t == 0) *out = dynamic_words[0];
}
FAULT(partial_tile_sum) { return gives(partial_tile_sum<Fault>, {1, 64, 256}, sum_below(50), 50); }

template <bool Fault>
__global__ void more_bins_than_threads(int* out) {
  __shared__ int bins[128];
  const int t = threadIdx.x;
  for (int bin = t; bin < (Fault ? 64 : 128); bin += 64) bins[bin] = 0;
  __syncthreads();
  atomicAdd(&bins[2 * t], 1);  // <-- more_bins_than_threads: uninitialized-read
  __syncthreads();
  atomicAdd(out, bins[2 * t]);  // <-- more_bins_than_threads: uninitialized-read
}
FAULT(more_bins_than_threads) { return gives(more_bins_than_threads<Fault>, {1, 64}, 64); }

// Two warps leave two parts, and all 32 lanes read one.
template <bool Fault>
__global__ void through_shuffles(int* out) {
  __shared__ int parts[32];
  const int t = threadIdx.x;
  if (t % 32 == 0) parts[t / 32] = 10;
  __syncthreads();
  if (t >= 32) return;
  int sum = Fault || t < 2 ? parts[t] : 0;  // <-- through_shuffles: uninitialized-read
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(all_lanes, sum, gap);
  if (t == 0) *out = sum;
}
FAULT(through_shuffles) { return gives(through_shuffles<Fault>, {1, 64}, 20); }

// A block doesn't inherit the shared memory of the one before it.
template <bool Fault>
__global__ void left_by_first_block(int* out) {
  __shared__ int table[32];
  if (!Fault || blockIdx.x == 0) table[threadIdx.x] = 5;
  __syncthreads();
  out[grid_index()] = table[31 - threadIdx.x] * 2;  // <-- left_by_first_block: uninitialized-read
}
FAULT(left_by_first_block) { return gives(left_by_first_block<Fault>, {3, 32}, all(10)); }

// The value is only copied on its way to the host.
template <bool Fault>
__global__ void copied_out(int* out) {
  __shared__ int tile[64];
  if (!Fault || threadIdx.x % 2 == 0) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // <-- copied_out: uninitialized-read
}
FAULT(copied_out) { return gives(copied_out<Fault>, {1, 64}, all(1)); }

template <bool Fault>
__global__ void minimum_not_seeded(int* out) {
  __shared__ int least;
  if (!Fault && threadIdx.x == 0) least = 1000;
  __syncthreads();
  atomicMin(&least, threadIdx.x + 3);  // <-- minimum_not_seeded: uninitialized-read
  __syncthreads();
  if (least == threadIdx.x + 3) atomicAdd(out, 1);  // <-- minimum_not_seeded: uninitialized-read
}
FAULT(minimum_not_seeded) { return gives(minimum_not_seeded<Fault>, {1, 64}, 1); }

}  // namespace
}  // namespace corpus
