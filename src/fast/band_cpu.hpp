#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>

#include "fast/fast_paths.hpp"

namespace muster::detail {

// Consecutive rows of one frame, none of them in its border.
struct band {
  int frame = 0;
  int first_row = 0;
  int end_row = 0;
};

// One thread's workspace: three rows, each of padded margins and then a bit for each vector of them.
struct margin_layout {
  static constexpr int rows = 3;
  static constexpr std::int64_t padding = 64;  // bytes; no vector is longer

  std::int64_t width = 0;
  int pixel_size = 1;

  [[nodiscard]] std::int64_t margin_bytes() const { return padded(width * pixel_size) + 2 * padding; }
  [[nodiscard]] std::int64_t row_bytes() const { return margin_bytes() + padded(divide_up(width, CHAR_BIT)); }
  [[nodiscard]] std::int64_t bytes() const { return rows * row_bytes(); }

  static std::int64_t padded(std::int64_t bytes) { return divide_up(bytes, padding) * padding; }
};

// Stores as many of a band's corners as fit, in raster order, and returns how many there are.
std::int64_t find_in_band(const fast_job<std::uint8_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners);
std::int64_t find_in_band(const fast_job<std::uint16_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners);

}  // namespace muster::detail
