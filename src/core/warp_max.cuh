#pragma once

#include "muster/detail/config.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// The greatest of the lanes' values. The whole warp calls this.
__device__ inline int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2)
    value = larger(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
#endif
}

}  // namespace muster::detail
