#pragma once

#include <optional>
#include <span>

#include "muster/histogram.hpp"

namespace muster {

inline constexpr int max_percents = 256;

/// The `range` or the `edges` that the histogram was made with. With neither, bin i starts at i, which suits
/// the 256 or 65,536 bins of an unsigned type.
struct percentiles_options {
  std::optional<value_range> range = {};
  const bin_edges* edges = nullptr;
};

/// Percentiles by nearest rank, in the context's memory. Of n samples that aren't NaN, percent p means the
/// one whose rank from the lowest is ⌈p × n / 100⌉, or 1 if that is 0. p is from 0 to 100, and is taken to
/// seven decimal places; nothing else is rounded. The value is the least double in that sample's bin. It is
/// −∞ for a sample below the bins, +∞ for one above them, and NaN if n is 0. Incomplete counts give
/// value_test.hpp's incomplete_level.
///
/// `percents` is in host memory, in any order, and is read before the call returns. With `rows` = batch ×
/// channels, `values` has percents.size() × rows items, and percent i of a channel of a frame is at
/// i × rows + frame × channels + channel. So values.slice(i × rows, rows) holds a level for each frame.
void percentiles(context& context, bin_counts_view counts, std::span<const double> percents,
                 array_view<double> values, const percentiles_options& options = {});

}  // namespace muster
