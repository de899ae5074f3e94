#pragma once

// A small window needs one kernel and no shared memory. A lane holds its column of the tile in registers, and
// the lanes at both ends serve only as neighbours.

#include "local_maxima/peak_tiles.cuh"

namespace muster::detail {

inline constexpr int max_small_radius = 4;

struct row_sides {
  std::uint32_t left;
  std::uint32_t right;
};

// The highest keys of the Radius lanes on either side. The whole warp calls this.
template <int Radius>
__device__ row_sides sides_of(std::uint32_t key) {
#pragma unroll
  for (int span = 1; span < Radius; span *= 2)
    key = max(key, __shfl_down_sync(all_lanes, key, smaller(span, Radius - span)));
  return {__shfl_up_sync(all_lanes, key, Radius), __shfl_down_sync(all_lanes, key, 1)};
}

template <int Rows>
__device__ void load_column(const score_image& scores, int x, int first_y, int frame,
                            std::uint32_t (&keys)[Rows]) {
  const auto height = static_cast<unsigned>(x >= 0 && x < scores.width() ? scores.height() : 0);
  with_sample_type(scores, [&](auto zero) {
    const std::byte* address = scores.samples.row(first_y, frame) + x * std::int64_t{sizeof zero};
#pragma unroll
    for (int row = 0; row < Rows; ++row, address += scores.samples.row_stride)
      keys[row] = key_at<decltype(zero)>(scores.keys, address, static_cast<unsigned>(first_y + row) < height);
  });
}

template <int Radius>
__global__ void __launch_bounds__(peak_warps* warp_size)
    mark_in_small_windows(peak_job job, peak_marks marks, peak_tile_grid grid) {
  constexpr int rows = peak_tile_rows + 2 * Radius;
  marks.plane.prepare_scatter();
  const peak_tile tile = grid.own_tile();
  if (tile.frame >= job.peaks.batch()) return;
  const int lane = lane_index();
  const int x = marks.x_of(tile.column, lane);
  const int first_y = tile.row * peak_tile_rows;

  std::uint32_t keys[rows];
  load_column(job.scores, x, first_y - Radius, tile.frame, keys);
  row_sides sides[rows];
  std::uint32_t maxima[rows];
  std::uint32_t peaks = 0;  // of the row that has this lane's number
#pragma unroll
  for (int last = 0; last < rows; ++last) {
    sides[last] = sides_of<Radius>(keys[last]);
    maxima[last] = max(max(sides[last].left, sides[last].right), keys[last]);
    if (last < 2 * Radius) continue;
    const int own = last - Radius;
    auto [before, after] = sides[own];
#pragma unroll
    for (int step = 1; step <= Radius; ++step) {
      before = max(before, maxima[own - step]);
      after = max(after, maxima[own + step]);
    }
    const unsigned word =
        lanes_where(is_peak(job, keys[own], before, after, own == Radius && x == 0 && first_y == 0));
    if (lane == own - Radius) peaks = word;
  }
  peaks &= lanes_where(lane >= Radius && lane < warp_size - Radius && x < job.scores.width());
  if (lane < peak_tile_rows && first_y + lane < job.scores.height())
    marks.store(job.mask, tile.column, first_y + lane, tile.frame, peaks);
}

}  // namespace muster::detail
