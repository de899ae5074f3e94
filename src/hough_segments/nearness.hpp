#pragma once

// The geometry of min_distance, for core/spacing.hpp. A kept segment is filed under the buckets of points
// along it. One that is near it has its first end near one of those points.

#include <cstdint>

#include "core/exact_math.hpp"
#include "core/spacing_buckets.hpp"
#include "hough_segments/workspace.hpp"

namespace muster::detail::segments {

struct nearness {
  struct shape {
    std::uint16_t x1;
    std::uint16_t y1;
    std::uint16_t x2;
    std::uint16_t y2;
  };

  double squared_distance;
  int reach;      // min_distance, rounded up
  int side_bits;  // a bucket's side is more than twice the reach

  MUSTER_HOST_DEVICE static shape shape_of(int /*frame*/, const segment_key& key) {
    const segment item = key.item();
    const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
    return {narrow(item.x1), narrow(item.y1), narrow(item.x2), narrow(item.y2)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool near(const shape& weaker, const shape& stronger) const {
    const bool is_in_box = weaker.y1 >= stronger.y1 - reach && weaker.y2 <= stronger.y2 + reach &&
                           weaker.x1 >= smaller(stronger.x1, stronger.x2) - reach &&
                           weaker.x1 <= larger(stronger.x1, stronger.x2) + reach;
    return is_in_box && is_near(weaker.x1, weaker.y1, stronger) && is_near(weaker.x2, weaker.y2, stronger);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool is_near(std::int64_t x, std::int64_t y, const shape& line) const {
    const auto is_near_end = [&](int end_x, int end_y) {
      return static_cast<double>((x - end_x) * (x - end_x) + (y - end_y) * (y - end_y)) <= squared_distance;
    };
    const std::int64_t width = line.x2 - line.x1;
    const std::int64_t height = line.y2 - line.y1;
    const std::int64_t squared_length = width * width + height * height;
    const std::int64_t along = (x - line.x1) * width + (y - line.y1) * height;
    if (along <= 0) return is_near_end(line.x1, line.y1);
    if (along >= squared_length) return is_near_end(line.x2, line.y2);
    const auto across = static_cast<double>((x - line.x1) * height - (y - line.y1) * width);
    return times(across, across) <= times(squared_distance, static_cast<double>(squared_length));
  }
};

struct segment_geometry : nearness {
  bucket_store<shape> store;

  struct index {
    nearness geometry;
    bucket_lists<shape> lists;

    [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const { return lists.words_to_zero(); }

    // Any point of a kept segment is within half a side, and a pixel, of one that was filed.
    [[nodiscard]] MUSTER_HOST_DEVICE bool crowded(const shape& weaker) const {
      const int shift = geometry.side_bits;
      const int reach = geometry.reach + (1 << shift) / 2 + 1;
      const auto is_near = [&](const shape& kept) { return geometry.near(weaker, kept); };
      for (int row = (weaker.y1 - reach) >> shift; row <= (weaker.y1 + reach) >> shift; ++row) {
        for (int column = (weaker.x1 - reach) >> shift; column <= (weaker.x1 + reach) >> shift; ++column) {
          if (lists.any(column, row, is_near)) return true;
        }
      }
      return false;
    }

    // Files the middle of each of the fewest equal pieces that fit in a bucket.
    MUSTER_HOST_DEVICE void keep(const shape& kept) const {
      const int shift = geometry.side_bits;
      const int width = kept.x2 - kept.x1;
      const int height = kept.y2 - kept.y1;
      const int pieces = (larger(magnitude(width), height) >> shift) + 1;
      for (int piece = 0; piece < pieces; ++piece) {
        lists.add((kept.x1 + width * (2 * piece + 1) / (2 * pieces)) >> shift,
                  (kept.y1 + height * (2 * piece + 1) / (2 * pieces)) >> shift, kept);
      }
    }
  };

  [[nodiscard]] MUSTER_HOST_DEVICE index index_of(int frame, std::int64_t most_kept) const {
    constexpr int usual_pieces = 2;
    return {*this, store.of(frame, usual_pieces * most_kept)};
  }
};

struct make_segment {
  MUSTER_HOST_DEVICE segment operator()(int /*frame*/, const segment_key& key) const { return key.item(); }
};

}  // namespace muster::detail::segments
