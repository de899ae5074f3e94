#pragma once

// What the operations share that keep a count or a table entry for each level of a pixel.

#include <algorithm>
#include <cstdint>

#include "core/sample_keys.hpp"
#include "muster/bin_counts.hpp"

namespace muster::detail {

template <class Pixel>
inline constexpr int level_count = 1 << (8 * sizeof(Pixel));

// From here to twice as much, the floats are the whole numbers.
inline constexpr float first_whole_float = 0x1p23F;

// Rounds half to even, from 0 to the top level. Unlike a conversion it runs at full rate on any processor.
template <class Pixel>
MUSTER_HOST_DEVICE Pixel nearest_level(float value) {
  return static_cast<Pixel>(same_bits<std::uint32_t>(value + first_whole_float));
}

// A batch goes through in groups of frames, which bounds the scratch and the size of a grid.
inline int frames_per_group(extent size, std::int64_t scratch_per_frame) {
  constexpr std::int64_t most_bytes = std::int64_t{64} << 20;
  constexpr std::int64_t most_pixels = std::int64_t{1} << 30;
  const std::int64_t pixels = std::max<std::int64_t>(std::int64_t{size.width} * size.height, 1);
  const std::int64_t frames =
      std::min({most_bytes / scratch_per_frame, most_pixels / pixels, std::int64_t{size.batch}});
  return static_cast<int>(std::max<std::int64_t>(frames, 1));
}

// Up to `most` frames from `first` on. A view with no data, such as an absent mask, stays without.
template <class T>
image_view<T> frames_of(image_view<T> view, int first, int most) {
  if (view.data() == nullptr) return {};
  return {view.row(0, first),
          view.memory(),
          {view.width(), view.height(), std::min(most, view.batch() - first)},
          view.row_stride(),
          view.frame_stride()};
}

}  // namespace muster::detail
