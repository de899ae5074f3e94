#pragma once

// Floating-point values of any format, as bits. Those above the format's width are ignored. Nothing here
// branches on a value, so that loops over it vectorise, and nothing depends on the host's rounding mode.

#include <bit>
#include <cstdint>
#include <type_traits>

#include "check/machine/arithmetic/types.hpp"

namespace muster::check::operations {

inline constexpr const number_type& single_format = describe(type::f32);
inline constexpr const number_type& double_format = describe(type::f64);

constexpr word magnitude(const number_type& format, word bits) { return bits & (format.top_bit - 1); }

constexpr word mask_if_nan(const number_type& format, word bits) {
  return mask_if_less(format.infinity, magnitude(format, bits));
}

constexpr word mask_if_negative(const number_type& format, word bits) {
  return mask_if((bits & format.top_bit) != 0);
}

constexpr bool is_nan(const number_type& format, word bits) { return mask_if_nan(format, bits) != 0; }

// The one NaN that the GPU's arithmetic yields, in every format but f64.
constexpr word canonical_nan(const number_type& format) { return format.top_bit - 1; }

constexpr word quieted(const number_type& format, word nan) { return nan | (format.least_normal >> 1); }

constexpr word one(const number_type& format) { return (format.infinity >> 1) & format.infinity; }

// A subnormal becomes a zero of its sign, if `flushes`.
constexpr word flushed(const number_type& format, word bits, bool flushes = true) {
  return bits & ~(mask_if((bits & format.infinity) == 0) & ((format.least_normal - 1) & mask_if(flushes)));
}

// Numbers compare as these do when read as signed, with -0 below +0.
constexpr word float_rank(const number_type& format, word bits) {
  return magnitude(format, bits) ^ mask_if_negative(format, bits);
}

// Applies .sat and .relu to a result, which has no stray bits and is a NaN only without a sign.
constexpr word finished(settings how, const number_type& format, word bits) {
  const word saturates = mask_if(how.saturates);
  bits &= ~(mask_if_negative(format, bits) & (saturates | mask_if(how.rectifies)));
  bits &= ~(mask_if_nan(format, bits) & saturates);
  return blend(mask_if_less(one(format), bits) & saturates, one(format), bits);
}

template <class Float>
using bits_type = std::conditional_t<sizeof(Float) == 4, std::uint32_t, word>;

template <class Float>
Float as(word bits) {
  return std::bit_cast<Float>(static_cast<bits_type<Float>>(bits));
}

inline word bits_of(double value) { return std::bit_cast<word>(value); }

// A NaN becomes the canonical one.
inline word bits_of(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  const bool is_number = (bits & INT32_MAX) <= static_cast<std::int32_t>(single_format.infinity);
  return static_cast<std::uint32_t>(is_number ? bits : INT32_MAX);
}

// What f64 arithmetic gives: the NaN of the last source that is one, quieted, or else `result`.
template <class... Words>
word with_last_nan(double result, Words... sources) {
  word nan = double_format.top_bit | double_format.infinity;
  ((nan = blend(mask_if_nan(double_format, sources), sources, nan)), ...);
  return blend(mask_if_nan(double_format, bits_of(result)), quieted(double_format, nan), bits_of(result));
}

constexpr word mask_if_rounded_outward(rounding mode, word negative) {
  return blend(negative, mask_if(mode == rounding::down), mask_if(mode == rounding::up));
}

constexpr word mask_if_rounded_to_nearest(rounding mode) {
  return mask_if(mode == rounding::nearest_even) | mask_if(mode == rounding::nearest_away);
}

// A magnitude without its `dropped` lowest bits, of which there are 1 to 63. `negative` is a mask.
constexpr word rounded_shift(word size, word dropped, word negative, rounding mode) {
  const word kept = size >> dropped;
  constexpr word half = word{1} << 62;
  const word rest = (size << (64 - dropped)) >> 1;
  const word tie_goes_up = (kept | mask_if(mode == rounding::nearest_away)) & 1;
  const word most_kept_down = blend(mask_if_rounded_to_nearest(mode), half - tie_goes_up,
                                    ~mask_if_rounded_outward(mode, negative) >> 1);
  return kept - mask_if_less(most_kept_down, rest);
}

// How far the exponents of `format` lie below those of a double, in the place of a double's exponent.
constexpr word exponent_offset(const number_type& format) {
  return one(double_format) - (one(format) << (double_format.fraction_bits - format.fraction_bits));
}

// From any format narrower than f64, exactly.
inline double value_of(const number_type& format, word bits) {
  const word size = magnitude(format, bits);
  const word aligned = size << (double_format.fraction_bits - format.fraction_bits);
  // A subnormal is read with the leading one of the least normal, which is then taken away.
  const word is_subnormal = mask_if_less(size, format.least_normal);
  const word offset = exponent_offset(format) + (is_subnormal & double_format.least_normal);
  const word finite = bits_of(as<double>(aligned + offset) - as<double>(offset & is_subnormal));
  const word result =
      blend(mask_if_less(size, format.first_non_finite), finite, double_format.infinity | aligned);
  return as<double>(blend(double_format.top_bit, mask_if_negative(format, bits), result));
}

// To any format narrower than f64. A NaN becomes the canonical one.
inline word rounded(const number_type& format, double value, rounding mode = rounding::nearest_even) {
  const word bits = bits_of(value);
  const word size = magnitude(double_format, bits);
  const word negative = mask_if_negative(double_format, bits);

  // A normal result is the double with its exponent moved. A subnormal one is its significand, shifted
  // further.
  const word least_exponent = (exponent_offset(format) >> double_format.fraction_bits) + 1;
  const word exponent = size >> double_format.fraction_bits;
  const word shortfall = (least_exponent - exponent) & mask_if_less(exponent, least_exponent);
  const word moved =
      size - (((least_exponent - 1 - shortfall) << double_format.fraction_bits) & mask_if(exponent != 0));
  const word dropped = double_format.fraction_bits - format.fraction_bits + shortfall;
  const word result = rounded_shift(moved, blend(mask_if_less(dropped, 63), dropped, 63), negative, mode);

  const word overflows_to_infinity =
      mask_if(format.first_non_finite == format.infinity) &
      (mask_if_rounded_to_nearest(mode) | mask_if_rounded_outward(mode, negative) |
       mask_if(size == double_format.infinity));
  const word greatest = format.first_non_finite - (~overflows_to_infinity & 1);
  const word number = blend(mask_if_less(result, greatest), result, greatest) | (negative & format.top_bit);
  return blend(mask_if_nan(double_format, bits), canonical_nan(format), number);
}

// .ftz flushes a result that is below the least normal when it is rounded to full precision, even if a
// subnormal's coarser rounding would carry it up to that. `twice` is the rounded double of the exact result.
constexpr word flushed_result(const number_type& format, word bits, word twice, bool flushes = true) {
  const word is_tiny = mask_if_less(magnitude(format, twice), (2 * format.least_normal) & mask_if(flushes));
  return bits & (format.top_bit | ~is_tiny);
}

inline word rounded_flushing(const number_type& format, double value,
                             rounding mode = rounding::nearest_even) {
  return flushed_result(format, rounded(format, value, mode), rounded(format, 2 * value, mode));
}

}  // namespace muster::check::operations
