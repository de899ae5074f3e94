#pragma once

// A large window takes two kernels. The first finds each window's maximum along its own row, in steps that
// double, and marks the rows' peaks. The second walks up and down from those until they lose.

#include "local_maxima/peak_tiles.cuh"

namespace muster::detail {

// A warp of the first kernel takes this many strips of one row.
inline constexpr int strips_per_piece = 16;
inline constexpr int piece_width = strips_per_piece * warp_size;

// A piece's keys, from `radius` before it to `radius` after, and room to take their maxima.
struct row_piece {
  std::uint32_t buffers[2][piece_width + 2 * max_peak_radius];

  __device__ void load(const peak_job& job, const peak_tile& piece, int width,
                       std::uint32_t (&own)[strips_per_piece]) {
    const int first_x = piece.column * piece_width;
    std::uint32_t* keys = buffers[0] + job.radius;
    with_sample_type(job.scores, [&](auto zero) {
      const std::byte* row = job.scores.samples.row(piece.row, piece.frame);
      const auto key_of = [&](int index) {
        const int x = first_x + index;
        return key_at<decltype(zero)>(job.scores.keys, row + x * std::int64_t{sizeof zero},
                                      x >= 0 && x < job.scores.width());
      };
#pragma unroll
      for (int strip = 0; strip < strips_per_piece; ++strip)
        own[strip] = key_of(strip * warp_size + lane_index());
#pragma unroll 1
      for (int step = lane_index(); step < job.radius; step += warp_size) {
        keys[-1 - step] = key_of(-1 - step);
        keys[width + step] = key_of(width + step);
      }
    });
#pragma unroll
    for (int strip = 0; strip < strips_per_piece; ++strip) {
      if (strip * warp_size < width) keys[strip * warp_size + lane_index()] = own[strip];
    }
  }

  // The maximum of the `span` keys from each on. The whole warp calls this.
  __device__ const std::uint32_t* maxima_of_spans(int length, int span) {
    for (int half = 1, turn = 0;; half *= 2, turn ^= 1) {
      __syncwarp();  // this turn's buffer is written, and the other is read, before the two change places
      const std::uint32_t* halves = buffers[turn];
      if (half == span) return halves;
#pragma unroll 4
      for (int index = lane_index(); index + 2 * half <= length; index += warp_size)
        buffers[turn ^ 1][index] = max(halves[index], halves[index + half]);
    }
  }
};

static __global__ void __launch_bounds__(peak_warps* warp_size)
    search_rows(peak_job job, peak_marks marks, peak_tile_grid grid, image_view<std::uint32_t> maxima) {
  __shared__ row_piece pieces[peak_warps];
  marks.plane.prepare_scatter();
  const peak_tile piece = grid.own_tile();
  if (piece.frame >= job.peaks.batch()) return;
  const int first_strip = piece.column * strips_per_piece;
  const int strips = smaller(marks.strips - first_strip, strips_per_piece);
  const int radius = job.radius;
  const int span = 1 << (warp_size - 1 - __clz(radius));

  std::uint32_t own[strips_per_piece];
  pieces[warp_index()].load(job, piece, strips * warp_size, own);
  const std::uint32_t* spans =
      pieces[warp_index()].maxima_of_spans(strips * warp_size + 2 * radius, span) + radius + lane_index();
  std::uint32_t* row_maxima = maxima.row(piece.row, piece.frame);
  std::uint32_t peaks = 0;  // of the strip that has this lane's number
#pragma unroll
  for (int strip = 0; strip < strips_per_piece; ++strip, spans += warp_size) {
    if (strip == strips) break;
    const int x = (first_strip + strip) * warp_size + lane_index();
    // Two spans that overlap cover each side.
    const std::uint32_t left = max(spans[-radius], spans[-span]);
    const std::uint32_t right = max(spans[1], spans[1 + radius - span]);
    const bool is_inside = x < job.scores.width();
    if (is_inside) row_maxima[x] = max(max(left, right), own[strip]);
    const unsigned word =
        lanes_where(is_inside && is_peak(job, own[strip], left, right, x == 0 && piece.row == 0));
    if (lane_index() == strip) peaks = word;
  }
  if (lane_index() < strips) marks.word(first_strip + lane_index(), piece.row, piece.frame) = peaks;
}

// Whether the peak of a row is one of its window.
__device__ inline bool holds_its_column(const peak_job& job, const image_view<const std::uint32_t>& maxima,
                                        int x, int y, int frame) {
  constexpr int rows_between_looks = 4;
  const std::uint32_t* own = maxima.row(y, frame) + x;  // a row's peak is its own maximum
  const int rows_above = smaller(job.radius, y);
  const int rows_below = smaller(job.radius, maxima.height() - 1 - y);
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  for (int first = 1; first <= job.radius; first += rows_between_looks) {
#pragma unroll
    for (int step = first; step < first + rows_between_looks; ++step) {
      if (step <= rows_above) before = max(before, own[-std::int64_t{step} * maxima.width()]);
      if (step <= rows_below) after = max(after, own[std::int64_t{step} * maxima.width()]);
    }
    if (!is_peak(job, *own, before, after, y == 0)) return false;
  }
  return true;
}

static __global__ void __launch_bounds__(peak_warps* warp_size)
    search_columns(peak_job job, peak_marks marks, peak_tile_grid grid,
                   image_view<const std::uint32_t> maxima) {
  let_next_kernel_start();
  const peak_tile tile = grid.own_tile();
  if (tile.frame >= job.peaks.batch()) return;
  const int lane = lane_index();
  const int first_y = tile.row * peak_tile_rows;
  const bool has_row = lane < peak_tile_rows && first_y + lane < job.scores.height();
  const std::uint32_t row_peaks = has_row ? marks.word(tile.column, first_y + lane, tile.frame) : 0;

  // Each lane goes through the candidates of its own column, so that few of them stand idle.
  std::uint32_t candidates = 0;
#pragma unroll
  for (int row = 0; row < peak_tile_rows; ++row)
    candidates |= (__shfl_sync(all_lanes, row_peaks, row) >> lane & 1) << row;
  for (std::uint32_t rest = candidates; rest != 0; rest &= rest - 1) {
    const int row = __ffs(static_cast<int>(rest)) - 1;
    if (!holds_its_column(job, maxima, marks.x_of(tile.column, lane), first_y + row, tile.frame))
      candidates ^= 1U << row;
  }
  std::uint32_t peaks = 0;
#pragma unroll
  for (int row = 0; row < peak_tile_rows; ++row) {
    const unsigned word = lanes_where((candidates >> row & 1) != 0);
    if (lane == row) peaks = word;
  }
  if (has_row) marks.store(job.mask, tile.column, first_y + lane, tile.frame, peaks);
}

}  // namespace muster::detail
