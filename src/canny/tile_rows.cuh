#pragma once

// A tile's candidates as rows of bits, thinned out by two short floods before any union-find.
//
// The first flood spreads from the strong pixels, and makes edges of the weak ones that it reaches. The
// second spreads from wherever an edge might still come, and drops the weak pixels that it doesn't reach.
// Either may give up, which only leaves more runs.

#include <cstdint>

#include "canny/tiles.cuh"
#include "canny/word_runs.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// Two rows of a tile, in each lane of a warp. The last lane's lower row is always empty.
struct row_pair {
  row_bits upper;
  row_bits lower;

  __device__ row_pair operator|(row_pair other) const { return {upper | other.upper, lower | other.lower}; }
  __device__ row_pair operator&(row_pair other) const { return {upper & other.upper, lower & other.lower}; }
  __device__ row_pair operator~() const { return {~upper, ~lower}; }

  [[nodiscard]] __device__ bool any_in_tile() const { return lanes_where((upper | lower) != 0) != 0; }
  [[nodiscard]] __device__ int runs() const {
    return __popcll(run_starts(upper)) + __popcll(run_starts(lower));
  }

  // All of `open` that touches these pixels, and a little that touches those.
  [[nodiscard]] __device__ row_pair next_in(row_pair open) const {
    // The first and last lanes get their own rows back, which changes nothing.
    const row_bits above = __shfl_up_sync(all_lanes, lower, 1);
    const row_bits below = __shfl_down_sync(all_lanes, upper, 1);
    const row_bits next_upper = open.upper & widened(above | upper | lower);
    return {next_upper, open.lower & widened(upper | next_upper | lower | below)};
  }
};

// Moves pixels from `open` to `wet`. Returns false if `steps` weren't enough.
__device__ inline bool flood(row_pair& wet, row_pair& open, int steps) {
  row_pair next{};
  for (int step = 0; step < steps; step += 2) {
#pragma unroll
    for (int repeat = 0; repeat < 2; ++repeat) {
      next = wet.next_in(open);
      wet = wet | next;
      open = open & ~next;
    }
    if (!next.any_in_tile()) return true;
  }
  return false;
}

struct weak_run {
  int row;
  row_bits columns;

  [[nodiscard]] __device__ pending_run as_pending() const {
    const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
    return {byte(row), byte(__ffsll(static_cast<long long>(columns)) - 1), byte(__popcll(columns)),
            pending_run::certain};
  }
};

// In shared memory. Its weak runs are numbered in raster order.
class tile_rows {
 public:
  // For one warp.
  __device__ void load(const tiled_frames& frames, tile_place tile) {
    const int row = 2 * lane_index();
    const uint4 upper = load_cells(frames, tile, row);
    const uint4 lower = load_cells(frames, tile, row + 1);
    const row_pair candidates{gather(upper, low_bytes), gather(lower, low_bytes)};
    const row_pair high{gather(upper, high_bytes), gather(lower, high_bytes)};
    row_pair edges = candidates & high;
    row_pair weak = candidates & ~high;
    const row_pair reached = flood(edges, weak, edge_steps) ? row_pair{} : edges.next_in(weak);

    if (warp_sum(weak.runs()) > too_few_to_prune) {
      row_pair hopeful = reached | (weak & outline(row));
      row_pair rest = weak & ~hopeful;
      if (flood(hopeful, rest, pruning_steps)) weak = hopeful;
    }

    const int end = running_sum(weak.runs(), lane_index());
    rows_[row] = {edges.upper, weak.upper, reached.upper};
    rows_[row + 1] = {edges.lower, weak.lower, reached.lower};
    first_runs_[row] = end - weak.runs();
    first_runs_[row + 1] = end - __popcll(run_starts(weak.lower));
  }

  [[nodiscard]] __device__ row_bits edges(int row) const { return rows_[row].edges; }
  [[nodiscard]] __device__ row_bits weak(int row) const { return rows_[row].weak; }
  [[nodiscard]] __device__ bool is_edge(int x, int y) const { return (edges(y) >> x & 1) != 0; }
  [[nodiscard]] __device__ bool is_weak(int x, int y) const { return (weak(y) >> x & 1) != 0; }
  [[nodiscard]] __device__ bool touches_an_edge(weak_run run) const {
    return (rows_[run.row].reached & run.columns) != 0;
  }

  [[nodiscard]] __device__ int run_count() const { return first_runs_[tile_height]; }

  // A number past the last gives an empty run.
  [[nodiscard]] __device__ weak_run run(int number) const {
    int row = 0;
#pragma unroll
    for (int step = row_count / 2; step > 0; step /= 2) row += first_runs_[row + step] <= number ? step : 0;
    const row_bits bits = weak(row);
    const row_bits starts = run_starts(bits);
    const int rank = number - first_runs_[row];
    const int in_left_half = __popc(static_cast<unsigned>(starts));
    const int half = rank < in_left_half ? 0 : warp_size;
    const int first =
        half + nth_bit(static_cast<unsigned>(starts >> half), half == 0 ? rank : rank - in_left_half);
    return {row, bits & ~(bits + (row_bits{1} << first))};
  }

  // The run that holds the first of some weak pixels.
  [[nodiscard]] __device__ int number_of_run(int row, row_bits pixels) const {
    return first_runs_[row] + __popcll(run_starts(weak(row)) & (pixels ^ (pixels - 1))) - 1;
  }

 private:
  // Enough for most tiles of a photograph.
  static constexpr int edge_steps = 16;
  static constexpr int pruning_steps = 24;
  static constexpr int too_few_to_prune = 256;

  static constexpr int row_count = 2 * warp_size;
  static constexpr unsigned low_bytes = 0x6420;
  static constexpr unsigned high_bytes = 0x7531;
  static_assert(tile_height == row_count - 1);

  __device__ static uint4 load_cells(const tiled_frames& frames, tile_place tile, int row) {
    if (row >= smaller(tile_height, frames.size.height - tile.top())) return {};
    return *reinterpret_cast<const uint4*>(frames.cell_at(tile.left(), tile.top() + row, tile.frame));
  }

  __device__ static row_bits gather(uint4 cells, unsigned bytes) {
    return __byte_perm(cells.x, cells.y, bytes) | row_bits{__byte_perm(cells.z, cells.w, bytes)} << 32;
  }

  __device__ static row_pair outline(int upper_row) {
    constexpr row_bits ends = 1 | row_bits{1} << (tile_width - 1);
    return {upper_row == 0 || upper_row == tile_height - 1 ? ~row_bits{0} : ends, ends};
  }

  // Where the set bit with `rank` others below it is.
  __device__ static int nth_bit(unsigned bits, int rank) {
    int place = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2)
      place += __popc(bits & ((1U << (place + step)) - 1)) <= rank ? step : 0;
    return place;
  }

  struct row_state {
    row_bits edges;
    row_bits weak;
    row_bits reached;  // weak pixels that lead to an edge, with all those that touch one among them
  };

  row_state rows_[row_count];
  int first_runs_[row_count];
};

}  // namespace muster::detail
