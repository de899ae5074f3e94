#pragma once

// The examiner's team on a GPU: a block, whose warps share out the squares that a ring crosses.

#include <cstdint>

#include "hough_circles/hough_circles_paths.hpp"
#include "hough_circles/outline.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int most_team_warps = 16;

// Each warp's part of a sum.
using warp_totals = std::int64_t[most_team_warps][fit_sums::terms];

class block_team {
 public:
  __device__ block_team(const circle_stages& stages, int frame, int* counters, warp_totals& totals)
      : stages_(stages), frame_(frame), counters_(counters), totals_(totals) {}

  [[nodiscard]] __device__ int* counters() const { return counters_; }

  template <class Visit>
  __device__ static void for_each(int count, const Visit& visit) {
    for (auto index = static_cast<int>(threadIdx.x); index < count; index += static_cast<int>(blockDim.x))
      visit(index);
  }

  __device__ static void clear(int* first, int count) {
    meet();  // everyone has read the old counts
    for_each(count, [&](int index) { first[index] = 0; });
    meet();  // the zeros are in before anyone adds
  }

  // These atomics order nothing: a barrier, or the kernel's end, comes before the first read.
  __device__ static void add(int* counter, int amount) { atomicAdd(counter, amount); }
  __device__ static void raise(std::uint64_t& claim, std::uint64_t value) {
    atomicMax(reinterpret_cast<unsigned long long*>(&claim), value);
  }

  template <class Facing, class Astray>
  __device__ void for_each_point(const ring& area, const Facing& facing, const Astray& astray) const {
    const edge_squares& squares = stages_.squares;
    const square_range across = area.columns(squares);
    const square_range down = area.rows(squares);
    const int count = across.size() * down.size();
    // Each lane looks at one square, and then the warp goes through those that matter.
    for (int first = warp_index(); first < count; first += static_cast<int>(blockDim.x)) {
      const int number = first + lane_index() * warps();
      const int column = across.first + number % across.size();
      const int row = down.first + number / across.size();
      const int points = number < count && area.crosses(column, row)
                             ? squares.counts[squares.index(column, row, frame_)]
                             : 0;
      for (unsigned lanes = lanes_where(points != 0); lanes != 0; lanes &= lanes - 1) {
        const auto from_lane = [&](int value) {
          return __shfl_sync(all_lanes, value, __ffs(static_cast<int>(lanes)) - 1);
        };
        sort_square(area, from_lane(column), from_lane(row), from_lane(points), facing, astray);
      }
    }
    meet();  // every add is in before anyone reads
  }

  template <int Count>
  __device__ void sum(std::int64_t (&values)[Count]) const {
    combine(values, [](std::int64_t a, std::int64_t b) { return a + b; });
  }

  [[nodiscard]] __device__ int largest(int value) const {
    std::int64_t values[] = {value};
    combine(values, [](std::int64_t a, std::int64_t b) { return larger(a, b); });
    return static_cast<int>(values[0]);
  }

  template <class T>
  __device__ bool append(const list_view<T>& items, const T& item) const {
    bool has_room = false;
    if (threadIdx.x == 0) {
      const auto slot = static_cast<std::int64_t>(take_next(&items.states()->found));
      has_room = slot < items.capacity();
      if (has_room) items[slot] = item;
    }
    return __syncthreads_or(has_room ? 1 : 0) != 0;  // orders nothing, and only tells the others
  }

 private:
  __device__ static int warps() { return static_cast<int>(blockDim.x / warp_size); }
  __device__ static void meet() { __syncthreads(); }  // each caller says what it orders

  template <class Facing, class Astray>
  __device__ void sort_square(const ring& area, int column, int row, int count, const Facing& facing,
                              const Astray& astray) const {
    const std::int64_t first = stages_.squares.index(column, row, frame_) * square_pixels;
    const offset start = area.start_of(column, row);
    for (int index = lane_index(); index < count; index += warp_size) {
      area.sort(
          stages_.squares.points[first + index], start,
          [&](const spoke& point) { facing(point, stages_.claims[first + index]); }, astray);
    }
  }

  template <int Count, class Combine>
  __device__ void combine(std::int64_t (&values)[Count], const Combine& both) const {
#pragma unroll
    for (int term = 0; term < Count; ++term) {
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2)
        values[term] = both(values[term], __shfl_xor_sync(all_lanes, values[term], distance));
      if (lane_index() == 0) totals_[warp_index()][term] = values[term];
      values[term] = 0;
    }
    meet();  // each warp's part is in
    for (int warp = 0; warp < warps(); ++warp) {
#pragma unroll
      for (int term = 0; term < Count; ++term) values[term] = both(values[term], totals_[warp][term]);
    }
    meet();  // and read, before the next overwrites it
  }

  const circle_stages& stages_;
  int frame_;
  int* counters_;
  warp_totals& totals_;
};

}  // namespace muster::detail
