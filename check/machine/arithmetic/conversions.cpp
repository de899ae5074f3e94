// cvt.

#include <cmath>

#include "check/machine/arithmetic/decoding.hpp"
#include "check/machine/arithmetic/floats.hpp"
#include "check/machine/arithmetic/integers.hpp"

namespace muster::check::operations {
namespace {

constexpr unsigned to_whole_number = 1;
constexpr unsigned stays_finite = 2;

word resize(settings how, word a) { return how.to().extend(how.from().extend(a)); }

word resize_saturating(settings how, word a) {
  const word value = how.from().extend(a);
  const bool negative = (a & how.from().sign_bit) != 0;
  if (!negative) return std::min(value, how.to().highest());
  return std::max<std::int64_t>(value, how.to().lowest());
}

// cvt.pack: a goes above b, and what is left of the register comes from `rest`.
template <class... Rest>
word pack_saturating(settings how, word a, word b, Rest... rest) {
  const number_type& part = how.to();
  const auto narrowed = [&](word value) { return resize_saturating(how, value) & part.mask; };
  return (((rest << (2 * part.bits)) | ... | narrowed(b)) | (narrowed(a) << part.bits)) & low_bits(32);
}

word integer_to_float(settings how, word a) {
  const number_type& format = how.to();
  const bool negative = (a & how.from().sign_bit) != 0;
  const word size = negative ? -how.from().extend(a) : how.from().extend(a);
  // Once it is rounded to the format's precision, a double holds it exactly.
  const int excess = static_cast<int>(std::bit_width(size)) - static_cast<int>(format.fraction_bits + 1);
  auto value =
      static_cast<double>(excess > 0 ? rounded_shift(size, excess, mask_if(negative), how.rounds) : size);
  if (excess > 0) value *= static_cast<double>(word{1} << excess);
  if (negative) value = -value;
  return finished(how, format, format.bits == 64 ? bits_of(value) : rounded(format, value, how.rounds));
}

// To nearest, from a type whose values all fit in `Integer`.
template <class Float, class Integer>
word small_integer_to_float(settings how, word a) {
  return std::bit_cast<bits_type<Float>>(static_cast<Float>(static_cast<Integer>(how.from().extend(a))));
}

template <class Float>
Float whole_number(Float value, rounding mode) {
  if (mode == rounding::toward_zero) return std::trunc(value);
  if (mode == rounding::down) return std::floor(value);
  return mode == rounding::up ? std::ceil(value) : std::nearbyint(value);
}

// .ftz is only about f32, and the GPU ignores it on the way to f16.
double source_value(settings how, word a) {
  a = flushed(how.from(), a, how.flushes && how.last_type == type::f32 && how.first_type != type::f16);
  const double value = how.last_type == type::f64 ? as<double>(a) : value_of(how.from(), a);
  return how.has(to_whole_number) ? whole_number(value, how.rounds) : value;
}

word integer_of_nan(settings how) {
  return how.to().extend(how.to().top_bit) & mask_if((how.to().bits | how.from().bits) >= 64);
}

word float_to_integer(settings how, word a) {
  const number_type& range = how.to();
  const double value = source_value(how, a);
  if (std::isnan(value)) return integer_of_nan(how);
  if (value <= static_cast<double>(static_cast<std::int64_t>(range.lowest()))) return range.lowest();
  if (value >= static_cast<double>(range.highest())) return range.highest();
  return value < 0 ? static_cast<word>(static_cast<std::int64_t>(value)) : static_cast<word>(value);
}

template <rounding Mode>
word single_to_whole_single(settings /*how*/, word a) {
  return bits_of(whole_number(as<float>(a), Mode));
}

// To at most 32 bits, where a double holds the limits exactly.
template <class Float, rounding Mode>
word float_to_small_integer(settings how, word a) {
  constexpr double integers_in_low_bits = 0x1.8p52;
  constexpr bool is_single = std::is_same_v<Float, float>;
  const number_type& range = how.to();
  const auto value = static_cast<double>(as<Float>(is_single ? flushed(single_format, a, how.flushes) : a));
  const auto lowest = static_cast<double>(static_cast<std::int64_t>(range.lowest()));
  const auto highest = static_cast<double>(static_cast<std::int64_t>(range.highest()));
  const double limited = std::min(highest, std::max(lowest, whole_number(value, Mode)));
  const word result = bits_of(limited + integers_in_low_bits) - bits_of(integers_in_low_bits);
  return blend(mask_if_nan(double_format, bits_of(value)), integer_of_nan(how), result);
}

word single_to_double(settings /*how*/, word a) { return bits_of(static_cast<double>(as<float>(a))); }

word double_to_single(settings /*how*/, word a) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(as<double>(a)));
}

