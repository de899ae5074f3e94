#pragma once

// The votes themselves. A block counts one tile's points at a group of 32 angles in shared memory, where each
// angle has a bank to itself, and then adds the counts to the accumulator.
//
// A lane holds one point and all 32 angles in registers. It visits them in the order `lane ^ turn`, so that
// the warp's 32 lanes are always at 32 different angles, and no atomic ever meets a bank conflict.

#include <cstdint>

#include "core/warp_max.cuh"
#include "hough_lines/point_tiles.cuh"

namespace muster::detail {

inline constexpr int group_angles = warp_size;

// As many as can each have the 160 registers that 32 angles need. The kernel is bound by the issue of its six
// instructions a vote, so more threads with fewer angles each are slower.
inline constexpr int tile_vote_threads = 384;
inline constexpr int window_row_bytes = group_angles * sizeof(std::uint32_t);

// The rows of shared memory that a tile needs. They start and end on the sectors of the accumulator's rows.
inline std::int64_t window_rows(int tile_width, int tile_height, const line_grid& grid) {
  constexpr int sector = compact_votes::cells_per_sector;
  return (divide_up(steps_across(tile_width, tile_height, grid), sector) + 1) * sector;
}

// One tile of one frame at one group of angles. Each lane knows the angle that has its number.
class vote_window {
 public:
  __device__ vote_window(uint4* counts, const compact_votes& votes, const point_tiles& tiles, int frame,
                         int tile, int group)
      : counts_(counts), first_row_(votes.row(frame, group * group_angles)) {
    const int angle = group * group_angles + lane_index();
    // Lanes past the last angle count into a row that is thrown away.
    const angle_entry entry = angle < votes.angles ? votes.table[angle] : angle_entry{};
    const point first = tiles.first_pixel(tile);
    const point last = tiles.last_pixel(tile);
    const int first_cell =
        (entry.normal.least_step(first, last) - entry.least_step) & -compact_votes::cells_per_sector;
    normal_ = entry.normal;
    first_step_ = entry.least_step + first_cell;
    destination_ = angle < votes.angles ? lane_index() * votes.length + first_cell : nowhere;
    rows_ = warp_max(entry.normal.greatest_step(first, last) - first_step_ + 1);
  }

  __device__ void count(const packed_point* points, int first, int end) const {
    // The offsets wrap, and come right once a biased step is added.
    const unsigned own_offset = lane_index() * sizeof(std::uint32_t) -
                                static_cast<unsigned>(rounder_bits + first_step_) * window_row_bytes;
    normal normals[group_angles];
    unsigned offsets[group_angles];
#pragma unroll
    for (int turn = 0; turn < group_angles; ++turn) {
      normals[turn] = {__shfl_xor_sync(all_lanes, normal_.cosine, turn),
                       __shfl_xor_sync(all_lanes, normal_.sine, turn)};
      offsets[turn] = __shfl_xor_sync(all_lanes, own_offset + shared_address(), turn);
    }

    const int own_first = first + static_cast<int>(threadIdx.x);
    const packed_point* source = points + own_first;
    packed_point next = own_first < end ? *source : packed_point{};
#pragma unroll 1
    for (int left = end - own_first; left > 0;) {
      const auto x = static_cast<float>(next.x());
      const auto y = static_cast<float>(next.y());
      left -= tile_vote_threads;
      source += tile_vote_threads;
      if (left > 0) next = *source;  // in flight during this point's votes
#pragma unroll
      for (int turn = 0; turn < group_angles; ++turn) {
        const auto step = static_cast<unsigned>(normals[turn].biased_step(x, y));
        auto* cell =
            static_cast<unsigned*>(__cvta_shared_to_generic(step * window_row_bytes + offsets[turn]));
        atomicAdd(cell, 1U);  // sums of integers need no order
      }
    }
  }

