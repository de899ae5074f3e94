#pragma once

// The CPU path's inner loops, in SIMD.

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

// Writes the indices of those of a square's `count` points that are in the ring, and returns how many. It may
// write a vector's worth more.
int select_in_ring(const edge_point* points, int count, const ring& area, float left, float top,
                   std::int32_t* indices);

inline constexpr int most_lanes = 16;

}  // namespace muster::detail
