#pragma once

// Two kinds of arithmetic for a lane that holds one cell of a row, between the lanes that hold its
// neighbours. Either keeps the cell in `count` values, such that a value's left and right neighbours are the
// values before and after it.

#include <cuda_fp16.h>

#include <cstdint>
#include <cuda/std/bit>
#include <type_traits>

#include "canny/ridge.hpp"
#include "canny/tiles.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// A cell's pixels as they lie in memory.
template <class Pixel>
struct cell_pixels {
  static constexpr int per_word = sizeof(std::uint32_t) / sizeof(Pixel);
  static constexpr int word_count = cell_columns / per_word;
  std::uint32_t words[word_count];
};

// A pixel to a value.
template <class Pixel, gradient_norm Norm>
class integer_lanes {
 public:
  static constexpr int count = cell_columns;
  static constexpr int resident_warps = 12;  // that a multiprocessor has registers for
  using pixel = Pixel;
  using value = int;
  using magnitude = std::conditional_t<sizeof(Pixel) == 2 && Norm == gradient_norm::l2, std::int64_t, int>;

  explicit integer_lanes(const edge_rule& rule) : low_(rule.low), high_(rule.high) {}

  __device__ static value unpack(const cell_pixels<Pixel>& pixels, int index) {
    constexpr int per_word = cell_pixels<Pixel>::per_word;
    return static_cast<Pixel>(pixels.words[index / per_word] >> (index % per_word * 8 * sizeof(Pixel)));
  }

  // The values before the lane's first and after its last.
  template <class T>
  __device__ static T before(T last) {
    return __shfl_up_sync(all_lanes, last, 1);
  }
  template <class T>
  __device__ static T after(T first) {
    return __shfl_down_sync(all_lanes, first, 1);
  }

  __device__ static value plus_twice(value once, value twice) { return once + 2 * twice; }

  // All ones where a value's pixel is among the cell's `columns`, which has a bit for each.
  __device__ static int select(unsigned columns, int index) {
    return -static_cast<int>(columns >> index & 1);
  }

  __device__ static magnitude measure(value x, value y, int selected) {
    return magnitude_of<magnitude>({x, y}, Norm) & selected;
  }

  // The value's share of the cell. `finish` takes all the shares together.
  template <class Near>
  [[nodiscard]] __device__ unsigned grade(value x, value y, const Near& near, int index) const {
    const unsigned candidate = near(0, 0) > larger(rival_of({x, y}, near), low_) ? 1U << index : 0;
    return candidate | (near(0, 0) > high_ ? 1U << (cell_columns + index) : 0);
  }
  __device__ static cell finish(unsigned shares) { return static_cast<cell>(shares); }

  [[nodiscard]] __device__ bool is_above_low(magnitude length) const { return length > low_; }
  __device__ static magnitude higher(magnitude a, magnitude b) { return larger(a, b); }

 private:
  magnitude low_;
  magnitude high_;
};

// Pixels i and i + 4 to a value, for L1 at 8 bits. Halves hold every whole number up to 2,048, and no sum
// here is larger, so this is ridge.hpp's rule exactly.
// NOLINTBEGIN(performance-unnecessary-value-param): a __half2 has a copy constructor, but is one register
class half_lanes {
 public:
  static constexpr int count = cell_columns / 2;
  static constexpr int resident_warps = 20;
  using pixel = std::uint8_t;
  using value = __half2;
  using magnitude = __half2;

  explicit half_lanes(const edge_rule& rule)
      : low_(__float2half2_rn(static_cast<float>(rule.low))),
        high_(__float2half2_rn(static_cast<float>(rule.high))) {}

  // The half 1,024 + n is the byte 0x64 and then n.
  __device__ static value unpack(const cell_pixels<pixel>& pixels, int index) {
    const unsigned four = __byte_perm(pixels.words[0], pixels.words[1], index < 2 ? 0x5410 : 0x7632);
    return halves(__byte_perm(four, 0x64, index % 2 == 0 ? 0x4240 : 0x4341)) - both(1024);
  }

  __device__ static value before(value last) { return straddle(__shfl_up_sync(all_lanes, last, 1), last); }
  __device__ static value after(value first) {
    return straddle(first, __shfl_down_sync(all_lanes, first, 1));
  }

  __device__ static value plus_twice(value once, value twice) { return __hfma2(twice, both(2), once); }

  __device__ static int select(unsigned columns, int index) {
    return static_cast<int>((columns >> index & 1) * 0xFFFF + (columns >> (count + index) & 1) * 0xFFFF'0000);
  }

  __device__ static magnitude measure(value x, value y, int selected) {
    return halves(bits(__habs2(x) + __habs2(y)) & selected);
  }

  template <class Near>
  [[nodiscard]] __device__ unsigned grade(value x, value y, const Near& near, int index) const {
    const value across = __habs2(x);
    const value down = __habs2(y);
    const unsigned is_sideways = __hgt2_mask(rise_above(across, down), both(0));
    const unsigned is_upright = __hlt2_mask(rise_above(across, plus_twice(down, -across)), both(0));
    const unsigned is_rising = __hlt2_mask(x * y, both(0));
    const auto along_gradient = [&](value sideways, value upright, value rising, value falling) {
      return choose(is_sideways, sideways, choose(is_upright, upright, choose(is_rising, rising, falling)));
    };
    const value first = along_gradient(near(-1, 0), near(0, -1), near(1, -1), near(-1, -1));
    const value second = along_gradient(near(1, 0) - both(1), near(0, 1) - both(1), near(-1, 1), near(1, 1));
    const unsigned own_bits = (1U | 1U << (16 + count)) << index;
    return (__hgt2_mask(near(0, 0), higher(higher(first, second), low_)) & own_bits) |
           (__hgt2_mask(near(0, 0), high_) & own_bits << cell_columns);
  }
  __device__ static cell finish(unsigned shares) { return static_cast<cell>(shares | shares >> 16); }

  [[nodiscard]] __device__ bool is_above_low(magnitude length) const {
    return __hgt2_mask(length, low_) != 0;
  }
  __device__ static magnitude higher(magnitude a, magnitude b) { return __hmax2(a, b); }

 private:
  __device__ static value both(float number) { return __float2half2_rn(number); }
  __device__ static unsigned bits(value pair) {
    return cuda::std::bit_cast<unsigned>(static_cast<__half2_raw>(pair));
  }
  __device__ static value halves(unsigned word) { return cuda::std::bit_cast<__half2_raw>(word); }
  __device__ static value straddle(value a, value b) { return halves(__byte_perm(bits(a), bits(b), 0x5432)); }
  __device__ static value choose(unsigned mask, value a, value b) {
    return halves((bits(a) & mask) | (bits(b) & ~mask));
  }

  // Has the sign of across × tan 22.5° − height. The tangent is too long for a half, so it comes in two
  // parts. The first sum is exact whenever it is small enough for the second to change its sign.
  __device__ static value rise_above(value across, value height) {
    constexpr float unit = 1.0F / (1 << tangent_bits);
    constexpr int fine = tangent % 256;
    return __hfma2(across, both(fine * unit), __hfma2(across, both((tangent - fine) * unit), -height));
  }

  __half2_raw low_;
  __half2_raw high_;
};
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace muster::detail