  // Moves the counts to the accumulator, and leaves zeros. A thread takes four angles of two rows, so that a
  // warp reads without conflicts, and adds to whole sectors, two cells to an atomic.
  __device__ void flush() const {
    constexpr int quad = sizeof(uint4) / sizeof(std::uint32_t);
    constexpr int quads = group_angles / quad;
    const int own_quad = lane_index() % quads;
    int destinations[quad];
#pragma unroll
    for (int index = 0; index < quad; ++index)
      destinations[index] = __shfl_sync(all_lanes, destination_, own_quad * quad + index);

    for (int row = static_cast<int>(threadIdx.x) / quads * 2; row < rows_;
         row += tile_vote_threads / quads * 2) {
      uint4* own = counts_ + row * quads + own_quad;
      const uint4 even = own[0];
      const uint4 odd = own[quads];
      own[0] = own[quads] = uint4{};
      add_pair(destinations[0], row, even.x, odd.x);
      add_pair(destinations[1], row, even.y, odd.y);
      add_pair(destinations[2], row, even.z, odd.z);
      add_pair(destinations[3], row, even.w, odd.w);
    }
  }

 private:
  static constexpr int nowhere = -1;

  [[nodiscard]] __device__ unsigned shared_address() const {
    return static_cast<unsigned>(__cvta_generic_to_shared(counts_));
  }

  // No cell reaches 2³², so the first never carries into the second.
  __device__ void add_pair(int destination, int row, std::uint32_t first, std::uint32_t second) const {
    if (destination == nowhere || (first | second) == 0) return;
    auto* pair = reinterpret_cast<unsigned long long*>(first_row_ + destination + row);
    atomicAdd(pair, static_cast<unsigned long long>(second) << 32 | first);  // needs no order
  }

  uint4* counts_;
  std::uint32_t* first_row_;  // of the group, in the accumulator
  normal normal_;
  int first_step_;   // that of the window's first row
  int destination_;  // that row's cell, counted from first_row_
  int rows_;         // in use, at any of the group's angles
};

struct vote_shape {
  int blocks_per_frame = 0;
  int groups = 0;
  int rows = 0;        // of shared memory
  int flush_cost = 0;  // in points

  [[nodiscard]] __device__ int cost_of(int points) const { return points == 0 ? 0 : points + flush_cost; }
};

// A frame's work is laid end to end: group after group, and in each, tile after tile. Every block takes an
// equal length of it, wherever in the image the points are.
static __global__ void __launch_bounds__(tile_vote_threads, 1)
    vote_by_tiles(point_tiles tiles, compact_votes votes, vote_shape shape) {
  extern __shared__ uint4 counts[];
  let_next_kernel_start();
  const auto [frame, part] = place_of(blockIdx.x, shape.blocks_per_frame);
  for (int index = static_cast<int>(threadIdx.x);
       index < shape.rows * (window_row_bytes / int{sizeof(uint4)}); index += tile_vote_threads) {
    counts[index] = {};
  }

  wait_for_previous_kernel();
  std::int64_t group_cost = 0;
  for (int tile = lane_index(); tile < tiles.per_frame; tile += warp_size)
    group_cost += shape.cost_of(tiles.stored(frame, tile));
  group_cost = larger<std::int64_t>(warp_sum(group_cost), 1);
  const std::int64_t share = divide_up(group_cost * shape.groups, shape.blocks_per_frame);

  // `ahead` is how far it is from the start of the tile at hand to the start of this block's share.
  auto group = static_cast<int>(share * part / group_cost);
  for (std::int64_t ahead = share * part - group * group_cost; group < shape.groups && ahead + share > 0;
       ++group) {
    for (int tile = 0; tile < tiles.per_frame && ahead + share > 0; ++tile) {
      const int stored = tiles.stored(frame, tile);
      const auto first = larger<std::int64_t>(ahead - shape.flush_cost, 0);
      const auto end = smaller<std::int64_t>(ahead + share - shape.flush_cost, stored);
      ahead -= shape.cost_of(stored);
      if (first >= end) continue;
      const vote_window window{counts, votes, tiles, frame, tile, group};
      __syncthreads();  // the counts are zero before anyone votes
      window.count(tiles.points_of(frame, tile), static_cast<int>(first), static_cast<int>(end));
      __syncthreads();  // all votes are in before anyone moves them
      window.flush();
    }
  }
}

}  // namespace muster::detail
