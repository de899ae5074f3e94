#pragma once

// A warp laid across a strip of an image, with four columns to a lane. The first and last lanes lie outside
// the strip, so that the others have neighbours.

#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int lane_columns = 4;
inline constexpr int warp_columns = (warp_size - 2) * lane_columns;

__device__ inline int lane_x(int strip_x) { return strip_x + (lane_index() - 1) * lane_columns; }
__device__ inline bool is_inner_lane() { return lane_index() > 0 && lane_index() < warp_size - 1; }

// Fills the values before and after the lane's own from the next lanes'. The whole warp calls this.
template <int Before, int After, class T>
__device__ void borrow_neighbours(T (&row)[Before + lane_columns + After]) {
#pragma unroll
  for (int column = 0; column < Before; ++column)
    row[column] = __shfl_up_sync(all_lanes, row[column + lane_columns], 1);
#pragma unroll
  for (int column = Before; column < Before + After; ++column)
    row[column + lane_columns] = __shfl_down_sync(all_lanes, row[column], 1);
}

}  // namespace muster::detail
