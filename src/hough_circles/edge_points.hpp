#pragma once

// Canny's edge pixels as points with a direction, filed by the square of the image that holds them.

#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "muster/image.hpp"

namespace muster::detail {

inline constexpr int square_side = 32;
inline constexpr int square_pixels = square_side * square_side;

inline constexpr int steps_per_pixel = 4;
inline constexpr int square_steps = square_side * steps_per_pixel;
inline constexpr int unit_length = 127;

struct alignas(4) edge_point {
  // In steps, from one pixel before the square's first.
  std::uint8_t x;
  std::uint8_t y;

  // Toward the bright side, and unit_length long.
  std::int8_t normal_x;
  std::int8_t normal_y;
};

// Each square has room for all of its pixels, so none waits for another's count. Order within one is free.
struct edge_squares {
  edge_point* points = nullptr;
  int* counts = nullptr;
  int across = 0;
  int down = 0;
  int room = 0;  // a multiple of square_side, and less than square_pixels only in a thin image

  [[nodiscard]] MUSTER_HOST_DEVICE int per_frame() const { return across * down; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t index(int column, int row, int frame) const {
    return std::int64_t{frame} * per_frame() + row * across + column;
  }
};

// The squares from `first` to `last`, both included, along one side.
struct square_range {
  int first;
  int last;

  // Those of `count` that may hold a point from `low` to `high`, in pixels.
  MUSTER_HOST_DEVICE static square_range covering(float low, float high, int count) {
    return {larger(static_cast<int>(low) - 2, 0) / square_side,
            smaller(larger(static_cast<int>(high) + 2, 0) / square_side, count - 1)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int size() const { return larger(last - first + 1, 0); }
};

// A bit for each edge pixel in a square's row of Canny's image, which is aligned and has `columns` pixels
// left.
MUSTER_HOST_DEVICE inline std::uint32_t edge_bits(const std::uint8_t* row, int columns) {
  std::uint32_t bits = 0;
  if (columns < square_side) {
    for (int x = 0; x < columns; ++x) bits |= (row[x] & 1U) << x;
    return bits;
  }
  for (int word = 0; word < square_side / 8; ++word) {
    // Each byte is 0 or 255 and keeps its own bit, and the product adds them up in the last.
    const std::uint64_t own_bits = reinterpret_cast<const std::uint64_t*>(row)[word] & 0x8040'2010'0804'0201;
    bits |= static_cast<std::uint32_t>(own_bits * 0x0101'0101'0101'0101 >> 56) << 8 * word;
  }
  return bits;
}

MUSTER_HOST_DEVICE inline int nearest_int(float value) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(value);
#else
  constexpr float no_fraction_left = 3 << 22;  // unlike std::rint, this is no call on plain x86-64
  return static_cast<int>(value + no_fraction_left - no_fraction_left);
#endif
}

inline constexpr int window_reach = 2;
inline constexpr int window_side = 2 * window_reach + 1;

// The 5×5 window round a pixel along one axis, smoothed along the other.
struct edge_profile {
  int sums[window_side] = {};

  [[nodiscard]] MUSTER_HOST_DEVICE int gradient() const {
    return sums[4] - sums[0] + 2 * (sums[3] - sums[1]);
  }

  // How many steps from the middle the slope is steepest, by a parabola through three slopes.
  [[nodiscard]] MUSTER_HOST_DEVICE int steepest() const {
    const int sign = 1 - 2 * static_cast<int>(gradient() < 0);
    const int before = sign * (sums[2] - sums[0]);
    const int after = sign * (sums[4] - sums[2]);
    const int bend = larger(2 * sign * (sums[3] - sums[1]) - before - after, 0);
    const int lean = smaller(larger(after - before, -2 * bend), 2 * bend);
    return nearest_int(static_cast<float>(lean * steps_per_pixel) / static_cast<float>(larger(2 * bend, 1)));
  }
};

// The point of the edge pixel at (x, y) of its square, where pixel(dx, dy) reads its neighbours. Sobel's 5×5
// kernel gives the direction: the 3×3 one is up to 20° off on a jagged outline.
template <class Pixels>
MUSTER_HOST_DEVICE edge_point point_at(int x, int y, const Pixels& pixel) {
  constexpr int weights[window_side] = {1, 4, 6, 4, 1};
  edge_profile along_x;
  edge_profile along_y;
  MUSTER_UNROLL
  for (int row = 0; row < window_side; ++row) {
    MUSTER_UNROLL
    for (int column = 0; column < window_side; ++column) {
      const int value = pixel(column - window_reach, row - window_reach);
      along_x.sums[column] += weights[row] * value;
      along_y.sums[row] += weights[column] * value;
    }
  }
  const auto gradient_y = static_cast<float>(along_y.gradient());
  const auto gradient_x =
      static_cast<float>(along_x.gradient() == 0 && gradient_y == 0 ? 1 : along_x.gradient());
  const float scale = unit_length / std::sqrt(times(gradient_x, gradient_x) + times(gradient_y, gradient_y));
  // It moves along the steeper axis. Products choose that, since a branch would be a toss-up.
  const auto in_x = static_cast<int>(std::abs(gradient_x) >= std::abs(gradient_y));
  return {static_cast<std::uint8_t>((x + 1) * steps_per_pixel + in_x * along_x.steepest()),
          static_cast<std::uint8_t>((y + 1) * steps_per_pixel + (1 - in_x) * along_y.steepest()),
          static_cast<std::int8_t>(nearest_int(times(gradient_x, scale))),
          static_cast<std::int8_t>(nearest_int(times(gradient_y, scale)))};
}

}  // namespace muster::detail
