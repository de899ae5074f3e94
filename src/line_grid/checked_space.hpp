#pragma once

#include "muster/detail/call.hpp"
#include "muster/line_grid.hpp"

namespace muster::detail {

// Refuses an image with a side past max_hough_side.
void check_hough_extent(const call& call, const char* name, extent size);

// A line_space whose errors name the call's operation and options.grid.
line_space checked_space(const call& call, extent size, const line_grid& grid);

}  // namespace muster::detail
