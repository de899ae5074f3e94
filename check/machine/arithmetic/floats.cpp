// Floating-point arithmetic. The host computes f32 and f64 itself, and the 16-bit formats as doubles.

#include "check/machine/arithmetic/floats.hpp"

#include <cfenv>
#include <cmath>

#include "check/machine/arithmetic/decoding.hpp"

namespace muster::check::operations {
namespace {

// An operation has `of`, for floats and doubles. One whose inexact results may lie just below the least
// normal also has `twice`, for flushed_result.

struct sum {
  static auto of(auto a, auto b) { return a + b; }
};

struct difference {
  static auto of(auto a, auto b) { return a - b; }
};

struct product {
  static auto of(auto a, auto b) { return a * b; }
  static float twice(float a, float b) { return 2 * a * b; }
};

struct quotient {
  static auto of(auto a, auto b) { return a / b; }
  static float twice(float a, float b) { return 2 * a / b; }
};

struct reciprocal {
  static auto of(auto a) { return 1 / a; }
  static float twice(float a) { return 2 / a; }
};

struct square_root {
  static auto of(auto a) { return std::sqrt(a); }
};

struct fused {
  static auto of(auto a, auto b, auto c) { return std::fma(a, b, c); }
  static float twice(float a, float b, float c) { return std::fma(2 * a, b, 2 * c); }
};

// The product of two halves is exact. The sum is rounded to odd, so that rounding it again gives what one
// rounding would. The other operations on halves need no such care.
struct fused_halves {
  static double of(double a, double b, double c) {
    const double term = a * b;
    const double total = term + c;
    const double part_of_c = total - term;
    const word error = bits_of((term - (total - part_of_c)) + (c - part_of_c));
    const word is_inexact =
        mask_if(magnitude(double_format, error) != 0) & ~mask_if_nan(double_format, error);
    const word toward_zero = bits_of(total) + mask_if_negative(double_format, error ^ bits_of(total));
    return as<double>(blend(is_inexact, toward_zero | 1, bits_of(total)));
  }
};

// The approximations are computed more closely than the GPU does, so their last bits may differ.

// div.approx multiplies by a reciprocal, which is flushed if the divisor is huge.
struct quick_quotient {
  static float of(float a, float b) {
    const word divisor = bits_of(b);
    const word size = magnitude(single_format, divisor);
    const word is_huge = mask_if_less(bits_of(0x1p126F), size) & mask_if_less(size, single_format.infinity);
    return a / as<float>(blend(is_huge & ~single_format.top_bit, single_format.infinity, divisor));
  }
};

struct inverse_root {
  template <class Float>
  static Float of(Float a) {
    return static_cast<Float>(1 / std::sqrt(static_cast<double>(a)));
  }
};

struct sine {
  static auto of(auto a) { return std::sin(a); }
};

struct cosine {
  static auto of(auto a) { return std::cos(a); }
};

struct logarithm {
  static auto of(auto a) { return std::log2(a); }
};

struct power_of_two {
  static auto of(auto a) { return std::exp2(a); }
};

struct hyperbolic_tangent {
  static auto of(auto a) { return std::tanh(a); }
};

template <class Operation, class... Words>
word of_singles(settings /*how*/, Words... sources) {
  return bits_of(Operation::of(as<float>(sources)...));
}

template <class Operation, class... Words>
word of_singles_modified(settings how, Words... sources) {
  ((sources = flushed(single_format, sources, how.flushes)), ...);
  word bits = of_singles<Operation>(how, sources...);
  if constexpr (requires { Operation::twice(as<float>(sources)...); }) {
    bits = flushed_result(single_format, bits, bits_of(Operation::twice(as<float>(sources)...)), how.flushes);
  } else {
    bits = flushed(single_format, bits, how.flushes);
  }
  return finished(how, single_format, bits);
}

// Of several NaNs, the GPU passes on the dividend's, but otherwise the second source's, and then the third's.
template <class Operation, class... Words>
word of_doubles(settings /*how*/, Words... sources) {
  const double result = Operation::of(as<double>(sources)...);
  const std::array source{sources...};
  if constexpr (std::is_same_v<Operation, fused>) {
    return with_last_nan(result, source[0], source[2], source[1]);
  } else if constexpr (std::is_same_v<Operation, quotient>) {
    return with_last_nan(result, source[1], source[0]);
  } else {
    return with_last_nan(result, sources...);
  }
}

// The approximations for f64 that have .ftz read and write only the upper half of a register.
template <class Operation>
word of_upper_half(settings how, word a) {
  constexpr word upper_half = ~word{0} << 32;
  const word result =
      flushed(double_format, of_doubles<Operation>(how, flushed(double_format, a & upper_half)));
  return (is_nan(double_format, result) ? canonical_nan(double_format) : result) & upper_half;
}

template <class Operation, class... Words>
word of_halves(settings how, Words... sources) {
  const number_type& format = how.to();
  return finished(how, format, rounded(format, Operation::of(value_of(format, sources)...)));
}

template <class Operation, class... Words>
word of_halves_flushing(settings how, Words... sources) {
  const number_type& format = how.to();
  return finished(how, format,
                  rounded_flushing(format, Operation::of(value_of(format, flushed(format, sources))...)));
}

template <auto Compute>
void in_rounding_mode(const lane_operands& operands) {
  static constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  static const lane_function run = vectorised<Compute>().run;
  const int before = std::fegetround();
  std::fesetround(modes[static_cast<std::size_t>(std::bit_cast<settings>(operands.options).rounds)]);
  run(operands);
  std::fesetround(before);
}

template <auto Compute>
meaning with_rounding(settings how) {
  loop lanes = vectorised<Compute>();
  if (how.rounds != rounding::nearest_even) lanes.run = in_rounding_mode<Compute>;
  return {lanes};
}

// The instructions that round correctly, for f32 and f64.
template <class Operation, class... Words>
meaning decode_exact(spelling& text) {
  settings& how = text.how;
  text.take_rounding();
  if (text.is(type::f64)) return with_rounding<of_doubles<Operation, Words...>>(how);
  if (!text.is(type::f32)) return {};
  how.flushes = text.take("ftz");
  how.saturates = text.take("sat");
  if (how.flushes || how.saturates) return with_rounding<of_singles_modified<Operation, Words...>>(how);
  return with_rounding<of_singles<Operation, Words...>>(how);
}

template <class Operation, class... Words>
meaning decode_halves(spelling& text) {
  settings& how = text.how;
  text.take("rn");
  how.saturates = text.take("sat");
  how.rectifies = text.take("relu");
  if (text.take("ftz")) return {plain_elements<of_halves_flushing<Operation, Words...>>(text.how)};
  return {vectorised_elements<of_halves<Operation, Words...>>(how)};
}

// Says whether the instruction is an approximation.
bool take_approximation(spelling& text) {
  text.how.flushes = text.take("ftz");
  return text.take("approx");
}

template <class Operation>
meaning decode_algebraic(spelling& text) {
  if (!take_approximation(text)) return {};
  if (text.is(type::f32)) return {vectorised<of_singles_modified<Operation, word>>()};
  if (!text.is(type::f64)) return {};
  return {text.how.flushes ? plain<of_upper_half<Operation>> : plain<of_doubles<Operation, word>>};
}

template <class Operation>
meaning decode_transcendental(spelling& text) {
  if (!take_approximation(text) || text.is(type::f64)) return {};
  if (text.is(type::f32)) return {plain<of_singles_modified<Operation, word>>};
  return {text.how.flushes ? plain_elements<of_halves_flushing<Operation, word>>(text.how)
                           : plain_elements<of_halves<Operation, word>>(text.how)};
}

meaning decode_divide(spelling& text) {
  if (text.is(type::f32) && text.take("approx")) {
    text.how.flushes = text.take("ftz");
    return {vectorised<of_singles_modified<quick_quotient, word, word>>()};
  }
  if (text.is(type::f32)) text.take("full");
  return decode_exact<quotient, word, word>(text);
}

constexpr auto opcodes = std::to_array<opcode>({
    {"add", domain::floats, decode_exact<sum, word, word>},
    {"add", domain::halves, decode_halves<sum, word, word>},
    {"sub", domain::floats, decode_exact<difference, word, word>},
    {"sub", domain::halves, decode_halves<difference, word, word>},
    {"mul", domain::floats, decode_exact<product, word, word>},
    {"mul", domain::halves, decode_halves<product, word, word>},
    {"fma", domain::floats, decode_exact<fused, word, word, word>},
    {"fma", domain::halves, decode_halves<fused_halves, word, word, word>},
    {"mad", domain::floats, decode_exact<fused, word, word, word>},
    {"div", domain::floats, decode_divide},
    {"rcp", domain::floats, decode_exact<reciprocal, word>},
    {"rcp", domain::floats, decode_algebraic<reciprocal>},
    {"sqrt", domain::floats, decode_exact<square_root, word>},
    {"sqrt", domain::floats, decode_algebraic<square_root>},
    {"rsqrt", domain::floats, decode_algebraic<inverse_root>},
    {"sin", domain::floats, decode_transcendental<sine>},
    {"cos", domain::floats, decode_transcendental<cosine>},
    {"lg2", domain::floats, decode_transcendental<logarithm>},
    {"ex2", domain::floats, decode_transcendental<power_of_two>},
    {"tanh", domain::floats, decode_transcendental<hyperbolic_tangent>},
});

}  // namespace

std::span<const opcode> float_opcodes() { return opcodes; }

}  // namespace muster::check::operations
