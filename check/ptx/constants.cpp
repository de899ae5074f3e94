#include "check/ptx/constants.hpp"

#include <bit>
#include <charconv>
#include <optional>

namespace muster::check::ptx {
namespace {

constexpr int deepest_expression = 64;
constexpr std::uint64_t warp_size = 32;

template <class Number, class... Base>
std::optional<Number> read_whole(std::string_view text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

constant of_double(double value) { return {form::f64, std::bit_cast<std::uint64_t>(value)}; }
constant of_truth(bool value) { return {form::integer, value ? 1U : 0U}; }

std::optional<constant> read_integer(std::string_view digits, int base) {
  const bool has_suffix = digits.ends_with('U');
  const auto bits = read_whole<std::uint64_t>(digits.substr(0, digits.size() - (has_suffix ? 1 : 0)), base);
  if (!bits) return std::nullopt;
  return constant{form::integer, *bits, has_suffix || static_cast<std::int64_t>(*bits) < 0};
}

std::optional<constant> read_float_bits(std::string_view digits, form kind) {
  const auto bits = read_whole<std::uint64_t>(digits, 16);
  if (!bits || digits.size() != (kind == form::f32 ? 8U : 16U)) return std::nullopt;
  return constant{kind, *bits};
}

std::optional<constant> read_literal(std::string_view text) {
  const bool leading_zero = text.size() > 1 && text[0] == '0';
  constexpr char lower_case = 0x20;
  switch (leading_zero ? text[1] | lower_case : 0) {
    case 'x':
      return read_integer(text.substr(2), 16);
    case 'b':
      return read_integer(text.substr(2), 2);
    case 'f':
      return read_float_bits(text.substr(2), form::f32);
    case 'd':
      return read_float_bits(text.substr(2), form::f64);
    default:
      break;
  }
  if (const auto integer = read_integer(text, leading_zero ? 8 : 10)) return integer;
  if (text.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
  const auto real = read_whole<double>(text);
  return real ? std::optional(of_double(*real)) : std::nullopt;
}

constant take_literal(lexer& tokens) {
  // `.5` looks like a modifier to the lexer.
  if (!tokens.at(token_kind::number) && !tokens.at(token_kind::dotted)) tokens.fail_expecting("a number");
  const std::string_view text = tokens.take();
  const auto value = read_literal(text);
  if (!value) tokens.fail_at(text, "malformed number");
  return *value;
}

// Of a binary operator, or 0 for any other token.
int precedence(const token& next) {
  if (next.kind != token_kind::punctuation) return 0;
  const std::string_view mark = next.text;
  if (mark == "," || mark == ";") return 0;  // nearly always
  if (mark == "*" || mark == "/" || mark == "%") return 10;
  if (mark == "+" || mark == "-") return 9;
  if (mark == "<<" || mark == ">>") return 8;
  if (mark == "<" || mark == ">" || mark == "<=" || mark == ">=") return 7;
  if (mark == "==" || mark == "!=") return 6;
  if (mark == "&") return 5;
  if (mark == "^") return 4;
  if (mark == "|") return 3;
  if (mark == "&&") return 2;
  return mark == "||" ? 1 : 0;
}

template <class Number>
std::optional<constant> compare(std::string_view mark, Number a, Number b) {
  if (mark == "<") return of_truth(a < b);
  if (mark == ">") return of_truth(a > b);
  if (mark == "<=") return of_truth(a <= b);
  if (mark == ">=") return of_truth(a >= b);
  if (mark == "==") return of_truth(a == b);
  if (mark == "!=") return of_truth(a != b);
  return std::nullopt;
}

std::optional<constant> combine_floats(std::string_view mark, double a, double b) {
  if (mark == "+") return of_double(a + b);
  if (mark == "-") return of_double(a - b);
  if (mark == "*") return of_double(a * b);
  if (mark == "/") return of_double(a / b);
  return compare(mark, a, b);
}

std::optional<constant> divide(std::string_view mark, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
  if (b == 0) return std::nullopt;
  // Unlike C's, PTX's remainder takes both sides as unsigned.
  if (mark == "%") return constant{form::integer, a % b, true};
  if (is_unsigned) return constant{form::integer, a / b, true};
  const auto divisor = static_cast<std::int64_t>(b);
  if (divisor == -1) return constant{form::integer, 0 - a};  // the lowest value would trap
  return constant{form::integer, static_cast<std::uint64_t>(static_cast<std::int64_t>(a) / divisor)};
}

constant shift(std::string_view mark, constant value, std::uint64_t distance) {
  distance %= 64;
  if (mark == "<<")
    value.bits <<= distance;
  else
    value.bits =
        value.is_unsigned ? value.bits >> distance : static_cast<std::int64_t>(value.bits) >> distance;
  return value;
}

std::optional<constant> combine(std::string_view mark, const constant& left, const constant& right) {
  if (left.kind != form::integer || right.kind != form::integer)
    return combine_floats(mark, as_double(left), as_double(right));
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  if (mark == "+") return constant{form::integer, a + b, is_unsigned};
  if (mark == "-") return constant{form::integer, a - b, is_unsigned};
  if (mark == "*") return constant{form::integer, a * b, is_unsigned};
  if (mark == "&") return constant{form::integer, a & b, is_unsigned};
  if (mark == "^") return constant{form::integer, a ^ b, is_unsigned};
  if (mark == "|") return constant{form::integer, a | b, is_unsigned};
  if (mark == "&&") return of_truth(a != 0 && b != 0);
  if (mark == "||") return of_truth(a != 0 || b != 0);
  if (mark == "/" || mark == "%") return divide(mark, a, b, is_unsigned);
  if (mark == "<<" || mark == ">>") return shift(mark, left, b);
  if (is_unsigned) return compare(mark, a, b);
  return compare(mark, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
}

constant negate(constant value) {
  if (value.kind == form::integer)
    value.bits = 0 - value.bits;
  else
    value.bits ^= std::uint64_t{1} << (value.kind == form::f32 ? 31 : 63);
  return value;
}

std::uint64_t integer_bits(const lexer& tokens, const constant& value) {
  if (value.kind != form::integer) tokens.fail("expected an integer, found a floating-point number");
  return value.bits;
}

// NOLINTBEGIN(misc-no-recursion): deepest_expression bounds it.
constant parse_conditional(lexer& tokens, int depth);

constant parse_unary(lexer& tokens, int depth) {
  if (depth > deepest_expression) tokens.fail("an expression is nested too deeply");
  if (tokens.at(token_kind::number)) return take_literal(tokens);
  const auto inner = [&] { return parse_unary(tokens, depth + 1); };
  if (tokens.accept("WARP_SZ")) return {form::integer, warp_size};
  if (tokens.accept("-")) return negate(inner());
  if (tokens.accept("+")) return inner();
  if (tokens.accept("!")) return of_truth(integer_bits(tokens, inner()) == 0);
  if (tokens.accept("~")) return {form::integer, ~integer_bits(tokens, inner()), true};
  if (!tokens.accept("(")) return take_literal(tokens);
  if (tokens.at(".s64") || tokens.at(".u64")) {
    const bool is_unsigned = tokens.take() == ".u64";
    tokens.expect(")");
    return {form::integer, integer_bits(tokens, inner()), is_unsigned};
  }
  const constant value = parse_conditional(tokens, depth + 1);
  tokens.expect(")");
  return value;
}

// Takes the operators that bind more tightly than `floor`.
constant parse_binary(lexer& tokens, int floor, int depth) {
  constant left = parse_unary(tokens, depth);
  for (int level = precedence(tokens.peek()); level > floor; level = precedence(tokens.peek())) {
    const std::string_view mark = tokens.take();
    const auto result = combine(mark, left, parse_binary(tokens, level, depth + 1));
    if (!result) tokens.fail_at(mark, "impossible operands for");
    left = *result;
  }
  return left;
}

constant parse_conditional(lexer& tokens, int depth) {
  const constant condition = parse_binary(tokens, 0, depth);
  if (!tokens.accept("?")) return condition;
  const constant if_true = parse_conditional(tokens, depth + 1);
  tokens.expect(":");
  const constant if_false = parse_conditional(tokens, depth + 1);
  return integer_bits(tokens, condition) != 0 ? if_true : if_false;
}
// NOLINTEND(misc-no-recursion)

}  // namespace

double as_double(const constant& value) {
  if (value.kind == form::f64) return std::bit_cast<double>(value.bits);
  if (value.kind == form::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(value.bits));
  return value.is_unsigned ? static_cast<double>(value.bits)
                           : static_cast<double>(static_cast<std::int64_t>(value.bits));
}

constant parse_constant(lexer& tokens) { return parse_conditional(tokens, 0); }

std::uint64_t parse_integer(lexer& tokens) { return integer_bits(tokens, parse_constant(tokens)); }

std::uint32_t parse_count(lexer& tokens, std::uint32_t most) {
  const std::string_view text = tokens.peek().text;
  const std::uint64_t count = integer_bits(tokens, take_literal(tokens));
  if (count > most) tokens.fail_at(text, "number out of range:");
  return static_cast<std::uint32_t>(count);
}

std::uint64_t parse_offset(lexer& tokens) {
  return tokens.accept("+") || tokens.at("-") ? parse_integer(tokens) : 0;
}

}  // namespace muster::check::ptx
