#include "pixels/pinned_memory.hpp"

#include <fmt/core.h>

#include <stdexcept>

#if MUSTER_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace muster::cli {

pinned_memory allocate_pinned([[maybe_unused]] const context& gpu, std::size_t bytes) {
#if MUSTER_HAS_CUDA
  // Without this, a new thread would start CUDA on GPU 0 as well.
  const auto make_current = [device = dynamic_cast<const cuda_context&>(gpu).device()] {
    cudaSetDevice(device);
  };
  const auto release = [make_current](void* block) {
    make_current();
    cudaFreeHost(block);
  };
  make_current();
  void* data = nullptr;
  if (cudaMallocHost(&data, bytes) == cudaSuccess) return {data, release};
#endif
  throw std::runtime_error{fmt::format("can't allocate {} bytes of pinned memory for the GPU", bytes)};
}

}  // namespace muster::cli
