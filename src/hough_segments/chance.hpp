#pragma once

// How a stroke is told from pixels that line up by chance. Seeds and finished strokes meet the same tests.

#include "muster/detail/config.hpp"

namespace muster::detail::segments {

// Votes must be 6 standard deviations above chance: a frame has millions of lines to try.
inline constexpr int squared_deviations = 36;

MUSTER_HOST_DEVICE inline bool is_nearly_unbroken(int votes, int rows) { return 8 * votes >= 7 * rows; }

// A line that only crosses other strokes has about as many votes as the weaker of the lines alongside it.
MUSTER_HOST_DEVICE inline bool only_crosses(int votes, int alongside) { return 3 * alongside > votes; }

}  // namespace muster::detail::segments
