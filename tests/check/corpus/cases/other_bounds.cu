// Accesses outside shared, constant and local arrays, and outside surfaces.

#include "../corpus.cuh"

namespace corpus {
namespace {

extern __shared__ int dynamic_words[];

__global__ void block_too_big(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // <-- block_too_big: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x ^ 1];
}
FAULT(block_too_big) {
  return gives(block_too_big, {1, Fault ? 96 : 64}, [](int i) { return i ^ 1; });
}

// On a GPU these reads land in the array before or after, which is the block's own memory.
__global__ void neighbour(int* out, int shift) {
  __shared__ int before[32];
  __shared__ int middle[32];
  __shared__ int after[32];
  const int t = threadIdx.x;
  before[t] = 1;
  middle[t] = 2;
  after[t] = 3;
  __syncthreads();
  const int value = middle[t + shift];  // <-- neighbour_*: out-of-bounds
  out[t] = before[31 - t] + value + after[31 - t];
}
FAULT(neighbour_after) { return gives(neighbour, {1, 32}, all(6), Fault ? 1 : 0); }
FAULT(neighbour_before) { return gives(neighbour, {1, 32}, all(6), Fault ? -1 : 0); }
FAULT(neighbour_far_in) { return gives(neighbour, {1, 32}, all(6), Fault ? 32 : 0); }

template <bool Fault>
__global__ void axes_swapped(int* out) {
  __shared__ int tile[4][16];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  tile[y][x] = y * 16 + x;
  __syncthreads();
  out[y * 16 + x] = Fault ? tile[x][y] : tile[y][x];  // <-- axes_swapped: out-of-bounds
}
FAULT(axes_swapped) { return gives(axes_swapped<Fault>, {1, {16, 4}}, same); }

template <bool Fault>
__global__ void grid_index_in_tile(int* out) {
  __shared__ int tile[32];
  tile[Fault ? grid_index() : threadIdx.x] = 1;  // <-- grid_index_in_tile: out-of-bounds
  __syncthreads();
  out[grid_index()] = tile[31 - threadIdx.x];
}
FAULT(grid_index_in_tile) { return gives(grid_index_in_tile<Fault>, {2, 32}, all(1)); }

__global__ void top_bin(int* out, int largest) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x * 16 / largest], 1);  // <-- top_bin: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x % 16];
}
FAULT(top_bin) { return gives(top_bin, {1, 64}, all(4), Fault ? 63 : 64); }

__global__ void dynamic(int* out) {
  dynamic_words[threadIdx.x] = threadIdx.x;  // <-- dynamic_*: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = dynamic_words[threadIdx.x];
}
FAULT(dynamic_size_forgotten) { return gives(dynamic, {1, 64, Fault ? 0 : 256}, same); }
FAULT(dynamic_size_in_elements) { return gives(dynamic, {1, 64, Fault ? 64 : 256}, same); }

__global__ void misaligned_carving(int* out, int words_before) {
  auto* sums = reinterpret_cast<double*>(dynamic_words + words_before);
  sums[threadIdx.x] = threadIdx.x;  // <-- misaligned_carving: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = sums[threadIdx.x];
}
FAULT(misaligned_carving) { return gives(misaligned_carving, {1, 8, 128}, same, Fault ? 3 : 4); }

__constant__ int taps[5] = {1, 4, 6, 4, 1};
__constant__ int signs[2] = {1, -1};
__global__ void constant_taps(int* out, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += taps[k];  // <-- constant_taps: out-of-bounds
  out[threadIdx.x] = sum * signs[threadIdx.x % 2];
}
FAULT(constant_taps) { return gives(constant_taps, {1, 32}, 16, Fault ? 6 : 5); }

__global__ void local_stack(int* out, const int* in, int depth) {
  int stack[16];
  for (int k = 0; k < depth; ++k) stack[k] = in[k];  // <-- local_stack: out-of-bounds
  out[threadIdx.x] = stack[in[threadIdx.x]];
}
FAULT(local_stack) { return gives(local_stack, {1, 16}, same, counting(64), Fault ? 64 : 16); }

__global__ void local_lookup(int* out, const int* in, int shift) {
  int squares[8];
  for (int k = 0; k < 8; ++k) squares[k] = in[k] * in[k];
  out[threadIdx.x] = squares[threadIdx.x + shift];  // <-- local_lookup: out-of-bounds
}
FAULT(local_lookup) {
  return gives(local_lookup, {1, 8}, [](int i) { return i * i; }, counting(8), Fault ? -8 : 0);
}

// A surface's x is in bytes.
__global__ void paint(cudaSurfaceObject_t surface, int shift) {
  const int x = threadIdx.x + shift;
  surf2Dwrite<int>(threadIdx.y * 8 + x, surface, x * 4, threadIdx.y);  // <-- surface_write: out-of-bounds
}
__global__ void sample(int* out, cudaSurfaceObject_t surface, int shift) {
  const int y = threadIdx.y + shift;
  const int value = surf2Dread<int>(surface, threadIdx.x * 4, y);  // <-- surface_read: out-of-bounds
  out[threadIdx.y * 8 + threadIdx.x] = value;
}
bool paints_surface(int write_shift, int read_shift) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaMallocArray(&resource.res.array.array, &format, 8, 4, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  paint<<<1, dim3(8, 4)>>>(surface, write_shift);
  const bool right = gives(sample, {1, {8, 4}}, same, surface, read_shift);
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(resource.res.array.array);
  return right;
}
FAULT(surface_write) { return paints_surface(Fault ? 1 : 0, 0); }
FAULT(surface_read) { return paints_surface(0, Fault ? 1 : 0); }

}  // namespace
}  // namespace corpus
