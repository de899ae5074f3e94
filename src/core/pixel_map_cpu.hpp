#pragma once

#include <algorithm>
#include <cstdint>

#include "core/work_split.hpp"

namespace muster::detail {

// Shares an image among the threads, and calls visit(x, y, frame, count) for stretches of its rows.
template <class Visit>
void for_each_stretch(const call& call, const region& image, std::int64_t grain, const Visit& visit) {
  const std::int64_t pixels = image.frame_items();
  const auto split = work_split::of(call, image.batch, pixels, grain);
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    std::int64_t first = split.start(part, pixels);
    const std::int64_t end = split.start(part + 1, pixels);
    for (std::int64_t x = first % image.width, y = first / image.width; first < end; x = 0, ++y) {
      const std::int64_t count = std::min(end - first, image.width - x);
      visit(x, y, frame, count);
      first += count;
    }
  });
}

}  // namespace muster::detail
