#pragma once

// PTX's types, and the modifiers that an instruction hands to its lanes. Nearly every operation is written
// once, on 64-bit words, and takes its width and format from here at run time.

#include <array>
#include <cstdint>
#include <string_view>

#include "check/machine/lanes.hpp"

namespace muster::check::operations {

using word = std::uint64_t;

enum class family : std::uint8_t { predicate, untyped, unsigned_integer, signed_integer, floating };

// One element of a type; a packed type has `count` of them.
struct number_type {
  std::string_view name;
  family kind;
  unsigned bits;
  unsigned count;
  unsigned fraction_bits;
  word mask;
  word top_bit;
  word sign_bit;  // 0 if it has no sign
  word least_normal;
  word infinity;
  word first_non_finite;  // e4m3 spends the exponent of infinity on numbers, and keeps one value for NaN

  constexpr number_type(std::string_view spelt, family group, unsigned width, unsigned elements = 1,
                        unsigned fraction = 0)
      : name(spelt),
        kind(group),
        bits(width),
        count(elements),
        fraction_bits(fraction),
        mask(low_bits(width)),
        top_bit(word{1} << (width - 1)),
        sign_bit(group >= family::signed_integer ? top_bit : 0),
        least_normal(word{1} << fraction),
        infinity(top_bit - least_normal),
        first_non_finite(spelt == "e4m3x2" ? top_bit - 1 : infinity) {}

  [[nodiscard]] constexpr bool is_float() const { return kind == family::floating; }
  [[nodiscard]] constexpr bool is_signed() const { return kind == family::signed_integer; }
  [[nodiscard]] constexpr bool is_integer() const { return is_signed() || kind == family::unsigned_integer; }

  // To 64 bits, by the type's signedness.
  [[nodiscard]] constexpr word extend(word value) const { return ((value & mask) ^ sign_bit) - sign_bit; }
  [[nodiscard]] constexpr std::int64_t number(word value) const {
    return static_cast<std::int64_t>(extend(value));
  }
  // Integers of either signedness compare as their ranks do.
  [[nodiscard]] constexpr std::int64_t rank(word value) const {
    return static_cast<std::int64_t>((value & mask) ^ sign_bit ^ (word{1} << 63));
  }
  [[nodiscard]] constexpr word lowest() const { return -sign_bit; }
  [[nodiscard]] constexpr word highest() const { return mask ^ sign_bit; }
  [[nodiscard]] constexpr word element(word value, unsigned index) const {
    return extend(value >> (index * bits));
  }
};

// In the order of number_types.
// clang-format off
enum class type : std::uint8_t {
  pred, b16, b32, b64,
  u2, u4, u8, u16, u32, u64, u16x2,
  s2, s4, s8, s16, s32, s64, s16x2,
  f16, f16x2, bf16, bf16x2, tf32, f32, f64, e4m3x2, e5m2x2,
};
// clang-format on

inline constexpr auto number_types = std::to_array<number_type>({
    {"pred", family::predicate, 1},
    {"b16", family::untyped, 16},
    {"b32", family::untyped, 32},
    {"b64", family::untyped, 64},
    {"u2", family::unsigned_integer, 2},
    {"u4", family::unsigned_integer, 4},
    {"u8", family::unsigned_integer, 8},
    {"u16", family::unsigned_integer, 16},
    {"u32", family::unsigned_integer, 32},
    {"u64", family::unsigned_integer, 64},
    {"u16x2", family::unsigned_integer, 16, 2},
    {"s2", family::signed_integer, 2},
    {"s4", family::signed_integer, 4},
    {"s8", family::signed_integer, 8},
    {"s16", family::signed_integer, 16},
    {"s32", family::signed_integer, 32},
    {"s64", family::signed_integer, 64},
    {"s16x2", family::signed_integer, 16, 2},
    {"f16", family::floating, 16, 1, 10},
    {"f16x2", family::floating, 16, 2, 10},
    {"bf16", family::floating, 16, 1, 7},
    {"bf16x2", family::floating, 16, 2, 7},
    {"tf32", family::floating, 19, 1, 10},  // lies at the top of a 32-bit register
    {"f32", family::floating, 32, 1, 23},
    {"f64", family::floating, 64, 1, 52},
    {"e4m3x2", family::floating, 8, 2, 3},
    {"e5m2x2", family::floating, 8, 2, 2},
});

constexpr const number_type& describe(type which) { return number_types[static_cast<std::size_t>(which)]; }

// In the order of the modifiers rn, rz, rm, rp and rna.
enum class rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// What arithmetic::options holds.
struct settings {
  type first_type : 5 = type::pred;
  rounding rounds : 3 = rounding::nearest_even;
  type last_type : 5 = type::pred;
  bool flushes : 1 = false;    // .ftz
  bool saturates : 1 = false;  // .sat
  bool rectifies : 1 = false;  // .relu
  std::uint16_t variant = 0;   // each operation's own

  // Of the result and of the sources, which are the same unless the instruction names two types.
  [[nodiscard]] constexpr const number_type& to() const { return describe(first_type); }
  [[nodiscard]] constexpr const number_type& from() const { return describe(last_type); }
  [[nodiscard]] constexpr bool has(unsigned flag) const { return (variant & flag) != 0; }
};

// All ones or all zeros.
constexpr word mask_if(bool condition) { return -static_cast<word>(condition); }

// Compares as signed, which is all that AVX2 can do.
constexpr word mask_if_less(word a, word b) {
  return mask_if(static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b));
}

constexpr word blend(word mask, word where_set, word where_clear) {
  return (where_set & mask) | (where_clear & ~mask);
}

}  // namespace muster::check::operations