// Conversions to and from f64 keep as much of a NaN as there is room for, unless flushing an f32 lost it.
word converted_nan(settings how, word a) {
  const number_type& from = how.from();
  const number_type& to = how.to();
  if (to.bits != 64 && from.bits != 64) return canonical_nan(to);
  if (how.flushes && how.last_type == type::f32) a = canonical_nan(from);
  const word payload = (a << (64 - from.fraction_bits)) >> (64 - to.fraction_bits);
  return quieted(to, (mask_if_negative(from, a) & to.top_bit) | to.infinity | payload);
}

word float_to_float(settings how, word a) {
  const number_type& format = how.to();
  const double value = source_value(how, a);
  if (std::isnan(value)) return how.saturates ? 0 : converted_nan(how, a);
  if (how.rectifies && std::signbit(value)) return 0;
  if (format.bits == 64) return finished(how, format, bits_of(value));
  const bool flushes = how.flushes && how.first_type == type::f32;
  const word bits =
      flushes ? rounded_flushing(format, value, how.rounds) : rounded(format, value, how.rounds);
  return how.has(stays_finite) && std::isinf(value_of(format, bits)) ? bits - 1 : finished(how, format, bits);
}

// Among f32 and the 16-bit formats, to nearest.
word between_narrow_floats(settings how, word a) { return rounded(how.to(), value_of(how.from(), a)); }

word saturate_single(settings how, word a) {
  return finished(how, single_format, flushed(single_format, bits_of(as<float>(a)), how.flushes));
}

word bf16_to_single(settings /*how*/, word a) { return (a & 0xFFFF) << 16; }

// With .rna, the GPU cuts a NaN short, and .satfinite steps down from it as from an infinity.
word float_to_tf32(settings how, word a) {
  const unsigned unused = 32 - how.to().bits;
  if (how.rounds != rounding::nearest_away || !is_nan(how.from(), a)) return float_to_float(how, a) << unused;
  return (((a & how.from().mask) >> unused) - (how.has(stays_finite) ? 1 : 0)) << unused;
}

word two_floats_to_packed(settings how, word high, word low) {
  return (float_to_float(how, high) << how.to().bits) | float_to_float(how, low);
}

word packed_to_packed(settings how, word a) { return two_floats_to_packed(how, a >> how.from().bits, a); }

bool is_unmodified(settings how) {
  return !how.flushes && !how.saturates && !how.rectifies && !how.has(stays_finite);
}

meaning decode_pack(spelling& text) {
  if (text.types.size() < 2 || text.types[1] != type::s32 || !text.take("sat")) return {};
  text.how.last_type = type::s32;
  if (!text.how.to().is_integer() || text.how.to().bits > 16) return {};
  return {text.how.to().bits == 16 ? plain<pack_saturating<>> : plain<pack_saturating<word>>};
}

