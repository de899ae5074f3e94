#pragma once

// The values that every spelling is run on.

#include <cstdint>
#include <string_view>
#include <vector>

// Calls INPUT(type, bits of its registers) for each type that has inputs. A `count` is a shift or a place,
// and an `angle` is an f32 of at most one turn, unless it isn't finite.
// clang-format off
#define FOR_EACH_INPUT(INPUT) \
  INPUT(u8, 16) INPUT(s8, 16) INPUT(b16, 16) INPUT(u16, 16) INPUT(s16, 16) \
  INPUT(b32, 32) INPUT(u32, 32) INPUT(s32, 32) INPUT(u16x2, 32) INPUT(s16x2, 32) INPUT(count, 32) \
  INPUT(b64, 64) INPUT(u64, 64) INPUT(s64, 64) \
  INPUT(f16, 16) INPUT(bf16, 16) INPUT(f16x2, 32) INPUT(bf16x2, 32) INPUT(f32, 32) INPUT(angle, 32) INPUT(f64, 64)
// clang-format on

namespace instructions {

using word = std::uint64_t;

inline constexpr int cases_per_batch = 4096;
inline constexpr int operands_per_case = 3;

struct float_format {
  int exponent_bits;
  int fraction_bits;

  [[nodiscard]] int bits() const { return 1 + exponent_bits + fraction_bits; }
  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] double value_of(word pattern) const;
};

// Of one element, for a packed type.
float_format format_of(std::string_view type);

// By type, then operand, then case. Batch 0 crosses special values; all else is random, and the same on any
// host.
std::vector<word> make_inputs(int batch);

}  // namespace instructions
