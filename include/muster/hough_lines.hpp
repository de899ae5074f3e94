#pragma once

#include <cstdint>
#include <optional>

#include "muster/bin_counts.hpp"
#include "muster/image.hpp"
#include "muster/line_grid.hpp"
#include "muster/list.hpp"

namespace muster {

/// The points with x·cos(theta) + y·sin(theta) = rho.
struct line {
  float rho;
  float theta;
  std::uint64_t votes;

  friend bool operator==(const line&, const line&) = default;
};

struct hough_lines_options {
  line_grid grid = {};

  /// A line has more votes than this, as in OpenCV.
  std::int64_t votes = 100;

  /// Drops a line that stays within this many pixels of a stronger one that is kept, and that one of it, all
  /// across the image. 0 drops none.
  double min_distance = 0;

  /// How many to keep in each frame, of those that min_distance leaves. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// The pixels or points that may vote.
  mask_view mask = {};
};

/// The lines through the pixels of `edges` that aren't zero, equal to OpenCV's HoughLines: the local maxima
/// of the votes, by most votes, then smallest theta, then smallest rho.
void hough_lines(context& context, image_view<const std::uint8_t> edges, list_view<line> lines,
                 const hough_lines_options& options = {});

/// The same for points, in any order, of an image of extent `size`. A point votes as often as it is listed.
/// One outside the image has no vote, and marks the lines incomplete, as does a list that had lost items.
void hough_lines(context& context, list_view<const point> points, extent size, list_view<line> lines,
                 const hough_lines_options& options = {});

// The two halves of hough_lines, for those who want the accumulator between them. That is a bin_counts with a
// channel for each angle and a bin for each rho:
//
//   const line_space space{edges.extent(), grid};
//   bin_counts accumulator{context, space.rho_bins(), space.angles(), edges.batch()};

struct hough_accumulate_options {
  line_grid grid = {};
  mask_view mask = {};

  /// Add to the votes already there instead of replacing them.
  bool accumulate = false;
};

/// Counts the votes for every line of the grid.
void hough_accumulate(context& context, image_view<const std::uint8_t> edges, bin_counts_view accumulator,
                      const hough_accumulate_options& options = {});
void hough_accumulate(context& context, list_view<const point> points, extent size,
                      bin_counts_view accumulator, const hough_accumulate_options& options = {});

/// As in hough_lines_options.
struct hough_peaks_options {
  line_grid grid = {};
  std::int64_t votes = 100;
  double min_distance = 0;
  std::optional<std::int64_t> count = {};
};

/// The lines of an accumulator for images of extent `size`.
void hough_peaks(context& context, bin_counts_view accumulator, extent size, list_view<line> lines,
                 const hough_peaks_options& options = {});

}  // namespace muster
