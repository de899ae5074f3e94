#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "muster/detail/call.hpp"

namespace muster::detail {

struct launch_shape {
  std::int64_t blocks = 0;  // one dimension, which max_items and max_batch keep below 2³¹
  int threads = 0;
  std::size_t shared_bytes = 0;

  // The kernel calls wait_for_previous_kernel before it touches that one's data, and so may start before it
  // ends. Only for the library's own kernels, since gpu_facts knows only how those were compiled.
  bool starts_early = false;
};

// Enqueues a kernel on the call's stream, and throws if CUDA refuses it. No blocks means nothing to do.
template <class... Parameters, class... Arguments>
void launch(const call& call, void (*kernel)(Parameters...), launch_shape shape,
            const Arguments&... arguments) {
  constexpr std::size_t shared_bytes_without_asking = 48 * 1024;
  if (shape.blocks == 0) return;
  if (shape.shared_bytes > shared_bytes_without_asking) {
    // Always the same value, since every context shares the setting.
    call.check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         call.gpu().shared_bytes_per_block));
  }
  cudaLaunchConfig_t config{};
  config.gridDim = static_cast<unsigned>(shape.blocks);
  config.blockDim = static_cast<unsigned>(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = call.gpu().stream;
  cudaLaunchAttribute early{};
  if (shape.starts_early && call.gpu().can_start_early) {
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &early;
    config.numAttrs = 1;
  }
  call.check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Before Hopper no kernel starts early, so these have nothing to do.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();  // all of its writes come before what follows
#endif
}

// How many blocks each frame gets in a kernel whose blocks loop: `useful` at most, and no more than it takes
// to fill the GPU. A few frames share one wave of blocks; many get several waves, which evens out the last.
inline int looping_blocks_per_frame(const call& call, std::int64_t useful, std::int64_t frames,
                                    int blocks_per_multiprocessor) {
  constexpr int waves = 4;
  const std::int64_t wave = std::int64_t{call.gpu().multiprocessors} * blocks_per_multiprocessor;
  const std::int64_t enough =
      frames <= waves ? wave / larger<std::int64_t>(frames, 1) : divide_up(wave * waves, frames);
  return static_cast<int>(larger<std::int64_t>(smaller(useful, enough), 1));
}

// The threads that can share a multiprocessor's 65,536 registers when each has so many.
inline constexpr int threads_at_40_registers = 1536;
inline constexpr int threads_at_48_registers = 1280;
inline constexpr int threads_at_64_registers = 1024;

// For __launch_bounds__: holds a kernel to the registers that let `threads` share a multiprocessor.
constexpr int blocks_to_fill(int threads, int threads_per_block) {
#if __CUDA_ARCH__ == 750
  constexpr int most_threads = 1024;
#else
  constexpr int most_threads = 1536;
#endif
  return smaller(threads, most_threads) / threads_per_block;
}

// The same for a kernel that runs a test. The user's may need any number of registers, so only one that calls
// itself `light` is held to few.
template <class Test>
constexpr int blocks_to_fill_for(int threads, int threads_per_block) {
  constexpr int unbounded = 0;
  return requires { typename Test::light; } ? blocks_to_fill(threads, threads_per_block) : unbounded;
}

// A block's place in a grid that gives each frame the same number of blocks.
struct block_place {
  int frame;
  int part;
};

__device__ inline block_place place_of(unsigned block, int blocks_per_frame) {
  const auto parts = static_cast<unsigned>(blocks_per_frame);
  return {static_cast<int>(block / parts), static_cast<int>(block % parts)};
}

}  // namespace muster::detail
