#pragma once

// A plain statement of hough_circles, to the bit: one list of edge points that every step goes through, and a
// whole accumulator for each level. docs/circles.md describes the steps.

#include <cstdint>
#include <vector>

#include "muster/hough_circles.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

// It ignores options.mask. `mask` has the image's size, or no pixels.
std::vector<circle> circles(const picture<int>& image, const hough_circles_options& options,
                            const picture<std::uint8_t>& mask = {});

template <class Pixel>
std::vector<circle> circles(const picture<Pixel>& image, const hough_circles_options& options,
                            const picture<std::uint8_t>& mask = {}) {
  return circles(picture<int>{image.width, image.height, {image.pixels.begin(), image.pixels.end()}}, options,
                 mask);
}

}  // namespace muster::tests::reference
