#pragma once

// Floating-point values of any format, as bits. Those above the format's width are ignored.

#include <bit>
#include <cstdint>
#include <type_traits>

#include "check/machine/arithmetic/types.hpp"

namespace muster::check::operations {

// Signed, because that is the comparison that AVX2 has.
constexpr std::int64_t magnitude(const number_type& format, word bits) {
  return static_cast<std::int64_t>(bits & (format.top_bit - 1));
}

constexpr bool is_nan(const number_type& format, word bits) {
  return magnitude(format, bits) > static_cast<std::int64_t>(format.infinity);
}

constexpr bool is_negative(const number_type& format, word bits) { return (bits & format.top_bit) != 0; }

// The one NaN that the GPU's arithmetic yields, in every format but f64.
constexpr word canonical_nan(const number_type& format) { return format.top_bit - 1; }

constexpr word quieted(const number_type& format, word nan) { return nan | (format.least_normal >> 1); }

constexpr word one(const number_type& format) { return (format.infinity >> 1) & format.infinity; }

// A subnormal becomes a zero of its sign, if `flushes`.
constexpr word flushed(const number_type& format, word bits, bool flushes = true) {
  return bits & ~(mask_if((bits & format.infinity) == 0) & (format.least_normal - 1) & mask_if(flushes));
}

// Numbers compare as these do, with -0 below +0.
constexpr std::int64_t float_rank(const number_type& format, word bits) {
  return magnitude(format, bits) ^ static_cast<std::int64_t>(mask_if(is_negative(format, bits)));
}

// Applies .sat and .relu to a result.
constexpr word finished(settings how, word bits) {
  const number_type& format = how.to();
  if (is_nan(format, bits)) return how.saturates ? 0 : bits;
  if ((how.saturates || how.rectifies) && is_negative(format, bits)) return 0;
  return how.saturates && bits > one(format) ? one(format) : bits;
}

template <class Float>
using bits_type = std::conditional_t<sizeof(Float) == 4, std::uint32_t, word>;

template <class Float>
Float as(word bits) {
  return std::bit_cast<Float>(static_cast<bits_type<Float>>(bits));
}

inline word bits_of(double value) { return std::bit_cast<word>(value); }

inline word bits_of(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  return static_cast<std::uint32_t>((bits & INT32_MAX) > 0x7F800000 ? INT32_MAX : bits);
}

// What f64 arithmetic gives: the NaN of the last source that is one, quieted, or else `result`.
template <class... Words>
word with_last_nan(double result, Words... sources) {
  constexpr const number_type& format = describe(type::f64);
  word bits = bits_of(result);
  bits = is_nan(format, bits) ? quieted(format, format.top_bit | format.infinity) : bits;
  ((bits = is_nan(format, sources) ? quieted(format, sources) : bits), ...);
  return bits;
}

// Exact. A NaN keeps its sign and payload.
double value_of(const number_type& format, word bits);

// To any format narrower than f64. A NaN becomes the canonical one.
word rounded(const number_type& format, double value, rounding mode = rounding::nearest_even);

// The same, but zero if it is below the least normal even when rounded to full precision. That is what .ftz
// does.
word rounded_flushing(const number_type& format, double value, rounding mode = rounding::nearest_even);

// `value` without its `dropped` lowest bits, of which there are 1 to 63.
word rounded_shift(word value, unsigned dropped, bool negative, rounding mode);

}  // namespace muster::check::operations
