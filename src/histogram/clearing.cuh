#pragma once

#include <cstdint>
#include <cuda/atomic>

#include "muster/detail/call.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// Zeroes a small output inside the kernel that adds to it, which spares a small frame a second launch. The
// first block to start does it, and the others check just before they merge. The ticket wraps and the gate
// counts down, so both words end at zero, ready for a graph's next replay.
struct clearing {
  static constexpr std::int64_t most_words = 2048;

  std::uint64_t* output = nullptr;
  int words = 0;  // 0 if there is nothing to do
  std::uint32_t* resting_words = nullptr;

  // Called by every thread, as early as it can be. The ticket only picks one block, and orders nothing.
  [[nodiscard]] __device__ unsigned take_ticket() const {
    return words != 0 && threadIdx.x == 0 ? atomicInc(&resting_words[0], gridDim.x - 1) : 1;
  }

  // Called by every lane of each block's first warp.
  __device__ void begin(unsigned ticket) const {
    if (__shfl_sync(all_lanes, ticket, 0) != 0) return;
    for (int index = lane_index(); index < words; index += warp_size) output[index] = 0;
    __syncwarp();  // every lane's zeros come before the release
    if (lane_index() == 0) gate().store(gridDim.x, cuda::memory_order_release);
  }

  // Called by one thread in each block, before a barrier that comes before the block's merge.
  __device__ void wait() const {
    if (words == 0) return;
    wait_until(
        [&] { return gate().load(cuda::memory_order_acquire) != 0; });  // the zeros come before the merge
    gate().fetch_sub(1, cuda::memory_order_relaxed);
  }

 private:
  [[nodiscard]] __device__ cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device> gate() const {
    return cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>{resting_words[1]};
  }
};

}  // namespace muster::detail
