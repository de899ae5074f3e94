#pragma once

// Where a block's items go in an ordered list, found within the one kernel that writes them, by decoupled
// look-back (Merrill and Garland, 2016). Each tile publishes its own count at once, then adds up earlier tiles'
// counts until it meets one that already knows its running total.

#include <cstdint>
#include <cuda/atomic>

#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

struct tile_chain {
  std::uint64_t* words = nullptr;  // a ticket counter, then a status for each tile; all zero at the launch
  int tiles_per_frame = 0;
  int batch = 0;

  [[nodiscard]] __host__ __device__ std::int64_t tiles() const { return std::int64_t{tiles_per_frame} * batch; }
  [[nodiscard]] __host__ __device__ std::int64_t word_count() const { return tiles() + 1; }
};

// A status carries its count and its meaning in one word, so relaxed atomics are enough.
using tile_status = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>;
inline constexpr std::uint64_t has_own_count = std::uint64_t{1} << 62;
inline constexpr std::uint64_t has_running_total = std::uint64_t{1} << 63;
inline constexpr std::uint64_t status_count_bits = has_own_count - 1;

// Tiles are handed out as blocks start, so a block only ever waits for blocks that are running.
__device__ inline block_place claim_tile(const tile_chain& chain) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = static_cast<unsigned>(tile_status{chain.words[0]}.fetch_add(1, cuda::memory_order_relaxed));
  __syncthreads();  // the ticket is written before anyone reads it
  return place_of(ticket, chain.tiles_per_frame);
}

// One warp adds up the tiles before `tile`. Each trip to memory covers Depth × 32 of them, which is what sets
// how many tiles a second the chain can pass.
template <int Depth>
__device__ std::uint64_t count_before(std::uint64_t* statuses, int tile) {
  const auto read = [&](int earlier) {
    return earlier < 0 ? has_running_total : tile_status{statuses[earlier]}.load(cuda::memory_order_relaxed);
  };
  std::uint64_t sum = 0;
  for (int nearest = tile - 1 - lane_index();; nearest -= Depth * warp_size) {
    std::uint64_t seen[Depth];
#pragma unroll
    for (int step = 0; step < Depth; ++step) seen[step] = read(nearest - step * warp_size);
    wait_until([&] {
      bool all_seen = true;
#pragma unroll
      for (int step = 0; step < Depth; ++step) {
        if (seen[step] == 0) {
          seen[step] = read(nearest - step * warp_size);
          all_seen = false;
        }
      }
      return all_seen;
    });
#pragma unroll
    for (int step = 0; step < Depth; ++step) {
      const unsigned finished = __ballot_sync(all_lanes, (seen[step] & has_running_total) != 0);
      if (rank_among(finished, lane_index()) == 0) sum += seen[step] & status_count_bits;
      if (finished != 0) return warp_sum(sum);
    }
  }
}

// Every thread of the block calls publish_counts with its warp's count, may do other work, and then calls
// first_slot for the place of its warp's first item in the frame's list.
template <int Warps, int Depth>
class tile_offsets {
 public:
  __device__ void publish_counts(const tile_chain& chain, block_place place, int warp_count) {
    if (lane_index() == 0) warp_counts_[warp_index()] = warp_count;
    __syncthreads();  // every warp's count is in before the first warp adds them up
    if (warp_index() != 0) return;

    const int lane = lane_index();
    const int count = lane < Warps ? warp_counts_[lane] : 0;
    const int through_warp = running_sum(count, lane);
    const auto own = static_cast<std::uint64_t>(__shfl_sync(all_lanes, through_warp, Warps - 1));
    std::uint64_t* statuses = chain.words + 1 + std::int64_t{place.frame} * chain.tiles_per_frame;
    const tile_status status{statuses[place.part]};
    if (lane == 0) status.store(has_own_count | own, cuda::memory_order_relaxed);
    const std::uint64_t before = count_before<Depth>(statuses, place.part);
    if (lane == 0) status.store(has_running_total | (before + own), cuda::memory_order_relaxed);
    if (lane < Warps) first_slots_[lane] = before + static_cast<std::uint64_t>(through_warp - count);
  }

  [[nodiscard]] __device__ std::int64_t first_slot() const {
    __syncthreads();  // the first warp has written the slots before anyone reads them
    return static_cast<std::int64_t>(first_slots_[warp_index()]);
  }

 private:
  std::uint64_t first_slots_[Warps];
  int warp_counts_[Warps];
};

}  // namespace muster::detail
