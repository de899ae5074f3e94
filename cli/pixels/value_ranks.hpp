#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "muster/histogram.hpp"
#include "pixels/staging.hpp"

namespace muster::cli {

// From `lowest` to `highest`, both included.
struct value_span {
  double lowest = 0;
  double highest = 0;

  [[nodiscard]] double width() const { return highest - lowest; }
};

// Values further from an image's typical span than this many of its widths would spoil a default,
inline constexpr double room_for_ordinary_values = 1;
// and those further than this would leave the rest too few of the steps of 16 bits.
inline constexpr double room_for_outliers = 64;

// `middle` and this many of its widths on each side, as far as `all` goes.
value_span around(const value_span& middle, double widths, const value_span& all);

// The exact k-th smallest of an image's finite samples, over all its channels. Defaults are chosen from
// these. One histogram counts the samples by their top 16 bits; for 32-bit samples, a second looks inside one
// bin.
class value_ranks {
 public:
  struct ranked_value {
    double value = 0;
    std::uint64_t smaller = 0;  // how many samples are smaller
  };

  explicit value_ranks(context& context) : context_(context) {}

  // The image and the mask must last while the members below are used.
  void survey(const staged_image& image, mask_view mask = {});

  [[nodiscard]] std::uint64_t count() const { return count_; }

  // Of an image of 8 or 16 bits.
  [[nodiscard]] int distinct_values() const;

  // `rank` is from 0, and less than count().
  ranked_value at(std::uint64_t rank);

  // Both are [0, 0] without samples. The typical span leaves out the rarest extremes, such as hot pixels.
  value_span full_span();
  value_span typical_span();

 private:
  std::vector<std::uint64_t> count_bit_patterns(int bins, const std::optional<value_range>& range);
  ranked_value inside_bin(std::uint32_t bin, std::uint64_t rank);

  context& context_;
  staged_image image_;
  mask_view mask_;
  bin_counts counts_;
  std::vector<std::uint64_t> coarse_;  // in order of value
  std::uint64_t count_ = 0;
};

}  // namespace muster::cli
