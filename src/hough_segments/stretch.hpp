#pragma once

// What lies on a line, and beside it, in 32 rows. A lane takes a row.

#include "hough_segments/workspace.hpp"

namespace muster::detail::segments {

// A row is seen for 16 pixels each way. Its flanks are all of those but the middle 5.
inline constexpr int middle_bit = lane_count / 2;
inline constexpr bits flanks = ~(bits{0b11111} << (middle_bit - 2));
inline constexpr int flank_pixels = lane_count - 5;

// What one row has. Distances are from the line, in 256ths of a pixel.
struct row_sight {
  static constexpr int out_of_sight = 64 * one_pixel;

  int column;    // of the nearest pixel
  int distance;  // to that pixel
  bool has_left_neighbour;
  bool has_right_neighbour;
  int twice_middle;     // of the run that the pixel is in
  int middle_distance;  // out of sight if the run is too wide for a stroke
  int clutter;          // places in the flanks where a line would meet a pixel; runs there in the upper half

  MUSTER_HOST_DEVICE static row_sight of(const bit_plane& plane, int row, int position) {
    const int line_column = (position + one_pixel / 2) >> pixel_bits;
    const int fraction = position - line_column * one_pixel;
    const bits pixels = plane.pixels_from(row, line_column - middle_bit);

    // With no pixel on one side, that side's is the last in sight.
    const int right = zeros_below(pixels >> middle_bit | bits{1} << (middle_bit - 1));
    const int left = zeros_above(pixels << middle_bit | bits{1} << middle_bit) + 1;
    const int offset = (right - left) * one_pixel <= 2 * fraction ? right : -left;
    const int nearest = middle_bit + offset;
    const int distance = magnitude(offset * one_pixel - fraction);

    // Both count the nearest pixel.
    const int run_right = zeros_below(~(pixels >> nearest));
    const int run_left = zeros_above(~(pixels << (31 - nearest)));
    const int width = run_left + run_right - 1;
    const bool is_narrow = width > 0 && width <= widest_stroke;
    const int twice_offset = 2 * offset + run_right - run_left;

    const bits own_run = is_narrow && distance <= one_pixel ? bits_through(width - 1) << (nearest + 1 - run_left) : 0;
    const bits others = pixels & ~own_run;
    const int clutter = count_of((others | others >> 1) & flanks) + (count_of(others & ~(others << 1) & flanks) << 16);

    // By the frame, one flank stands for both.
    const bool is_by_frame = line_column < middle_bit / 2 || line_column >= plane.columns - middle_bit / 2;
    return {.column = line_column + offset,
            .distance = distance,
            .has_left_neighbour = run_left > 1,
            .has_right_neighbour = run_right > 1,
            .twice_middle = 2 * line_column + twice_offset,
            .middle_distance = is_narrow ? magnitude(twice_offset * (one_pixel / 2) - fraction) : out_of_sight,
            .clutter = is_by_frame ? 2 * clutter : clutter};
  }
};

// Lane n has row first_row + n × direction. Lanes from `rows` on see nothing.
class stretch {
 public:
  static constexpr int flank_places = flank_pixels * lane_count;

  MUSTER_HOST_DEVICE stretch(const bit_plane& plane, const plane_line& line, int most_tolerance, int first_row,
                             int direction, int rows = lane_count)
      : first_row_(first_row), direction_(direction) {
    clutter_ = sum_of_lanes([&](int lane) {
      sights_[lane] = row_sight::of(plane, lane < rows ? row(lane) : -1, line.position(row(lane)));
      return sights_[lane].clutter;
    });

    // A wide band narrows in clutter, until chance would give it a pixel in a quarter of its rows.
    if (most_tolerance > one_pixel) {
      const int for_clutter = flank_pixels * smaller(rows, lane_count) * (one_pixel / 4) / larger(crowded_places(), 1);
      tolerance_ = larger(smaller(most_tolerance, for_clutter), tolerance_);
    }
    hits_ = lanes_with([&](int lane) { return sights_[lane].distance <= tolerance_; });
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int row(int lane) const { return first_row_ + lane * direction_; }
  [[nodiscard]] MUSTER_HOST_DEVICE const row_sight& sight(int lane) const { return sights_[lane]; }
  [[nodiscard]] MUSTER_HOST_DEVICE int tolerance() const { return tolerance_; }

  // The rows that have a pixel on the line, and so a vote.
  [[nodiscard]] MUSTER_HOST_DEVICE bits hits() const { return hits_; }

  // Those of them whose run has its middle within so many eighths of the tolerance.
  [[nodiscard]] MUSTER_HOST_DEVICE bits centred(int eighths = 8) const {
    return hits_ & lanes_with([&](int lane) { return 8 * sights_[lane].middle_distance <= eighths * tolerance_; });
  }

  // Of the flanks' places, those where a line with a tolerance of one pixel would have a hit.
  [[nodiscard]] MUSTER_HOST_DEVICE int crowded_places() const { return clutter_ & 0xFFFF; }
  [[nodiscard]] MUSTER_HOST_DEVICE int runs_in_flanks() const { return clutter_ >> 16; }

 private:
  per_lane<row_sight> sights_;
  int first_row_;
  int direction_;
  int clutter_;
  int tolerance_ = one_pixel;
  bits hits_;
};

}  // namespace muster::detail::segments
