#pragma once

// Which slot of a row of bin_counts a sample belongs to: its bin, or the word for below, above or NaN.
// Both binners take the sample's bits, zero-extended, and are exact.

#include <cstdint>

#include "core/sample_keys.hpp"
#include "muster/bin_counts.hpp"

namespace muster::detail {

// The slots after the bins that a sample can land in.
inline constexpr int extra_slots = bin_counts_view::nan_word + 1;

// Even bins of integers between whole-number bounds: a multiplication by bins / width in fixed point. The
// fraction is rounded up by less than 2⁻⁶⁴, and offset × width ≤ 2⁶⁴, so the error never reaches the next
// bin.
struct integer_binner {
  std::uint32_t sign_bit = 0;
  std::uint32_t first_key = 0;
  std::uint32_t last_offset = 0;
  std::uint32_t bins = 0;
  std::uint32_t whole = 0;
  std::uint32_t fraction_high = 0;
  std::uint32_t fraction_low = 0;  // 0 for samples of 16 bits or fewer, where 2⁻³² is close enough

  template <class Bits>
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t slot(std::uint32_t bits) const {
    const std::uint32_t key = bits ^ sign_bit;
    const std::uint32_t offset = key - first_key;
    std::uint64_t scaled = std::uint64_t{offset} * fraction_high;
    if constexpr (sizeof(Bits) == sizeof(std::uint32_t)) scaled += std::uint64_t{offset} * fraction_low >> 32;
    const std::uint32_t bin = offset * whole + static_cast<std::uint32_t>(scaled >> 32);
    const std::uint32_t outside =
        bins + (key < first_key ? bin_counts_view::below_word : bin_counts_view::above_word);
    return offset <= last_offset ? bin : outside;
  }
};

// Any other bins, through a table of the first key at or past each edge. Float arithmetic guesses the bin,
// and the table alone decides, so the guess's rounding can't change a result.
struct table_binner {
  sample_keys keys;
  const std::int64_t* first_keys = nullptr;  // bins + 1 of them
  std::uint32_t bins = 0;
  float guess_origin = 0;  // as a value for floats, and as a key for integers
  float guess_scale = 0;

  template <class Bits>
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t slot(std::uint32_t bits) const {
    const std::uint32_t key = keys.key(bits);
    const float value = keys.is_float ? same_bits<float>(bits) : static_cast<float>(key);
    const float scaled = (value - guess_origin) * guess_scale;
    // The comparison is false for NaN.
    const std::uint32_t guess =
        scaled > 0 ? smaller(static_cast<std::uint32_t>(smaller(scaled, float{max_bins})), bins - 1) : 0;
    return first_keys[guess] <= key && key < first_keys[guess + 1] ? guess : search(key);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t search(std::uint32_t key) const {
    if (key < keys.lowest || key > keys.highest) return bins + bin_counts_view::nan_word;
    if (key < first_keys[0]) return bins + bin_counts_view::below_word;
    if (key >= first_keys[bins]) return bins + bin_counts_view::above_word;
    std::uint32_t bin = 0;
    for (std::uint32_t candidates = bins; candidates > 1; candidates -= candidates / 2) {
      if (first_keys[bin + candidates / 2] <= key) bin += candidates / 2;
    }
    return bin;
  }
};

}  // namespace muster::detail
