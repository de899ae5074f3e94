#pragma once

#include <algorithm>
#include <cstdint>

#include "clahe/clahe_paths.hpp"
#include "core/prefetch.hpp"
#include "histogram/word_runs_cpu.hpp"

namespace muster::detail {

// For a loop that goes down the image, over `count` columns from `left`, and has reached row y.
template <class Pixel>
HWY_INLINE void prefetch_below(const image_view<Pixel>& image, int frame, int left, int y, int count) {
  constexpr int rows_ahead = 2;
  if (count > 0 && y < image.height() - rows_ahead) prefetch(image.row(y + rows_ahead, frame) + left, count);
}

template <class Pixel>
// NOLINTNEXTLINE(readability-non-const-parameter): the counts are written, at indices of a dependent type
void count_stretch(const Pixel* pixels, const std::uint8_t* mask, int first, int end, std::uint32_t* counts) {
  constexpr int group = 8;
  const auto count_by = [&](const auto& amount) {
    std::int64_t x = first;
    for (; x + group <= end; x += group) {
      MUSTER_UNROLL
      for (int index = 0; index < group; ++index)
        counts[index % cpu_count_copies<Pixel> * level_count<Pixel> + pixels[x + index]] += amount(x + index);
    }
    for (; x < end; ++x) counts[pixels[x]] += amount(x);
  };
  if (mask != nullptr) {
    count_by([&](std::int64_t x) { return mask[x] != 0 ? 1U : 0U; });
  } else if constexpr (sizeof(Pixel) > 1) {
    if (first < end) count_words(pixels + first, end - first, counts);
  } else if (first < end && std::equal(pixels + first + 1, pixels + end, pixels + first)) {
    // On anything but a flat stretch the comparison stops within a few pixels.
    counts[pixels[first]] += end - first;
  } else {
    count_by([](std::int64_t /*x*/) { return 1U; });
  }
}

// Leaves the tile's histogram in the first of the copies, which may be dirty.
template <class Pixel>
void count_tile(const clahe_job<Pixel>& job, int frame, int tile, std::uint32_t* counts) {
  constexpr int levels = level_count<Pixel>;
  const int width = job.image.width();
  const int left = tile % job.across.tiles * job.across.length;
  const int right = left + job.across.length;
  const int top = tile / job.across.tiles * job.down.length;
  std::fill_n(counts, cpu_count_copies<Pixel> * levels, 0);
  for (int row = top; row < top + job.down.length; ++row) {
    const int y = mirrored(row, job.image.height());
    const Pixel* pixels = job.image.row(y, frame);
    const std::uint8_t* mask = job.mask.data() == nullptr ? nullptr : job.mask.row(y, frame);
    prefetch_below(job.image, frame, left, y, std::min(right, width) - left);
    count_stretch(pixels, mask, left, std::min(right, width), counts);
    for (int column = std::max(left, width); column < right; ++column) {
      const int x = mirrored(column, width);
      if (mask == nullptr || mask[x] != 0) ++counts[pixels[x]];
    }
  }
  for (int copy = 1; copy < cpu_count_copies<Pixel>; ++copy) {
    for (int level = 0; level < levels; ++level) counts[level] += counts[copy * levels + level];
  }
}

}  // namespace muster::detail
