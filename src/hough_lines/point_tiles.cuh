#pragma once

// The first step on a GPU: voters are gathered into a list for each tile of the image, in any order. A tile
// is small enough that its votes at 32 angles fit in shared memory.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "hough_lines/accumulator.hpp"
#include "select/scatter.cuh"

namespace muster::detail {

// A warp reads a patch of an edge image, and a tile is whole patches.
inline constexpr int patch_width = 128;
inline constexpr int patch_height = 16;
inline constexpr int gather_warps = 4;
inline constexpr int gather_threads = gather_warps * warp_size;

// Each has a cache line of its own, so that atomics on different tiles don't queue.
struct alignas(line_bytes) tile_count {
  std::uint64_t found;
};

// Any number of threads may do this at once, and the end of the kernel orders it.
__device__ inline void mark_incomplete(list_state& state) {
  cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>{state.incomplete}.store(
      1, cuda::memory_order_relaxed);
}

struct point_tiles {
  static constexpr int most_room = 1 << 30;

  extent image;
  int width = 0;
  int height = 0;
  int across = 0;
  int per_frame = 0;

  // For each tile. A point past it votes straight into global memory, which is slower but as right.
  int room = 0;
  tile_count* counts = nullptr;
  packed_point* points = nullptr;

  [[nodiscard]] __device__ std::int64_t index(int frame, int tile) const {
    return std::int64_t{frame} * per_frame + tile;
  }
  [[nodiscard]] __device__ int tile_at(int x, int y) const { return y / height * across + x / width; }
  [[nodiscard]] __device__ packed_point* points_of(int frame, int tile) const {
    return points + index(frame, tile) * room;
  }
  [[nodiscard]] __device__ int stored(int frame, int tile) const {
    return static_cast<int>(smaller<std::uint64_t>(counts[index(frame, tile)].found, room));
  }

  [[nodiscard]] __device__ point first_pixel(int tile) const {
    return {tile % across * width, tile / across * height};
  }
  [[nodiscard]] __device__ point last_pixel(int tile) const {
    const point first = first_pixel(tile);
    return {smaller(first.x + width, image.width) - 1, smaller(first.y + height, image.height) - 1};
  }
};

__device__ inline void vote_directly(const compact_votes& votes, int frame, packed_point voter) {
#pragma unroll 1
  for (int angle = 0; angle < votes.angles; ++angle) {
    const angle_entry entry = votes.table[angle];
    // Sums of integers need no order.
    atomicAdd(votes.row(frame, angle) + entry.normal.step(voter.x(), voter.y()) - entry.least_step, 1U);
  }
}

// A lane's share of a patch is 16 pixels from each of 4 rows, and its marks are a word with a bit for each.
struct patch_layout {
  static constexpr unsigned lanes_across = patch_width / chunk_bytes;
  static constexpr unsigned rows_per_lane = bits_per_word / chunk_bytes;

  // `mark` counts through the words of the warp's lanes.
  __device__ static packed_point pixel_of(packed_point origin, unsigned mark) {
    const unsigned lane = mark / bits_per_word;
    const unsigned x = lane % lanes_across * chunk_bytes + mark % chunk_bytes;
    const unsigned y = lane / lanes_across * rows_per_lane + mark / chunk_bytes % rows_per_lane;
    return {origin.bits + packed_point::of(static_cast<int>(x), static_cast<int>(y)).bits};
  }

  // Pixels outside the image have no mark.
  template <bool Plain>
  __device__ static std::uint64_t own_marks(const chunk_stream& pixels, int frame, point origin,
                                            extent size) {
    const packed_point offset = pixel_of({}, lane_index() * bits_per_word);
    const int x = origin.x + offset.x();
    if (x >= size.width) return 0;
    chunk rows[rows_per_lane];
    pixels.load<Plain>(frame, std::int64_t{origin.y + offset.y()} * size.width + x, size.width, rows);
    const unsigned in_row = (1U << smaller(size.width - x, chunk_bytes)) - 1;
    std::uint64_t word = 0;
#pragma unroll
    for (unsigned row = 0; row < rows_per_lane; ++row)
      word |= std::uint64_t{rows[row].nonzero_bytes() & in_row} << row * chunk_bytes;
    return word;
  }
};

// Plain is for aligned rows and no mask.
template <bool Plain>
__global__ void __launch_bounds__(gather_threads,
                                  blocks_to_fill(threads_at_64_registers, gather_warps* warp_size))
    gather_pixels(chunk_stream edges, chunk_stream mask, point_tiles tiles, compact_votes votes,
                  int patches_across, int blocks_per_frame) {
  __shared__ std::uint16_t all_positions[gather_warps][marks_per_round];
  std::uint16_t* positions = all_positions[warp_index()];
  let_next_kernel_start();
  const auto [frame, part] = place_of(blockIdx.x, blocks_per_frame);
  const auto [patch_y, patch_x] = place_of(part * gather_warps + warp_index(), patches_across);
  const point origin{patch_x * patch_width, patch_y * patch_height};
  std::uint64_t marks = patch_layout::own_marks<Plain>(edges, frame, origin, tiles.image);
  if (!Plain && mask.exists()) marks &= patch_layout::own_marks<false>(mask, frame, origin, tiles.image);
  const int count = warp_sum(count_marks(marks));
  const int tile = tiles.tile_at(origin.x, origin.y);

  wait_for_previous_kernel();
  if (count == 0) return;
  auto* found = reinterpret_cast<unsigned long long*>(&tiles.counts[tiles.index(frame, tile)].found);
  const std::uint64_t claimed = lane_index() == 0 ? atomicAdd(found, count) : 0;  // only hands out slots
  list_marks(marks, positions);
  const auto first_slot =
      static_cast<int>(smaller<std::uint64_t>(__shfl_sync(all_lanes, claimed, 0), tiles.room));
  const int stored = smaller(count, tiles.room - first_slot);
  const auto voter = [&, corner = packed_point::of(origin.x, origin.y)](int index) {
    return patch_layout::pixel_of(corner, positions[index]);
  };
  write_singly(tiles.points_of(frame, tile) + first_slot, 0, stored, voter);
  for (int index = stored + lane_index(); index < count; index += warp_size)
    vote_directly(votes, frame, voter(index));
}

// `states` get the flag of a frame whose list has lost items, or has some outside the image.
static __global__ void __launch_bounds__(gather_threads)
    gather_listed(voters input, point_tiles tiles, compact_votes votes, list_state* states,
                  int blocks_per_frame) {
  let_next_kernel_start();
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const list_view<const point> points = input.points.frame(place.frame);
  const std::int64_t stored = points.stored();
  bool lost = !points.whole();

  wait_for_previous_kernel();
  for (std::int64_t index = std::int64_t{place.part} * gather_threads + threadIdx.x; index < stored;
       index += blocks_per_frame * gather_threads) {
    const point voter = points[index];
    const listed_point kind = classify(voter, place.frame, tiles.image, input.mask);
    lost |= kind == listed_point::outside;
    if (kind != listed_point::votes) continue;
    const int tile = tiles.tile_at(voter.x, voter.y);
    const std::uint64_t slot = take_next(&tiles.counts[tiles.index(place.frame, tile)].found);
    if (slot < static_cast<std::uint64_t>(tiles.room)) {
      tiles.points_of(place.frame, tile)[slot] = packed_point::of(voter.x, voter.y);
    } else {
      vote_directly(votes, place.frame, packed_point::of(voter.x, voter.y));
    }
  }
  if (lost) mark_incomplete(states[place.frame]);
}

}  // namespace muster::detail
