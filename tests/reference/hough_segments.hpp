#pragma once

// A plain statement of hough_segments, to the bit, one pixel at a time. docs/segments.md describes the steps.

#include <cstdint>
#include <vector>

#include "muster/hough_segments.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

// It ignores options.mask: clear those pixels first.
std::vector<segment> segments(const picture<std::uint8_t>& edges, const hough_segments_options& options);

}  // namespace muster::tests::reference
