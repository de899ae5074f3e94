#include "inputs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

namespace instructions {
namespace {

constexpr int special_count = 40;
constexpr int foremost_count = 10;  // the specials that are also crossed three ways

using specials = std::array<word, special_count>;
using engine = std::mt19937_64;  // whose output the standard fixes, unlike that of its distributions

word ones(int count) { return count == 64 ? ~word{0} : (word{1} << count) - 1; }

specials special_integers(int bits) {
  const word top = word{1} << (bits - 1);
  const word half = word{1} << (bits / 2);
  const word all = ~word{0};
  // clang-format off
  return {0, 1, all, top, top - 1, 2, all - 1, top + 1, half, half - 1,
          3, 7, -word{7}, 10, top - 2, top / 2, top + top / 2, half + 1, -half, half / 2,
          0x7F, 0x80, 0xFF, 0x100, -word{0x80}, -word{0x81}, 0x7FFF, 0xFFE0, 0xFFF0, 0x7FFFFF,
          0x800000, 0xFFFFFF, 0x1000001, 0x1000003, 0x7FFF8000, 0x80017FFF, 0x807F01FF, 0x20000000000001,
          0x5555555555555555, 0xFEDCBA9876543210};
  // clang-format on
}

// clang-format off
constexpr specials special_counts{
    0, 1, 8, 16, 31, 32, 33, 63, 64, 0xFFFFFFFF, 2, 3, 4, 5, 7, 9, 12, 15, 17, 20,
    23, 24, 30, 40, 48, 62, 65, 96, 127, 128, 255, 256, 257, 264, 288, 0x10000, 0x10003, 0x7FFFFFFF, 0x80000000,
    0x80000005};
// clang-format on

specials special_floats(float_format format) {
  const word normal = word{1} << format.fraction_bits;
  const word sign = word{1} << (format.bits() - 1);
  const word infinity = sign - normal;
  const word quiet = infinity + normal / 2;
  const auto power = [&](int exponent) {
    return std::min(infinity - normal, (format.bias() + exponent) * normal);
  };
  const word one = power(0);
  // clang-format off
  return {0, sign, one, sign + one, infinity, sign + infinity, quiet + 5, sign + infinity + normal / 4 + 3, 1, infinity - 1,
          sign + 1, normal - 1, sign + normal - 1, normal, sign + normal, normal + 1, normal / 2, 2 * normal - 1,
          one - 1, one - 2, one + 1, power(-1), sign + power(-1), one + normal / 2, power(1) + normal / 4,
          sign + power(1) + normal / 4, power(-format.fraction_bits - 1), power(8) - normal / 256, power(15), power(16) - 1,
          power(31), sign + power(31), power(32), power(63), sign + power(63), power(64), sign + infinity - 1,
          infinity - normal, sign - 1, infinity + 1};
  // clang-format on
}

// Often with a long run of zeros or ones at the bottom, which is what makes ties and carries.
word random_bits(engine& random, int count) {
  const word bits = random();
  const word run = ones(static_cast<int>(random() % count));
  const std::array shapes{bits, bits, bits & ~run, bits | run};
  return shapes[random() % shapes.size()] & ones(count);
}

word random_integer(engine& random, int bits) {
  const int width = random() % 2 == 0 ? bits : 1 + static_cast<int>(random() % bits);
  const word size = random_bits(random, width);
  return random() % 2 == 0 ? size : -size;
}

// Exponents gather where things happen: around 1, among the integers, and at the ends of each format's range.
word random_float(engine& random, float_format format) {
  const int bias = format.bias();
  const std::array centres{bias,       bias,       bias,     bias + 8,  bias + 15,
                           bias + 31,  bias + 63,  bias - 8, bias - 15, bias - 23,
                           bias - 127, bias + 127, 0,        bias / 2,  2 * bias};
  const int centre = centres[random() % centres.size()];
  const int nearby = centre + static_cast<int>(random() % 9) - 4;
  const word anywhere = random() % (2 * bias + 2);
  const word exponent = nearby < 0 || nearby > 2 * bias || random() % 8 == 0 ? anywhere : nearby;
  const word sign = random() % 2;
  return (((sign << format.exponent_bits) | exponent) << format.fraction_bits) |
         random_bits(random, format.fraction_bits);
}

word within_a_turn(word pattern) {
  const auto angle = std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  if (!std::isfinite(angle)) return pattern;
  return std::bit_cast<std::uint32_t>(std::fmod(angle, 2 * std::numbers::pi_v<float>));
}

bool is_float(std::string_view type) {
  return type.starts_with('f') || type.starts_with("bf") || type == "angle";
}

// One operand of one type, or one element of it.
std::vector<word> make_elements(std::string_view type, int bits, int operand, bool crosses, engine& random) {
  const bool is_count = type == "count";
  specials special = is_count ? special_counts : special_integers(bits);
  if (is_float(type)) special = special_floats(format_of(type));

  std::vector<word> values;
  if (crosses) {
    for (int pair = 0; pair < special_count * special_count; ++pair) {
      const std::array<word, operands_per_case> places{static_cast<word>(pair),
                                                       static_cast<word>(pair / special_count), random()};
      values.push_back(special[places[operand] % special_count]);
    }
    for (int triple = 0; triple < foremost_count * foremost_count * foremost_count; ++triple) {
      const std::array places{triple, triple / foremost_count, triple / foremost_count / foremost_count};
      values.push_back(special[places[operand] % foremost_count]);
    }
  }
  while (values.size() < cases_per_batch) {
    if (is_float(type)) {
      values.push_back(random_float(random, format_of(type)));
    } else {
      values.push_back(is_count ? random() % 70 : random_integer(random, bits));
    }
  }
  for (word& value : values) value = (type == "angle" ? within_a_turn(value) : value) & ones(bits);
  return values;
}

std::vector<word> make_operand(std::string_view type, int bits, int operand, bool crosses, engine& random) {
  if (!type.ends_with("x2")) return make_elements(type, bits, operand, crosses, random);
  std::vector<word> values = make_elements(type, bits / 2, operand, crosses, random);
  const std::vector<word> upper = make_elements(type, bits / 2, operand, crosses, random);
  for (int index = 0; index < cases_per_batch; ++index)
    values[index] |= upper[cases_per_batch - 1 - index] << (bits / 2);
  return values;
}

}  // namespace

double float_format::value_of(word pattern) const {
  const auto exponent = static_cast<int>((pattern >> fraction_bits) & ones(exponent_bits));
  const word fraction = pattern & ones(fraction_bits);
  const word significand = exponent == 0 ? fraction : fraction | (word{1} << fraction_bits);
  double size = std::ldexp(static_cast<double>(significand), std::max(exponent, 1) - bias() - fraction_bits);
  if (exponent > 2 * bias()) size = fraction == 0 ? INFINITY : NAN;
  return ((pattern >> (bits() - 1)) & 1) == 0 ? size : -size;
}

float_format format_of(std::string_view type) {
  if (type.starts_with("f16")) return {5, 10};
  if (type.starts_with("bf16")) return {8, 7};
  return type == "f64" ? float_format{11, 52} : float_format{8, 23};
}

std::vector<word> make_inputs(int batch) {
  engine random(batch);
  std::vector<word> inputs;
  const auto append = [&](std::string_view type, int bits) {
    for (int operand = 0; operand < operands_per_case; ++operand) {
      const std::vector<word> values = make_operand(type, bits, operand, batch == 0, random);
      inputs.insert(inputs.end(), values.begin(), values.end());
    }
  };
#define APPEND(type, bits) append(#type, bits);
  FOR_EACH_INPUT(APPEND)
  return inputs;
}

}  // namespace instructions
