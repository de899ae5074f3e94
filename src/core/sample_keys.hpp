#pragma once

// A key is a sample's bits, rearranged so that unsigned order is numeric order. With it one integer
// comparison serves every sample type, and a bound given as a double becomes exact once, on the way in.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "muster/any_view.hpp"

namespace muster::detail {

inline constexpr std::uint32_t float_sign_bit = 0x8000'0000;
inline constexpr std::uint32_t positive_infinity_key = 0xFF80'0000;
inline constexpr std::uint32_t negative_infinity_key = 0x007F'FFFF;

template <class To, class From>
MUSTER_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// NaNs lie beyond the infinities, and -0 just before +0.
MUSTER_HOST_DEVICE inline std::uint32_t key_of_float_bits(std::uint32_t bits) {
  return bits ^ (static_cast<std::uint32_t>(static_cast<std::int32_t>(bits) >> 31) | float_sign_bit);
}

MUSTER_HOST_DEVICE inline float float_of_key(std::uint32_t key) {
  return same_bits<float>((key & float_sign_bit) != 0 ? key ^ float_sign_bit : ~key);
}

// The keys of one sample type.
struct sample_keys {
  bool is_float = false;
  std::uint32_t sign_bit = 0;  // 0 for an unsigned type; for any integer type, the key of the value 0
  std::uint32_t lowest = 0;    // keys outside [lowest, highest] are NaN
  std::uint32_t highest = 0;

  static sample_keys of(sample_type type) {
    if (type == sample_type::float32)
      return {true, float_sign_bit, negative_infinity_key, positive_infinity_key};
    const bool is_signed =
        type == sample_type::int8 || type == sample_type::int16 || type == sample_type::int32;
    const std::uint32_t highest = UINT32_MAX >> (32 - 8 * size_of(type));
    return {false, is_signed ? highest / 2 + 1 : 0, 0, highest};
  }

  // `bits` are the sample's, zero-extended.
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t key(std::uint32_t bits) const {
    return is_float ? key_of_float_bits(bits) : bits ^ sign_bit;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE double value(std::int64_t key) const {
    return is_float ? static_cast<double>(float_of_key(static_cast<std::uint32_t>(key)))
                    : static_cast<double>(key - sign_bit);
  }

  // The first key whose value is at least `bound`, which isn't NaN, or highest + 1 if there is none.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t first_at_least(double bound) const {
    if (!is_float) {
      return static_cast<std::int64_t>(smaller(larger(ceil(bound) + sign_bit, 0.0), highest + 1.0));
    }
    constexpr double largest_float = 0x1.FFFFFEp127;
    if (bound > largest_float) return highest;
    if (bound < -largest_float) return value(lowest) < bound ? lowest + 1 : lowest;
    std::int64_t key = key_of_float_bits(same_bits<std::uint32_t>(static_cast<float>(bound)));
    if (value(key) < bound) ++key;
    return value(key) == 0 ? float_sign_bit - 1 : key;
  }

  // The first key whose value is more than `bound`, likewise.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t first_above(double bound) const {
    std::int64_t key = first_at_least(bound);
    while (key <= highest && value(key) <= bound) ++key;
    return key;
  }
};

}  // namespace muster::detail
