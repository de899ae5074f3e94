// Races with copies, fills and stream-ordered allocation.

#include "streams.cuh"

namespace corpus {
namespace {

constexpr int size = 64;
constexpr int bytes = size * sizeof(int);

// Page-locked, so that copies are truly asynchronous. It starts as 0, 1, 2...
class pinned {
 public:
  pinned() {
    cudaMallocHost(&data_, bytes);
    for (int i = 0; i < size; ++i) data_[i] = i;
  }
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
  ~pinned() { cudaFreeHost(data_); }
  operator int*() const { return data_; }

 private:
  int* data_ = nullptr;
};

__global__ void copy(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }

struct two_streams {
  buffer<> data = counting(size);
  buffer<> out = zeros(size);
  pinned host;
  stream copying;
  stream computing;

  void compute(const int* in) const { copy<<<1, size, 0, computing>>>(out, in); }
  [[nodiscard]] bool host_has(int last) const {
    cudaDeviceSynchronize();
    return host[size - 1] == last;
  }
};

FAULT(late_upload) {
  const two_streams work;
  cudaMemcpyAsync(work.data, work.host, bytes, cudaMemcpyDefault, work.copying);  // <-- late_upload: race
  if (!Fault) order(work.copying, work.computing);
  work.compute(work.data);
  return work.out.holds(same);
}

FAULT(download_early) {
  const two_streams work;
  work.compute(work.data);
  if (!Fault) order(work.computing, work.copying);
  cudaMemcpyAsync(work.host, work.out, bytes, cudaMemcpyDefault, work.copying);  // <-- download_early: race
  return work.host_has(size - 1);
}

// A synchronous copy is in the default stream, which doesn't wait for a non-blocking one.
FAULT(plain_download) {
  const two_streams work;
  int values[size];
  work.compute(work.data);
  if (!Fault) cudaStreamSynchronize(work.computing);
  cudaMemcpy(values, work.out, bytes, cudaMemcpyDeviceToHost);  // <-- plain_download: race
  return values[9] == 9;
}

FAULT(cleared_in_use) {
  const two_streams work;
  work.compute(work.data);
  cudaMemsetAsync(work.data, 0, bytes, Fault ? work.copying : work.computing);  // <-- cleared_in_use: race
  return work.out.holds(same);
}

// Despite its name, cudaMemset returns before it has filled device memory.
FAULT(plain_memset) {
  const two_streams work;
  cudaMemset(work.data, 0, bytes);  // <-- plain_memset: race
  if (!Fault) cudaStreamSynchronize(nullptr);
  work.compute(work.data);
  return work.out.holds(all(0));
}

// Nor does the host wait for a cudaMemcpy within the device.
FAULT(device_copy) {
  const two_streams work;
  const buffer<> spare = zeros(size);
  cudaMemcpy(spare, work.data, bytes, cudaMemcpyDeviceToDevice);  // <-- device_copy: race
  if (!Fault) cudaDeviceSynchronize();
  work.compute(spare);
  return work.out.holds(same);
}

FAULT(staging_reused) {
  const two_streams work;
  cudaMemcpyAsync(work.data, work.host, bytes, cudaMemcpyDefault, work.copying);  // <-- staging_reused: race
  if (!Fault) order(work.copying, work.computing);
  cudaMemcpyAsync(work.host, work.out, bytes, cudaMemcpyDefault, work.computing);
  order(work.copying, work.computing);
  work.compute(work.data);
  return work.out.holds(same);
}

FAULT(mapped_overwritten) {
  const two_streams work;
  work.compute(work.host);
  if (!Fault) order(work.computing, work.copying);
  cudaMemsetAsync(work.host, 0, bytes, work.copying);  // <-- mapped_overwritten: race
  return work.out.holds(same) && work.host_has(0);
}

// The halves of an 8×8 image interleave in memory, and only a column too many makes them meet.
FAULT(columns) {
  const two_streams work;
  const auto copy_columns = [&](int* to, const int* from, int width, cudaStream_t in) {
    cudaMemcpy2DAsync(to, 32, from, 32, width, 8, cudaMemcpyDefault, in);  // <-- columns: race
  };
  const buffer<> image(size);
  copy_columns(image, work.data, Fault ? 20 : 16, work.copying);
  copy_columns(image + 4, work.host + 4, 16, work.computing);
  order(work.copying, work.computing);
  work.compute(image);
  return work.out.holds(same);
}

__global__ void number_left_half(int* image) { image[threadIdx.y * 8 + threadIdx.x] = 5; }

FAULT(margin) {
  const two_streams work;
  number_left_half<<<1, dim3(4, 8), 0, work.computing>>>(work.out);
  cudaMemset2DAsync(work.out + (Fault ? 3 : 4), 32, 0xff, 16, 8, work.copying);  // <-- margin: race
  return work.out.holds([](int i) { return i % 8 < 4 ? 5 : -1; });
}

__constant__ int weights[size];
__global__ void read_weights(int* out) {
  out[threadIdx.x] = weights[threadIdx.x];  // <-- constant_replaced: race
}

FAULT(constant_replaced) {
  const two_streams work;
  cudaMemcpyToSymbolAsync(weights, work.host, bytes, 0, cudaMemcpyHostToDevice, work.copying);
  if (!Fault) order(work.copying, work.computing);
  read_weights<<<1, size, 0, work.computing>>>(work.out);
  return work.out.holds(same);
}

__global__ void use_scratch(int* out, int* scratch) {
  scratch[threadIdx.x] = threadIdx.x;  // <-- scratch_*: race or out-of-bounds
  __syncthreads();
  out[threadIdx.x] = scratch[threadIdx.x];  // <-- scratch_*: race or out-of-bounds
}

// The memory is there only between the allocation and the free, in the order of their stream.
bool borrows_scratch(bool follows_allocation, bool precedes_free) {
  const two_streams work;
  int* scratch = nullptr;
  cudaMallocAsync(&scratch, bytes, work.copying);
  if (follows_allocation) order(work.copying, work.computing);
  use_scratch<<<1, size, 0, work.computing>>>(work.out, scratch);
  if (precedes_free) order(work.computing, work.copying);
  cudaFreeAsync(scratch, work.copying);
  return work.out.holds(same);
}
FAULT(scratch_not_yet_allocated) { return borrows_scratch(!Fault, true); }
FAULT(scratch_freed_in_use) { return borrows_scratch(true, !Fault); }

}  // namespace
}  // namespace corpus
