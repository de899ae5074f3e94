#pragma once

#include <optional>
#include <span>

#include "muster/any_view.hpp"
#include "muster/bin_counts.hpp"

namespace muster {

/// The furthest from 0 that a range's bounds may be.
inline constexpr double max_histogram_bound = 1e290;

/// The values from `low` up to, and not including, `high`.
struct value_range {
  double low = 0;
  double high = 0;
};

/// The edges of uneven bins, checked once and kept in a context's memory. Bin i is [edges[i], edges[i + 1]).
class bin_edges {
 public:
  /// Two or more edges that strictly increase. The first and last may be infinite.
  bin_edges(context& context, std::span<const double> edges);

  [[nodiscard]] int bins() const { return static_cast<int>(edges_.size()) - 1; }
  [[nodiscard]] array_view<const double> view() const { return edges_; }

 private:
  array<double> edges_;
};

struct histogram_options {
  /// Split into even bins: a value v is in bin ⌊(v − low) × bins / (high − low)⌋, with no rounding at any
  /// step. Integers default to their type's whole range.
  std::optional<value_range> range = {};

  /// Uneven bins, in place of `range`. They must stay alive until the work is done.
  const bin_edges* edges = nullptr;

  mask_view mask = {};

  /// Add to the counts already there instead of replacing them.
  bool accumulate = false;
};

/// Counts each channel of each frame of an image or array into its own row of `counts`, which gives the
/// number of bins. Every sample is counted once: in a bin, or as below, above or NaN.
void histogram(context& context, const any_view& input, bin_counts_view counts,
               const histogram_options& options = {});

}  // namespace muster
