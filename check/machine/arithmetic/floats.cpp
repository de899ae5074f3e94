// Floating-point arithmetic. The host computes f32 and f64 itself, and the 16-bit formats as doubles.

#include "check/machine/arithmetic/floats.hpp"

#include <cfenv>
#include <cmath>

#include "check/machine/arithmetic/decoding.hpp"

namespace muster::check::operations {
namespace {

constexpr auto sum = [](auto a, auto b) { return a + b; };
constexpr auto difference = [](auto a, auto b) { return a - b; };
constexpr auto product = [](auto a, auto b) { return a * b; };
constexpr auto quotient = [](auto a, auto b) { return a / b; };
constexpr auto reciprocal = [](auto a) { return 1 / a; };
constexpr auto square_root = [](auto a) { return std::sqrt(a); };
constexpr auto fused = [](auto a, auto b, auto c) { return std::fma(a, b, c); };

// For sources narrower than f64, whose product is exact. The sum is rounded to odd, so that rounding it again
// gives what one rounding would. The other operations need no such care.
constexpr auto fused_for_narrowing = [](double a, double b, double c) {
  const double term = a * b;
  const double total = term + c;
  const double part_of_c = total - term;
  const double error = (term - (total - part_of_c)) + (c - part_of_c);
  if (!std::isfinite(total) || error == 0) return total;
  return as<double>((bits_of(total) - ((error < 0) == (total < 0) ? 0 : 1)) | 1);
};

template <auto Operation, class... Words>
word of_singles(settings /*how*/, Words... sources) {
  return bits_of(Operation(as<float>(sources)...));
}

// Of several NaNs, the GPU passes on the dividend's, but otherwise the second source's, and then the third's.
template <auto Operation, class... Words>
word of_doubles(settings /*how*/, word a, Words... others) {
  const double result = Operation(as<double>(a), as<double>(others)...);
  if constexpr (sizeof...(Words) == 2) {
    const auto [b, c] = std::array{others...};
    return with_last_nan(result, a, c, b);
  } else if constexpr (std::is_same_v<const decltype(Operation), decltype(quotient)>) {
    return with_last_nan(result, others..., a);
  } else {
    return with_last_nan(result, a, others...);
  }
}

template <auto Operation, class... Words>
word through_double(settings how, Words... sources) {
  const number_type& format = how.to();
  const double value = Operation(value_of(format, flushed(format, sources, how.flushes))...);
  if (format.bits == 64) return flushed(format, with_last_nan(value, sources...), how.flushes);
  return finished(
      how, how.flushes ? rounded_flushing(format, value, how.rounds) : rounded(format, value, how.rounds));
}

// Only a result that is the least normal might have been flushed before it was rounded up to that.
template <auto Operation, auto ForNarrowing, class... Words>
word of_singles_modified(settings how, Words... sources) {
  constexpr const number_type& format = describe(type::f32);
  const word bits = of_singles<Operation>(how, flushed(format, sources, how.flushes)...);
  if (magnitude(format, bits) == format.least_normal) return through_double<ForNarrowing>(how, sources...);
  return finished(how, flushed(format, bits, how.flushes));
}

template <lane_function Run>
void in_rounding_mode(const lane_operands& operands) {
  static constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const rounding mode = std::bit_cast<settings>(operands.options).rounds;
  if (mode == rounding::nearest_even) {
    Run(operands);
    return;
  }
  const int before = std::fegetround();
  std::fesetround(modes[static_cast<std::size_t>(mode)]);
  Run(operands);
  std::fesetround(before);
}

template <auto Compute>
constexpr loop directed{in_rounding_mode<plain<Compute>.run>, plain<Compute>.results, plain<Compute>.sources};

// The instructions that round correctly. `Words` are the sources after the first.
template <auto Operation, auto ForNarrowing, class... Words>
meaning decode_exact(spelling& text) {
  settings& how = text.how;
  text.take_rounding();
  const bool is_nearest = how.rounds == rounding::nearest_even;
  if (text.is(type::f64)) {
    constexpr auto compute = of_doubles<Operation, Words...>;
    return {is_nearest ? vectorised<compute>() : directed<compute>};
  }
  how.flushes = text.take("ftz");
  how.saturates = text.take("sat");
  if (text.is(type::f32)) {
    if (is_nearest && !how.flushes && !how.saturates)
      return {vectorised<of_singles<Operation, word, Words...>>()};
    return {directed<of_singles_modified<Operation, ForNarrowing, word, Words...>>};
  }
  how.rectifies = text.take("relu");
  return is_nearest ? meaning{packed<through_double<ForNarrowing, word, Words...>>} : meaning{};
}

template <auto Operation>
meaning decode_binary(spelling& text) {
  return decode_exact<Operation, Operation, word>(text);
}

// The approximate instructions are computed more closely than the GPU does, so their last bits may differ.
template <auto Operation>
meaning decode_approximate(spelling& text) {
  text.how.flushes = text.take("ftz");
  return text.take("approx") ? meaning{packed<through_double<Operation, word>>} : meaning{};
}

// The approximations for f64 that have .ftz read and write only the upper half of a register.
template <auto Operation>
word of_upper_half(settings how, word a) {
  constexpr word upper_half = ~word{0} << 32;
  const word result = through_double<Operation>(how, a & upper_half);
  return (is_nan(how.to(), result) ? canonical_nan(how.to()) : result) & upper_half;
}

template <auto Operation>
meaning decode_inverse(spelling& text) {
  const meaning approximation = decode_approximate<Operation>(text);
  const bool is_coarse = approximation.lanes.run != nullptr && text.is(type::f64) && text.how.flushes;
  return is_coarse ? meaning{plain<of_upper_half<Operation>>} : approximation;
}

// div.approx multiplies by a reciprocal, which is flushed if the divisor is huge.
constexpr auto quick_quotient = [](double a, double b) {
  return std::abs(b) > 0x1p126 ? a * (0 / b) : a / b;
};

meaning decode_divide(spelling& text) {
  if (text.is(type::f32) && text.take("approx")) {
    text.how.flushes = text.take("ftz");
    return {plain<through_double<quick_quotient, word, word>>};
  }
  if (text.is(type::f32)) text.take("full");
  return decode_binary<quotient>(text);
}

constexpr auto inverse_root = [](double a) { return 1 / std::sqrt(a); };
constexpr auto sine = [](double a) { return std::sin(a); };
constexpr auto cosine = [](double a) { return std::cos(a); };
constexpr auto logarithm = [](double a) { return std::log2(a); };
constexpr auto power_of_two = [](double a) { return std::exp2(a); };
constexpr auto hyperbolic_tangent = [](double a) { return std::tanh(a); };

template <bool Negates>
word change_sign(settings how, word a) {
  const number_type& format = how.to();
  const word changed = Negates ? (a ^ format.top_bit) & format.mask : magnitude(format, a);
  const word nan = format.bits == 64 ? quieted(format, a) : canonical_nan(format);
  return is_nan(format, a) ? nan : flushed(format, changed, how.flushes);
}

template <bool Negates>
meaning decode_change_sign(spelling& text) {
  text.how.flushes = text.take("ftz");
  return {vectorised_unless_packed<change_sign<Negates>>(text.how.to())};
}

word copy_sign(settings how, word sign, word size) {
  return (sign & how.to().top_bit) | magnitude(how.to(), size);
}

constexpr unsigned keeps_nan = 1;

template <bool Greatest>
word extreme(settings how, word a, word b) {
  const number_type& format = how.to();
  const word a_is_nan = mask_if(is_nan(format, a));
  const word b_is_nan = mask_if(is_nan(format, b));
  const word a_wins = mask_if((float_rank(format, a) > float_rank(format, b)) == Greatest);
  const word winner =
      flushed(format, blend((a_wins | b_is_nan) & ~a_is_nan, a, b), how.flushes) & format.mask;
  const word nan = blend(mask_if(format.bits == 64), quieted(format, b), canonical_nan(format));
  return blend(blend(mask_if(how.has(keeps_nan)), a_is_nan | b_is_nan, a_is_nan & b_is_nan), nan, winner);
}

template <bool Greatest>
word extreme_magnitude(settings how, word a, word b) {
  const word size = extreme<Greatest>(how, magnitude(how.to(), a), magnitude(how.to(), b));
  return is_nan(how.to(), size) ? size : copy_sign(how, a ^ b, size);
}

template <bool Greatest>
meaning decode_extreme(spelling& text) {
  text.how.flushes = text.take("ftz");
  text.take_flag("NaN", keeps_nan);
  if (text.take("xorsign"))
    return text.take("abs") ? meaning{packed<extreme_magnitude<Greatest>>} : meaning{};
  return {vectorised_unless_packed<extreme<Greatest>>(text.how.to())};
}

constexpr auto opcodes = std::to_array<opcode>({
    {"add", domain::floats, decode_binary<sum>},
    {"sub", domain::floats, decode_binary<difference>},
    {"mul", domain::floats, decode_binary<product>},
    {"fma", domain::floats, decode_exact<fused, fused_for_narrowing, word, word>},
    {"mad", domain::floats, decode_exact<fused, fused_for_narrowing, word, word>},
    {"div", domain::floats, decode_divide},
    {"rcp", domain::floats, decode_exact<reciprocal, reciprocal>},
    {"rcp", domain::floats, decode_inverse<reciprocal>},
    {"sqrt", domain::floats, decode_exact<square_root, square_root>},
    {"sqrt", domain::floats, decode_approximate<square_root>},
    {"rsqrt", domain::floats, decode_inverse<inverse_root>},
    {"sin", domain::floats, decode_approximate<sine>},
    {"cos", domain::floats, decode_approximate<cosine>},
    {"lg2", domain::floats, decode_approximate<logarithm>},
    {"ex2", domain::floats, decode_approximate<power_of_two>},
    {"tanh", domain::floats, decode_approximate<hyperbolic_tangent>},
    {"neg", domain::floats, decode_change_sign<true>},
    {"abs", domain::floats, decode_change_sign<false>},
    {"copysign", domain::floats, common<copy_sign>},
    {"min", domain::floats, decode_extreme<false>},
    {"max", domain::floats, decode_extreme<true>},
});

}  // namespace

std::span<const opcode> float_opcodes() { return opcodes; }

}  // namespace muster::check::operations
