#pragma once

#include <cuda_runtime.h>

#include <array>
#include <string>

namespace muster::tests {

// Whole warps, part of one, a ragged last warp, and rows that straddle warps.
inline const std::array<dim3, 10> block_shapes{dim3{1},     dim3{7},      dim3{32},     dim3{33},
                                               dim3{250},   dim3{1024},   dim3{16, 16}, dim3{13, 5},
                                               dim3{1, 40}, dim3{5, 3, 7}};

inline constexpr int block_count = 3;

inline int threads_in_grid(dim3 block) { return block_count * static_cast<int>(block.x * block.y * block.z); }

inline std::string name_of(dim3 block) {
  return "blocks of " + std::to_string(block.x) + " x " + std::to_string(block.y) + " x " +
         std::to_string(block.z);
}

__device__ inline int thread_number() {
  return static_cast<int>(((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x +
                          threadIdx.x);
}

}  // namespace muster::tests
