#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace muster::detail {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xFFFF'FFFF;

// For muster's own kernels, whose blocks have one dimension.
__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp_index() { return static_cast<int>(threadIdx.x / warp_size); }

// For users' kernels, whose blocks have any shape.
__device__ inline int block_threads() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }
__device__ inline int thread_rank() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

// The lanes for which `condition` holds. The whole warp calls this.
__device__ inline unsigned lanes_where(bool condition) { return __ballot_sync(all_lanes, condition ? 1 : 0); }

// How many of the lanes before this one are in `lanes`.
__device__ inline int rank_among(unsigned lanes, int lane) { return __popc(lanes & ((1U << lane) - 1)); }

// The sum over lanes 0 to `lane`. `members` are the warp's first lanes, and all of them call this.
__device__ inline int running_sum(int value, int lane, unsigned members = all_lanes) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(members, value, distance);
    if (lane >= distance) value += earlier;
  }
  return value;
}

template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2)
    value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

#if __CUDA_ARCH__ >= 800
__device__ inline int warp_sum(int value) { return __reduce_add_sync(all_lanes, value); }
#endif

// Adds one to `counter` and returns its value before. Lanes that happen to arrive together with the same
// counter share one atomic; no lane waits for one that is elsewhere, so any divergence is safe.
__device__ inline std::uint64_t take_next(std::uint64_t* counter) {
  const int lane = thread_rank() % warp_size;
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(counter));
  const int leader = __ffs(static_cast<int>(peers)) - 1;
  unsigned long long first = 0;
  // The atomic only hands out distinct numbers, and orders nothing else.
  if (lane == leader) first = atomicAdd(reinterpret_cast<unsigned long long*>(counter), __popc(peers));
  return __shfl_sync(peers, first, leader) + rank_among(peers, lane);
}

// Polls until `ready`. muster waits only for blocks that have already started, so the wait ends. Should
// memory corruption break that, the kernel fails after most of a minute rather than hold the GPU for ever.
template <class Condition>
__device__ void wait_until(const Condition& ready) {
  constexpr int patience = 1 << 27;
  for (int polls = 0; !ready(); ++polls) {
    if (polls == patience) __trap();
  }
}

}  // namespace muster::detail
