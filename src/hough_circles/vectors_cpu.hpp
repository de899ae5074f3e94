#pragma once

// The CPU path's inner loops, in SIMD.

#include <array>
#include <bit>
#include <cstdint>

#include "hough_circles/centre_votes.hpp"
#include "hough_circles/ring_points.hpp"
#include "muster/detail/function_ref.hpp"

namespace muster::detail {

// A worker counts the votes of one tile at a time, in a plane that has the halo round it.
inline constexpr int plane_side = 256;
inline constexpr int cpu_tile_side = plane_side - 2 * vote_halo;

// A little more than the side, so that a column's cells don't all share a few sets of the cache.
inline constexpr int plane_pitch = plane_side + 16;

// The votes, their boxes, and room for vectors that run past the end.
inline constexpr int plane_ints = plane_pitch * (plane_side + 1);
inline constexpr int voting_ints = 2 * plane_ints;

// Calls found(candidate) for each of the tile's.
void vote_in_tile(const edge_squares& squares, const radius_level& level, const cell_tile& tile,
                  int* workspace, function_ref<void(centre_candidate)> found);

// A bit for each of a square's points.
struct point_set {
  static constexpr int word_bits = 64;

  std::array<std::uint64_t, square_pixels / word_bits> words;

  // Calls visit(index) for each, in a square that has `count` points.
  template <class Visit>
  void for_each(int count, const Visit& visit) const {
    for (int first = 0; first < count; first += word_bits) {
      for (std::uint64_t bits = words[first / word_bits]; bits != 0; bits &= bits - 1)
        visit(first + std::countr_zero(bits));
    }
  }
};

// Those of a square's points that a ring holds, by whether they face its centre.
struct sorted_points {
  point_set facing;
  point_set astray;

  // The facing ones' spokes.
  std::array<float, square_pixels> length;
  std::array<float, square_pixels> x;
  std::array<float, square_pixels> y;
  std::array<std::int32_t, square_pixels> polarity;
  std::array<float, square_pixels> cross;

  [[nodiscard]] spoke spoke_at(int index) const {
    return {length[index], x[index], y[index], polarity[index], cross[index]};
  }
};

void sort_square(const edge_point* points, int count, const ring& area, offset start, sorted_points& sorted);

}  // namespace muster::detail
