#pragma once

// Plain statements of equalize, clahe, otsu and percentiles. They hold only the levels that occur, so a small
// frame is quick at any depth.

#include <cstdint>
#include <map>
#include <vector>

#include "support/picture.hpp"

namespace muster::tests::reference {

using level_counts = std::map<int, std::int64_t>;

template <class To, class From>
picture<To> converted(const picture<From>& image) {
  picture<To> result{image.width, image.height};
  for (std::size_t index = 0; index < image.pixels.size(); ++index)
    result.pixels[index] = static_cast<To>(image.pixels[index]);
  return result;
}

// In all of these, a mask with no pixels admits everything.
level_counts count_levels(const picture<int>& image, const picture<std::uint8_t>& mask);

// `top` is the highest level of the pixels' type.
picture<int> equalize(const picture<int>& image, const picture<std::uint8_t>& mask, int top);
picture<int> clahe(const picture<int>& image, const picture<std::uint8_t>& mask, int top, double clip_limit,
                   int tiles_x, int tiles_y);

// The variance between the levels up to `level` and the rest, or 0 if either side is too small.
long double variance_between(const level_counts& counts, int level);
int otsu(const level_counts& counts);

// The sample of the nearest rank, for a percent given in hundredths. NaN if there are no samples.
double percentile(std::vector<double> samples, int hundredths);

}  // namespace muster::tests::reference
