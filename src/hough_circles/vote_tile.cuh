#pragma once

// A block's tile of one level's grid, in shared memory. Each block gathers the points within reach of its
// tile, so no vote goes to global memory.

#include <cstdint>

#include "hough_circles/centre_votes.hpp"
#include "hough_circles/square_walk.cuh"
#include "muster/list.hpp"

namespace muster::detail {

class vote_tile {
 public:
  // A thread turns one strip of a column from votes into boxes.
  static constexpr int plane_columns = 128;
  static constexpr int strips = 4;
  static constexpr int strip_rows = 22;
  static constexpr int plane_rows = strips * strip_rows + 2;
  static constexpr int threads_per_block = plane_columns * strips;

  static constexpr int columns = plane_columns - 2 * vote_halo;
  static constexpr int rows = plane_rows - 2 * vote_halo;

  __device__ void clear() {
    for (auto cell = static_cast<int>(threadIdx.x); cell < pitch * plane_rows; cell += threads_per_block)
      cells_[cell] = 0;
  }

  // Returns whether this thread's warp met a point.
  __device__ bool cast_votes(const edge_squares& squares, const radius_level& level, const cell_tile& tile) {
    const square_range across =
        level.voters(tile.column - vote_halo, tile.columns + 2 * vote_halo, squares.across);
    const square_range down = level.voters(tile.row - vote_halo, tile.rows + 2 * vote_halo, squares.down);
    bool has_votes = false;
    for_each_square(
        squares, tile.frame, across, down, [](int, int) { return true; },
        [&](int column, int row, int count) {
          cast_square(squares.points + squares.index(column, row, tile.frame) * squares.room, count, level,
                      level.start_of(column, tile.column - vote_halo),
                      level.start_of(row, tile.row - vote_halo));
          has_votes = true;
        });
    return has_votes;
  }

  // Replaces each count by that of its box, and returns a bit for each of this thread's with min_votes.
  __device__ unsigned sum_boxes(int min_votes) {
    int* const strip = cells_ + strip_row() * pitch + strip_column();
    const bool is_inner = strip_column() > 0 && strip_column() < plane_columns - 1;
    int threes[strip_rows + 2];
#pragma unroll
    for (int row = -1; row <= strip_rows; ++row)
      threes[row + 1] = is_inner ? strip[row * pitch - 1] + strip[row * pitch] + strip[row * pitch + 1] : 0;
    __syncthreads();  // all have read the votes before anyone overwrites one
    unsigned busy = 0;
#pragma unroll
    for (int row = 0; row < strip_rows; ++row) {
      const int box = threes[row] + threes[row + 1] + threes[row + 2];
      strip[row * pitch] = box;
      if (box >= min_votes) busy |= 1U << row;
    }
    return busy;
  }

  // The list has room, by its bound.
  __device__ void report(unsigned busy, int min_votes, const cell_tile& tile,
                         const list_view<centre_candidate>& candidates) const {
    const int column = strip_column() - vote_halo;
    if (column < 0 || column >= tile.columns) return;
    for (; busy != 0; busy &= busy - 1) {
      const int row = strip_row() + __ffs(static_cast<int>(busy)) - 1 - vote_halo;
      const int* box = cells_ + (row + vote_halo) * pitch + strip_column();
      if (row < 0 || row >= tile.rows || !is_candidate(box, pitch, min_votes)) continue;
      candidates[static_cast<std::int64_t>(take_next(&candidates.states()->found))] =
          candidate_at(box, pitch, tile.column + column, tile.row + row, tile.level);
    }
  }

 private:
  // The votes of a straight edge fall in a line. With this, one down a column spreads over the banks.
  static constexpr int pitch = plane_columns + 5;

  __device__ static int strip_column() { return static_cast<int>(threadIdx.x % plane_columns); }
  __device__ static int strip_row() { return static_cast<int>(threadIdx.x / plane_columns) * strip_rows + 1; }

  // The square's steps start at (left, top) of the plane.
  __device__ void cast_square(const edge_point* points, int count, const radius_level& level, int left,
                              int top) {
    const int per_step = level.cells_per_step;
    const int per_normal = level.cells_per_normal;
    for (int index = lane_index(); index < count; index += warp_size) {
      const edge_point point = points[index];
      const int x = left + point.x * per_step;
      const int y = top + point.y * per_step;
      vote(x + point.normal_x * per_normal, y + point.normal_y * per_normal);
      vote(x - point.normal_x * per_normal, y - point.normal_y * per_normal);
    }
  }

  __device__ void vote(int x, int y) {
    const auto column = static_cast<unsigned>(x >> cell_fraction_bits);
    const auto row = static_cast<unsigned>(y >> cell_fraction_bits);
    // The atomic orders nothing: a barrier comes before the first read.
    if (column < plane_columns && row < plane_rows) atomicAdd(&cells_[row * pitch + column], 1);
  }

  int cells_[pitch * plane_rows];
};

}  // namespace muster::detail
