#pragma once

#include <cstdint>
#include <optional>

#include "muster/image.hpp"
#include "muster/line_grid.hpp"
#include "muster/list.hpp"

namespace muster {

/// A straight stroke between two pixels, of which (x1, y1) comes first in raster order.
struct segment {
  std::int32_t x1;
  std::int32_t y1;
  std::int32_t x2;
  std::int32_t y2;
  std::uint32_t votes;  ///< The edge pixels along it: one at most for each step along its longer axis.

  friend bool operator==(const segment&, const segment&) = default;
};

/// The range of rho_step that makes a difference to hough_segments. The least admits an edge that steps aside
/// by a whole pixel, as a blurred one does near a corner.
inline constexpr double min_segment_tolerance = 1.25;
inline constexpr double max_segment_tolerance = 8;

struct hough_segments_options {
  /// Lines are fitted to their pixels, so neither step limits their precision.
  /// - rho_step is how far from a segment's line its pixels may lie. It is held within the range above,
  ///   and shrinks toward 1 where the clutter would fill so wide a band.
  /// - A segment is reported if the normal of the line through its ends lies from min_theta to max_theta, or
  ///   within half a theta_step of that range.
  line_grid grid = {};

  /// A segment has more votes than this, and two at least.
  std::int64_t votes = 20;

  /// The least distance between a segment's ends, in pixels.
  double min_length = 30;

  /// The most pixels in a row that may be missing from a segment, counted along its longer axis.
  double max_gap = 5;

  /// Drops a segment whose ends are both within this many pixels of a stronger one that is kept, such as the
  /// other edge of a painted line. 0 drops none: each run of edge pixels gives one segment even so.
  double min_distance = 0;

  /// How many to keep in each frame, of those that min_distance leaves. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// The pixels that may vote.
  mask_view mask = {};
};

/// One segment for each straight stroke among the pixels of `edges` that aren't zero: by most votes, then by
/// the first end in raster order, then by the second.
///
/// A stroke may be solid, dashed or dotted, and up to 8 pixels across along a row or column. It must stand
/// out from what lies within 16 pixels of it, so texture and filled areas give no segments. The image's sides
/// and the grid have the limits in line_grid.hpp.
void hough_segments(context& context, image_view<const std::uint8_t> edges, list_view<segment> segments,
                    const hough_segments_options& options = {});

}  // namespace muster