meaning decode_integer_to_float(spelling& text) {
  const settings& how = text.how;
  text.take_rounding();
  if (how.to().count != 1 || how.to().bits % 16 != 0) return {};
  if (is_unmodified(how) && how.rounds == rounding::nearest_even && how.from().bits <= 32) {
    const bool is_u32 = text.is(type::u32);
    if (how.first_type == type::f32) {
      return {is_u32 ? vectorised<small_integer_to_float<float, std::uint32_t>>()
                     : vectorised<small_integer_to_float<float, std::int32_t>>()};
    }
    if (how.first_type == type::f64 && !is_u32)
      return {vectorised<small_integer_to_float<double, std::int32_t>>()};
  }
  return {plain<integer_to_float>};
}

template <rounding Mode>
meaning decode_to_whole_number(spelling& text) {
  settings& how = text.how;
  how.rounds = Mode;
  how.variant |= to_whole_number;
  if (how.to().count != 1 || how.from().count != 1) return {};
  if (how.to().is_float()) {
    const bool is_common = how.first_type == type::f32 && text.is(type::f32) && is_unmodified(how);
    return {is_common ? vectorised<single_to_whole_single<Mode>>() : plain<float_to_float>};
  }
  if (how.to().bits <= 32 && text.is(type::f32)) return {vectorised<float_to_small_integer<float, Mode>>()};
  if (how.to().bits <= 32 && text.is(type::f64)) return {vectorised<float_to_small_integer<double, Mode>>()};
  return {plain<float_to_integer>};
}

meaning decode_float_to_float(spelling& text) {
  settings& how = text.how;
  if (!text.take_rounding() && text.take("rna")) how.rounds = rounding::nearest_away;
  how.rectifies = text.take("relu");
  text.take_flag("satfinite", stays_finite);
  if (how.from().count == 2) return how.to().count == 2 ? meaning{plain<packed_to_packed>} : meaning{};
  if (how.to().count == 2) return {plain<two_floats_to_packed>};
  if (how.first_type == type::tf32) return {plain<float_to_tf32>};
  if (is_unmodified(how) && how.rounds == rounding::nearest_even) {
    if (how.first_type == type::f64 && text.is(type::f32)) return {vectorised<single_to_double>()};
    if (how.first_type == type::f32 && text.is(type::bf16)) return {vectorised<bf16_to_single>()};
    if (how.first_type == type::f32 && text.is(type::f64)) return {vectorised<double_to_single>()};
    if (how.to().bits < 64 && how.from().bits < 64) return {vectorised<between_narrow_floats>()};
  }
  if (how.first_type == type::f32 && text.is(type::f32) && how.saturates)
    return {vectorised<saturate_single>()};
  return {plain<float_to_float>};
}

bool is_convertible(const number_type& number) {
  return number.is_float() || (number.is_integer() && number.bits >= 8 && number.count == 1);
}

meaning decode_convert(spelling& text) {
  settings& how = text.how;
  if (text.take("pack")) return decode_pack(text);
  if (text.types.size() != 2 || !is_convertible(how.to()) || !is_convertible(how.from())) return {};
  how.saturates = text.take("sat");
  if (how.to().is_integer() && how.from().is_integer()) {
    return how.saturates ? meaning{plain<resize_saturating>} : meaning{vectorised<resize>(), spread::moved};
  }
  how.flushes = text.take("ftz");
  if (how.from().is_integer()) return decode_integer_to_float(text);
  if (text.take("rni")) return decode_to_whole_number<rounding::nearest_even>(text);
  if (text.take("rzi")) return decode_to_whole_number<rounding::toward_zero>(text);
  if (text.take("rmi")) return decode_to_whole_number<rounding::down>(text);
  if (text.take("rpi")) return decode_to_whole_number<rounding::up>(text);
  return how.to().is_float() ? decode_float_to_float(text) : meaning{};
}

constexpr std::array opcodes{opcode{"cvt", domain::any, decode_convert, 0}};

}  // namespace

std::span<const opcode> conversion_opcodes() { return opcodes; }

}  // namespace muster::check::operations
