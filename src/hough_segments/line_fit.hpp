#pragma once

// The least-squares line through the middles of a stroke's runs. The sums are exact integers.

#include <cstdint>

#include "core/exact_math.hpp"
#include "hough_segments/stretch.hpp"

namespace muster::detail::segments {

class line_fit {
 public:
  // Sums are taken from a pixel of the stroke, which keeps them small.
  MUSTER_HOST_DEVICE line_fit(int row, int column) : origin_row_(row), origin_column_(column) {}

  MUSTER_HOST_DEVICE void add(const stretch& seen, bits lanes, const plane_line& line) {
    // The lanes' sums are taken from the stretch's own start, where they fit in 32 bits, and then moved.
    const int start_column = line.position(seen.row(0)) >> pixel_bits;
    const auto sum = [&](const auto& term) {
      return sum_of_lanes([&](int lane) {
        return term(lane, seen.twice_middles()[lane] - 2 * start_column) &
               -static_cast<int>(lanes >> lane & 1);
      });
    };
    const int lanes_and_squares = sum([](int lane, int /*across*/) { return lane + (lane * lane << 16); });
    const int acrosses = sum([](int /*lane*/, int across) { return across; });
    const int products = sum([](int lane, int across) { return lane * across; });

    const int direction = seen.row(1) - seen.row(0);
    const int count = count_of(lanes);
    const int alongs = direction * (lanes_and_squares & 0xFFFF);
    const int along = seen.row(0) - origin_row_;
    const int across = 2 * (start_column - origin_column_);
    count_ += count;
    alongs_ += alongs + count * along;
    acrosses_ += acrosses + count * across;
    squares_ += (lanes_and_squares >> 16) + std::int64_t{along} * (2 * alongs + count * along);
    products_ += direction * products + std::int64_t{across} * alongs +
                 std::int64_t{along} * (acrosses + count * across);
  }

  // Leaves `line` as it is if there are fewer than two points. The other plane has the lines that are far
  // flatter than a diagonal, so the slope is held to 1.25.
  MUSTER_HOST_DEVICE void refit(plane_line& line) const {
    if (count_ < 2) return;
    constexpr float unit = 1 << plane_line::fraction_bits;
    constexpr float steepest = 1.25F;
    const auto product = [](std::int64_t a, std::int64_t b) {
      return times(static_cast<double>(a), static_cast<double>(b));
    };
    const auto covariance = static_cast<float>(product(count_, products_) - product(alongs_, acrosses_));
    const auto variance = static_cast<float>(product(count_, squares_) - product(alongs_, alongs_));
    const float slope = larger(smaller(covariance / times(variance, 2.0F), steepest), -steepest);
    line.slope = static_cast<std::int32_t>(times(slope, unit));
    const std::int64_t offsets = acrosses_ * (1 << (plane_line::fraction_bits - 1)) - alongs_ * line.slope;
    const auto offset = static_cast<std::int64_t>(static_cast<float>(offsets) / static_cast<float>(count_));
    line.at_row_zero = (std::int64_t{origin_column_} << plane_line::fraction_bits) + offset -
                       std::int64_t{line.slope} * origin_row_;
  }

 private:
  int origin_row_;
  int origin_column_;
  int count_ = 0;
  std::int64_t alongs_ = 0;
  std::int64_t acrosses_ = 0;  // in half pixels
  std::int64_t squares_ = 0;
  std::int64_t products_ = 0;
};

}  // namespace muster::detail::segments
