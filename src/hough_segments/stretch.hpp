#pragma once

// What lies on a line, and beside it, in 32 rows. A lane takes a row.

#include "hough_segments/workspace.hpp"

namespace muster::detail::segments {

// A row is seen for 16 pixels each way. Its flanks are all of those but the middle 5.
inline constexpr int middle_bit = lane_count / 2;
inline constexpr bits flanks = ~(bits{0b11111} << (middle_bit - 2));
inline constexpr int flank_pixels = lane_count - 5;

// Lane n has row first_row + n × direction. Lanes from `rows` on see nothing.
class stretch {
 public:
  static constexpr int flank_places = flank_pixels * lane_count;

  MUSTER_HOST_DEVICE stretch(const bit_plane& plane, const plane_line& line, int most_distance, int first_row,
                             int direction, int rows = lane_count)
      : first_row_(first_row),
        direction_(direction),
        tolerance_(smaller(line.along_row(most_distance), int{widest_band})) {
    per_lane<int> positions;
    per_lane<bits> pixels;
    for_each_lane([&](int lane) { positions[lane] = line.position(row(lane)); });
    for_each_lane([&](int lane) {
      pixels[lane] = plane.pixels_from(lane < rows ? row(lane) : -1, column_at(positions[lane]) - middle_bit);
    });
    for_each_lane([&](int lane) { find_nearest_run(lane, pixels[lane], positions[lane]); });
    clutter_ = sum_of_lanes([&](int lane) {
      const bits others = others_[lane];
      return count_of((others | others >> 1) & flanks) + (count_of(others & ~(others << 1) & flanks) << 16);
    });

    allow_for_frame(column_at(line.position(row(smaller(rows, int{lane_count}) / 2))), plane.columns);

    // The band narrows in clutter, until chance would give it a pixel in a quarter of its rows.
    const int most_crowded = flank_pixels * smaller(rows, int{lane_count}) * (one_pixel / 4);
    while (tolerance_ > one_pixel && crowded_places() * tolerance_ > most_crowded)
      tolerance_ = larger(tolerance_ * 3 / 4, int{one_pixel});
    hits_ = lanes_with([&](int lane) { return distances_[lane] <= tolerance_; });
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int row(int lane) const { return first_row_ + lane * direction_; }

  // Along a row, in 256ths of a pixel.
  [[nodiscard]] MUSTER_HOST_DEVICE int tolerance() const { return tolerance_; }

  // The rows that have a pixel on the line, and so a vote.
  [[nodiscard]] MUSTER_HOST_DEVICE bits hits() const { return hits_; }

  // Those of them whose run has its middle within so many eighths of the tolerance.
  [[nodiscard]] MUSTER_HOST_DEVICE bits centred(int eighths = 8) const {
    const int limit = eighths * tolerance_ / 8;
    return hits_ & lanes_with([&](int lane) { return middle_distances_[lane] <= limit; });
  }

  // Of each row's nearest pixel, and of the middle of its run.
  [[nodiscard]] MUSTER_HOST_DEVICE const per_lane<int>& columns() const { return columns_; }
  [[nodiscard]] MUSTER_HOST_DEVICE const per_lane<int>& twice_middles() const { return twice_middles_; }

  // The rows with another run 2 or 3 pixels to the left of the line, or to the right.
  [[nodiscard]] MUSTER_HOST_DEVICE bits alongside(int side) const {
    const bits band = bits{0b11} << (side < 0 ? middle_bit - 3 : middle_bit + 2);
    return lanes_with([&](int lane) { return (others_[lane] & band) != 0; });
  }

  // Of the flanks' places, those where a line with a tolerance of one pixel would have a hit.
  [[nodiscard]] MUSTER_HOST_DEVICE int crowded_places() const { return clutter_ & 0xFFFF; }
  [[nodiscard]] MUSTER_HOST_DEVICE int runs_in_flanks() const { return clutter_ >> 16; }

 private:
  static constexpr int widest_band = (middle_bit - 2) * one_pixel;
  static constexpr int out_of_sight = 64 * one_pixel;

  // What the frame leaves of the flanks stands for all of them.
  MUSTER_HOST_DEVICE void allow_for_frame(int column, int columns) {
    const int cut_off = larger(middle_bit - column, 0) + larger(column + middle_bit - columns, 0);
    if (cut_off == 0) return;
    const int left_over = larger(flank_pixels - cut_off, flank_pixels / 2);
    clutter_ =
        crowded_places() * flank_pixels / left_over + (runs_in_flanks() * flank_pixels / left_over << 16);
  }

  MUSTER_HOST_DEVICE void find_nearest_run(int lane, bits pixels, int position) {
    const int line_column = column_at(position);
    const int fraction = position - line_column * one_pixel;

    // With no pixel on one side, that side's is the last in sight.
    const int right = zeros_below(pixels >> middle_bit | bits{1} << (middle_bit - 1));
    const int left = zeros_above(pixels << middle_bit | bits{1} << middle_bit) + 1;
    const int offset = (right - left) * one_pixel <= 2 * fraction ? right : -left;
    const int nearest = middle_bit + offset;
    const int distance = magnitude(offset * one_pixel - fraction);

    // Both count the nearest pixel.
    const int run_right = zeros_below(~(pixels >> nearest));
    const int run_left = zeros_above(~(pixels << (31 - nearest)));
    const int twice_offset = 2 * offset + run_right - run_left;
    const int too_wide = run_left + run_right - 1 > widest_stroke ? out_of_sight : 0;

    // Adding a run's first bit carries all through it.
    const bits own_run = distance + too_wide <= one_pixel ? bits{1} << ((nearest + 1 - run_left) & 31) : 0;
    others_[lane] = pixels & (pixels + own_run);
    columns_[lane] = line_column + offset;
    distances_[lane] = distance;
    twice_middles_[lane] = 2 * line_column + twice_offset;
    middle_distances_[lane] = magnitude(twice_offset * (one_pixel / 2) - fraction) + too_wide;
  }

  per_lane<int> columns_;
  per_lane<int> distances_;
  per_lane<int> twice_middles_;
  per_lane<int> middle_distances_;
  per_lane<bits> others_;  // the pixels in sight, less a stroke's run within a pixel of the line
  int first_row_;
  int direction_;
  int tolerance_;
  int clutter_;
  bits hits_;
};

}  // namespace muster::detail::segments
