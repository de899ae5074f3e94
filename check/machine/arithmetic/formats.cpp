// Between doubles and the narrower formats, in integer arithmetic, so that no rounding mode of the host's is
// involved.

#include <algorithm>

#include "check/machine/arithmetic/arithmetic.hpp"
#include "check/machine/arithmetic/floats.hpp"

namespace muster::check::operations {
namespace {

constexpr const number_type& wide = describe(type::f64);

constexpr int bias(const number_type& format) {
  return static_cast<int>(one(format) >> format.fraction_bits);
}

// e4m3 has no infinities, and spends their exponent on numbers. Only its last value is a NaN.
bool has_infinities(const number_type& format) { return &format != &describe(type::e4m3x2); }

word first_non_finite(const number_type& format) {
  return has_infinities(format) ? format.infinity : canonical_nan(format);
}

bool rounds_toward_zero(rounding mode, bool negative) {
  return mode == rounding::toward_zero || mode == (negative ? rounding::up : rounding::down);
}

}  // namespace

word rounded_shift(word value, unsigned dropped, bool negative, rounding mode) {
  const word kept = value >> dropped;
  const word rest = value & low_bits(dropped);
  const word half = word{1} << (dropped - 1);
  if (mode == rounding::nearest_even) return kept + (rest + (kept & 1) > half ? 1 : 0);
  if (mode == rounding::nearest_away) return kept + (rest >= half ? 1 : 0);
  return kept + (rest != 0 && !rounds_toward_zero(mode, negative) ? 1 : 0);
}

double value_of(const number_type& format, word bits) {
  if (format.bits == wide.bits) return as<double>(bits);
  const word sign = is_negative(format, bits) ? wide.top_bit : 0;
  const word size = magnitude(format, bits);
  const word aligned = size << (wide.fraction_bits - format.fraction_bits);
  if (size >= first_non_finite(format)) return as<double>(sign | wide.infinity | aligned);
  const word rebias = static_cast<word>(bias(wide) - bias(format)) << wide.fraction_bits;
  if (size >= format.least_normal) return as<double>(sign | (aligned + rebias));
  const word last_place = rebias - (word{format.fraction_bits - 1} << wide.fraction_bits);
  return static_cast<double>(static_cast<std::int64_t>(size)) * as<double>(sign | last_place);
}

word rounded(const number_type& format, double value, rounding mode) {
  const word bits = bits_of(value);
  if (is_nan(wide, bits)) return canonical_nan(format);
  const bool negative = is_negative(wide, bits);
  const word sign = negative ? format.top_bit : 0;
  const word size = magnitude(wide, bits);

  const int exponent = static_cast<int>(size >> wide.fraction_bits) - bias(wide) + bias(format);
  const word significand =
      (size & (wide.least_normal - 1)) | (size >= wide.least_normal ? wide.least_normal : 0);
  const unsigned dropped = wide.fraction_bits - format.fraction_bits + std::max(1 - exponent, 0);
  // The significand's leading one adds the last step of the exponent, and a carry out of it one more.
  const word result = (static_cast<word>(std::max(exponent - 1, 0)) << format.fraction_bits) +
                      rounded_shift(significand, std::min(dropped, 63U), negative, mode);

  const word limit = first_non_finite(format);
  if (result < limit) return sign | result;
  const bool stays_finite = size != wide.infinity && rounds_toward_zero(mode, negative);
  return sign | (stays_finite || !has_infinities(format) ? limit - 1 : limit);
}

word rounded_flushing(const number_type& format, double value, rounding mode) {
  const word bits = rounded(format, value, mode);
  const auto least_normal = static_cast<std::int64_t>(format.least_normal);
  if (magnitude(format, bits) != least_normal) return flushed(format, bits);
  // Twice the value is normal, and so is rounded to full precision.
  return magnitude(format, rounded(format, 2 * value, mode)) < 2 * least_normal ? bits & format.top_bit
                                                                                : bits;
}

}  // namespace muster::check::operations

namespace muster::check {

float float_of_half(std::uint16_t bits) {
  return static_cast<float>(operations::value_of(describe(operations::type::f16), bits));
}

}  // namespace muster::check
