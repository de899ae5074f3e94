// After a kernel, another kernel starts sooner than a copy does.

#include <cuda_runtime.h>

#include "states.hpp"

namespace muster::python {
namespace {

constexpr unsigned block_threads = 32;

__global__ void read_states(const list_state* states, int count, list_state* pinned) {
  const auto frame = static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
  if (frame < count) pinned[frame] = states[frame];
}

}  // namespace

int launch_reading(const list_state* states, int count, list_state* pinned, cuda_stream stream) {
  const cudaLaunchConfig_t shape{.gridDim = static_cast<unsigned>(count) / block_threads + 1,
                                 .blockDim = block_threads,
                                 .dynamicSmemBytes = 0,
                                 .stream = stream,
                                 .attrs = nullptr,
                                 .numAttrs = 0};
  return cudaLaunchKernelEx(&shape, read_states, states, count, pinned);
}

}  // namespace muster::python
