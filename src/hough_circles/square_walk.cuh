#pragma once

// How a block's warps share out a rectangle of squares.

#include "hough_circles/edge_points.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// Calls visit(column, row, count) with the whole warp, for each of its squares that has points and is
// wanted(column, row). Each lane first looks at one square, so that empty ones cost little.
template <class Wanted, class Visit>
__device__ void for_each_square(const edge_squares& squares, int frame, square_range across,
                                square_range down, const Wanted& wanted, const Visit& visit) {
  const auto threads = static_cast<int>(blockDim.x);
  const int all = across.size() * down.size();
  for (int first = warp_index(); first < all; first += threads) {
    const int number = first + lane_index() * (threads / warp_size);
    const int column = across.first + number % across.size();
    const int row = down.first + number / across.size();
    const int count =
        number < all && wanted(column, row) ? squares.counts[squares.index(column, row, frame)] : 0;
    for (unsigned lanes = lanes_where(count != 0); lanes != 0; lanes &= lanes - 1) {
      const auto shared = [&](int value) {
        return __shfl_sync(all_lanes, value, __ffs(static_cast<int>(lanes)) - 1);
      };
      visit(shared(column), shared(row), shared(count));
    }
  }
}

}  // namespace muster::detail
