#pragma once

#include <cstdint>
#include <span>

#include "hough_lines/accumulator.hpp"

namespace muster::detail {

// Votes for several angles take turns, since a run of points often hits one cell, and each increment of a
// cell waits for the last.
inline constexpr int angles_at_once = 4;

// How many points past its end a span of voters must be readable.
inline constexpr int voter_padding = 16;

// Adds the points' votes at `angles` angles from `first_angle`, which is at most angles_at_once.
void cast_votes(std::span<const packed_point> points, const compact_votes& votes, int frame, int first_angle,
                int angles);

}  // namespace muster::detail
