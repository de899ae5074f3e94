#pragma once

// What the cases share, so that each is a kernel and a line or two for the host.

#include <cuda_runtime.h>

#include <type_traits>
#include <vector>

#include "registry.hpp"

namespace corpus {

inline constexpr unsigned all_lanes = 0xffffffff;

template <class T = int>
class buffer {
 public:
  // The memory is left uninitialised.
  explicit buffer(int size) : size_(size) { cudaMalloc(&data_, bytes()); }
  explicit buffer(const std::vector<T>& values) : buffer(values.size()) {
    cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();  // the copy may still be under way, and some streams wouldn't wait for it
  }
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() { cudaFree(data_); }

  operator T*() const { return data_; }
  [[nodiscard]] T* get() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  // Waits for every stream.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    cudaDeviceSynchronize();
    cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost);
    return values;
  }

  // `expected` is a function from each index to its value, or else the first value alone.
  template <class Expected>
  [[nodiscard]] bool holds(Expected expected) const {
    const std::vector<T> values = to_host();
    if constexpr (std::is_invocable_v<Expected, int>) {
      for (int i = 0; i < size_; ++i)
        if (values[i] != static_cast<T>(expected(i))) return false;
      return true;
    } else {
      return values[0] == expected;
    }
  }

 private:
  T* data_ = nullptr;
  int size_;
};

template <class T = int, class Function>
std::vector<T> tabulate(int size, Function value_at) {
  std::vector<T> values(size);
  for (int i = 0; i < size; ++i) values[i] = value_at(i);
  return values;
}

inline int same(int i) { return i; }
inline auto all(int value) {
  return [value](int) { return value; };
}
// 0 + 1 + ... + (count - 1)
inline int sum_below(int count) { return count * (count - 1) / 2; }

template <class T = int>
buffer<T> zeros(int size) {
  return buffer<T>(std::vector<T>(size));
}
inline buffer<> counting(int size) { return buffer<>(tabulate(size, same)); }

struct shape {
  int blocks;
  dim3 threads;
  int shared_bytes = 0;
};

// Launches `kernel(out, arguments...)`, where `out` has a zero for each thread, and checks what `out` then
// holds.
template <class Kernel, class Expected, class... Arguments>
bool gives(Kernel kernel, shape grid, Expected expected, const Arguments&... arguments) {
  const buffer<> out = zeros(grid.blocks * grid.threads.x * grid.threads.y);
  kernel<<<grid.blocks, grid.threads, grid.shared_bytes>>>(out, arguments...);
  return out.holds(expected);
}

// The same for a kernel whose blocks are all resident at once, and which takes a zeroed array as scratch.
template <class Expected>
bool cooperatively_gives(void (*kernel)(int*, int*), shape grid, Expected expected) {
  const buffer<> out = zeros(grid.blocks * grid.threads.x);
  const buffer<> scratch = zeros(grid.blocks * grid.threads.x);
  void* pointers[] = {out.get(), scratch.get()};
  void* arguments[] = {static_cast<void*>(&pointers[0]), static_cast<void*>(&pointers[1])};
  cudaLaunchCooperativeKernel(kernel, grid.blocks, grid.threads, arguments);
  return out.holds(expected);
}

__device__ inline int grid_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Spins on relaxed atomics, so it orders nothing by itself.
__device__ inline void wait_for(int* flag, int value) {
  while (atomicAdd(flag, 0) != value) {
  }
}

}  // namespace corpus
