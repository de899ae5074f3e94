#pragma once

// Where a block's items go in an ordered list, found within the one kernel that writes them, by decoupled
// look-back (Merrill and Garland, 2016). Each tile publishes its own count at once, then adds up earlier
// tiles' counts until it meets one that already knows its running total.

#include <cstdint>
#include <cuda/atomic>

#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// Each has a sector of its own, since tiles that poll a sector slow those that publish in it.
struct alignas(32) tile_status {
  std::uint64_t word;

  // It carries its count and its meaning together, so relaxed atomics are enough.
  [[nodiscard]] __device__ std::uint64_t load() { return atomic().load(cuda::memory_order_relaxed); }
  __device__ void store(std::uint64_t value) { atomic().store(value, cuda::memory_order_relaxed); }

 private:
  using atomic_word = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>;
  [[nodiscard]] __device__ atomic_word atomic() { return atomic_word{word}; }
};

struct tile_chain {
  tile_status* statuses = nullptr;   // one for each tile, all zero at the launch
  std::uint32_t* tickets = nullptr;  // a resting word
  int tiles_per_frame = 0;
  int batch = 0;

  [[nodiscard]] __host__ __device__ std::int64_t tiles() const {
    return std::int64_t{tiles_per_frame} * batch;
  }
};

inline constexpr std::uint64_t has_own_count = std::uint64_t{1} << 62;
inline constexpr std::uint64_t has_running_total = std::uint64_t{1} << 63;
inline constexpr std::uint64_t status_count_bits = has_own_count - 1;

// Tiles are handed out as blocks start, so a block only ever waits for blocks that are running. The grid has
// a block for each tile, so the last ticket wraps the counter back to zero.
__device__ inline block_place claim_tile(const tile_chain& chain) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicInc(chain.tickets, gridDim.x - 1);  // orders nothing
  __syncthreads();  // the ticket is written before anyone reads it
  return place_of(ticket, chain.tiles_per_frame);
}

// A warp adds up 32 tiles, going back from `nearest`. If one has a running total it stops there, and the
// result has that flag too.
__device__ inline std::uint64_t add_up_window(tile_status* statuses, int nearest) {
  const int tile = nearest - lane_index();
  std::uint64_t status = has_running_total;
  if (tile >= 0) wait_until([&] { return (status = statuses[tile].load()) != 0; });
  const unsigned finished = lanes_where((status & has_running_total) != 0);
  const std::uint64_t sum =
      warp_sum(rank_among(finished, lane_index()) == 0 ? status & status_count_bits : 0);
  return finished != 0 ? sum | has_running_total : sum;
}

// Every thread of a block of Warps warps calls publish with its warp's count, may do other work, and then
// calls first_slot for the place of its warp's first item in the frame's list. The first Lookers warps look
// back, each through its own window: a wide look suits tiles that start together, and a narrow one a steady
// stream.
template <int Warps, int Lookers>
class look_back {
 public:
  __device__ void publish(const tile_chain& chain, block_place place, int warp_count) {
    if (lane_index() == 0) warp_counts_[warp_index()] = warp_count;
    __syncthreads();  // every warp's count is in before anyone adds them up
    if (warp_index() == 0) announce(chain, place, has_own_count | count_of_warps(Warps));
  }

  [[nodiscard]] __device__ std::int64_t first_slot(const tile_chain& chain, block_place place) {
    std::uint64_t before = 0;
    for (int nearest = place.part - 1, trip = 0; (before & has_running_total) == 0;
         nearest -= Lookers * warp_size, ++trip) {
      std::uint64_t* sums = window_sums_[trip % 2];
      if (warp_index() < Lookers) {
        const std::uint64_t sum =
            add_up_window(statuses_of(chain, place), nearest - warp_index() * warp_size);
        if (lane_index() == 0) sums[warp_index()] = sum;
      }
      __syncthreads();  // this trip's sums are in, and the last trip's are read before the next replaces them
#pragma unroll
      for (int looker = 0; looker < Lookers && (before & has_running_total) == 0; ++looker)
        before += sums[looker];
    }
    if (warp_index() == 0) announce(chain, place, before + count_of_warps(Warps));
    return static_cast<std::int64_t>((before & status_count_bits) + count_of_warps(warp_index()));
  }

 private:
  __device__ static tile_status* statuses_of(const tile_chain& chain, block_place place) {
    return chain.statuses + std::int64_t{place.frame} * chain.tiles_per_frame;
  }

  __device__ static void announce(const tile_chain& chain, block_place place, std::uint64_t status) {
    if (lane_index() == 0) statuses_of(chain, place)[place.part].store(status);
  }

  [[nodiscard]] __device__ std::uint64_t count_of_warps(int end) const {
    return static_cast<std::uint64_t>(warp_sum(lane_index() < end ? warp_counts_[lane_index()] : 0));
  }

  std::uint64_t window_sums_[2][Lookers];
  int warp_counts_[Warps];
};

}  // namespace muster::detail
