#pragma once

// Cheap tests that pass every corner and few other pixels. A lane tests 4 columns of 8 rows, and answers with
// a bit for each pixel: a byte for each column, and within it a bit for each row.

#include <cstdint>

#include "fast/ring.hpp"
#include "muster/detail/chunks.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int columns_per_lane = 4;
inline constexpr int rows_per_warp = 8;
inline constexpr int tile_columns = warp_size * columns_per_lane;

// A warp's rows in shared memory, with ring_radius more above and below them. Reads stop at the tile's sides,
// so the answers for its outermost columns mean nothing.
template <class Pixel, int Pitch>
struct lane_pixels {
  const Pixel* first_row;

  // The lane's four bytes of a row, moved along by `dx`, and then shifted down by `bits`.
  [[nodiscard]] __device__ std::uint32_t four_at(int dx, int row, int bits = 0) const {
    const auto* line = reinterpret_cast<const std::uint32_t*>(first_row + row * Pitch);
    const int lane = lane_index();
    if (dx < 0) return __funnelshift_r(line[larger(lane - 1, 0)], line[lane], 32 + 8 * dx + bits);
    return dx == 0 ? line[lane] >> bits
                   : __funnelshift_r(line[lane], line[smaller(lane + 1, warp_size - 1)], 8 * dx + bits);
  }
};

// An arc of 9 holds one of every two opposite pixels, so in each such pair one must differ from the centre by
// more than the threshold. A difference passes if it, or its sum with `lift`, has its top bit set. A carry
// from the next byte, or a threshold past 127, only lets more through.
template <int Pitch>
__device__ std::uint32_t differ_across(lane_pixels<std::uint8_t, Pitch> pixels, int threshold) {
  const std::uint32_t lift = larger(127 - threshold, 0) * chunk::in_every_byte;
  std::uint32_t passed = 0;
#pragma unroll
  for (int row = 0; row < rows_per_warp; ++row) {
    std::uint32_t all_pairs = chunk::top_bits;
#pragma unroll
    for (int index = 0; index < ring_size / 2; index += 2) {
      const std::uint32_t one =
          __vabsdiffu4(pixels.four_at(ring_x(index), row + ring_y(index)), pixels.four_at(0, row));
      const std::uint32_t other =
          __vabsdiffu4(pixels.four_at(0, row), pixels.four_at(-ring_x(index), row - ring_y(index)));
      all_pairs &= (one + lift) | (other + lift) | one | other;
    }
    passed = (passed >> 1) + all_pairs;
  }
  return passed;
}

// The same, a pixel at a time, with the upright and the level pair.
template <int Pitch>
__device__ std::uint32_t differ_across(lane_pixels<std::uint16_t, Pitch> pixels, int threshold) {
  std::uint32_t passed = 0;
#pragma unroll
  for (int bit = 0; bit < columns_per_lane * rows_per_warp; ++bit) {
    const int column = lane_index() * columns_per_lane + bit / rows_per_warp;
    const std::uint16_t* centre = pixels.first_row + bit % rows_per_warp * Pitch +
                                  smaller(larger(column, ring_radius), tile_columns - 1 - ring_radius);
    const auto differs = [&](int offset) {
      return larger(abs(centre[offset] - *centre), abs(centre[-offset] - *centre));
    };
    if (smaller(differs(ring_radius), differs(ring_radius * Pitch)) > threshold) passed |= 1U << bit;
  }
  return passed;
}

// For each bit, whether it is set in 8 words in a row that start at an even index. Every arc of 9 holds such
// a run.
__device__ inline std::uint32_t any_even_run(const std::uint32_t (&ring)[ring_size]) {
  const auto four = [&](int first) {
    return ring[first % ring_size] & ring[(first + 1) % ring_size] & ring[(first + 2) % ring_size] &
           ring[(first + 3) % ring_size];
  };
  return ((four(0) | four(8)) & (four(4) | four(12))) | ((four(2) | four(10)) & (four(6) | four(14)));
}

// Nearly the whole corner test, for busy regions. Halving the pixels frees each byte's top bit, so that one
// addition compares four of them; rounding the threshold down with them only lets more through.
template <int Pitch>
__device__ std::uint32_t have_long_run(lane_pixels<std::uint8_t, Pitch> pixels, int threshold) {
  constexpr std::uint32_t top = chunk::top_bits;
  const std::uint32_t least = (threshold + 1) / 2 * chunk::in_every_byte;
  const auto halves_at = [&](int dx, int row) { return pixels.four_at(dx, row, 1) & ~top; };
  std::uint32_t passed = 0;
  // Unrolled further, the rows would share more values than there are registers.
#pragma unroll 2
  for (int row = 0; row < rows_per_warp; ++row) {
    const std::uint32_t centre = halves_at(0, row);
    const std::uint32_t to_brighter = top - __vminu4(centre + least, top);
    const std::uint32_t to_darker = __vmaxu4(centre + (top - least), ~top);
    std::uint32_t brighter[ring_size];
    std::uint32_t darker[ring_size];
#pragma unroll
    for (int index = 0; index < ring_size; ++index) {
      const std::uint32_t value = halves_at(ring_x(index), row + ring_y(index));
      brighter[index] = value + to_brighter;
      darker[index] = to_darker - value;
    }
    passed = (passed >> 1) + ((any_even_run(brighter) | any_even_run(darker)) & top);
  }
  return passed;
}

}  // namespace muster::detail
