#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "muster/array.hpp"

namespace muster {

/// The NaN that otsu and percentiles write when their counts have lost items. It passes nothing, like any
/// NaN, and a selection by it is marked incomplete.
inline constexpr double incomplete_level = std::bit_cast<double>(std::uint64_t{0x7FF8'0000'0000'0001});

/// A ready-made test, which runs on either back end without nvcc. It compares exactly, whatever the input's
/// type. With no bound it passes what isn't zero, NaN included; NaN fails any bound.
struct value_test {
  std::optional<double> above = {};
  std::optional<double> below = {};

  /// Bounds in the context's memory, such as otsu and percentiles write: one for each frame, or one for all.
  /// They are read in stream order, so a graph's replay sees their new values. A level that is NaN passes
  /// nothing. A sample must pass every bound that is set.
  std::optional<array_view<const double>> above_levels = {};
  std::optional<array_view<const double>> below_levels = {};
};

constexpr value_test nonzero() { return {}; }
constexpr value_test above(double level) { return {.above = level}; }
constexpr value_test below(double level) { return {.below = level}; }

/// Strict at both ends.
constexpr value_test between(double low, double high) { return {.above = low, .below = high}; }

/// The same by levels in the context's memory.
inline value_test above_levels(array_view<const double> levels) { return {.above_levels = levels}; }
inline value_test below_levels(array_view<const double> levels) { return {.below_levels = levels}; }
inline value_test between_levels(array_view<const double> lows, array_view<const double> highs) {
  return {.above_levels = lows, .below_levels = highs};
}

}  // namespace muster
