#pragma once

// Values that lie far from the rest of a gray image, among the pixels that --mask admits.

#include "command.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {

// The least and greatest values present within `limits`, which hold at least one.
value_span values_within(const frame& input, const value_span& limits);

// `all` without an end value that stands far from every other, however common it is, as a mark for missing
// data does.
value_span without_lone_extreme(const frame& input, const value_span& all);

}  // namespace muster::cli
