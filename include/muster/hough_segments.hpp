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
  std::uint32_t votes;  ///< The edge pixels along it.

  friend bool operator==(const segment&, const segment&) = default;
};

inline constexpr int max_segment_tolerance = 8;

struct hough_segments_options {
  line_grid grid = {};

  /// A segment has more votes than this.
  std::int64_t threshold = 20;

  /// The least distance between a segment's ends, in pixels.
  double min_length = 30;

  /// The most pixels in a row that may be missing from a segment.
  double max_gap = 5;

  /// Drops a segment that stays within this many pixels of a stronger one that is kept, such as the other
  /// side of a thick stroke. 0 drops none: each run of edge pixels gives one segment even so.
  double min_distance = 0;

  /// How many to keep in each frame, of those that min_distance leaves. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// The pixels that may vote.
  mask_view mask = {};
};

/// One segment for each straight run of the pixels of `edges` that aren't zero, by most votes.
void hough_segments(context& context, image_view<const std::uint8_t> edges, list_view<segment> segments,
                    const hough_segments_options& options = {});

}  // namespace muster
