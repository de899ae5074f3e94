#pragma once

#include <cstdint>

#include "muster/list.hpp"

namespace muster {

struct keep_per_cell_options {
  /// The side of a cell in pixels, from 1 to max_side.
  int cell_size = 32;

  /// How many to keep in each cell.
  std::int64_t count = 1;
};

/// The best `count` keypoints of each square cell, chosen as by keep_strongest. The cells come in raster
/// order, each with its strongest first, so the input's order doesn't matter.
/// A cell starts at pixel 0, and the grid goes on in every direction. A keypoint belongs to the cell of its
/// nearest pixel, ⌊x + ½⌋ and ⌊y + ½⌋. Coordinates beyond ±max_side count as that, and NaN has a last row
/// and a last column of its own.
/// If the input had lost items, the output is the best of those stored and is marked incomplete.
/// The input's capacity is at most 400 million.
void keep_per_cell(context& context, list_view<const keypoint> input, list_view<keypoint> kept,
                   const keep_per_cell_options& options = {});

}  // namespace muster
