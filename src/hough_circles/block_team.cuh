#pragma once

// The examiner's team on a GPU: a block, whose warps share out the squares that a ring crosses.

#include <cstdint>

#include "core/sample_keys.hpp"
#include "core/warp_max.cuh"
#include "hough_circles/hough_circles_paths.hpp"
#include "hough_circles/outline.hpp"
#include "hough_circles/square_walk.cuh"

namespace muster::detail {

inline constexpr int most_team_warps = 16;

// Calls visit(index, point) with the whole warp until all `count` have had a turn, so the last indices may be
// past the end. Each point is loaded a turn ahead.
template <class Visit>
__device__ void for_each_in_square(const edge_point* points, int count, const Visit& visit) {
  const auto load = [&](int index) {
    return __ldg(reinterpret_cast<const int*>(points) + min(index, count - 1));
  };
  int next = load(lane_index());
  for (int first = 0; first < count; first += warp_size) {
    const auto point = same_bits<edge_point>(next);
    next = load(first + warp_size + lane_index());
    visit(first + lane_index(), point);
  }
}

// Few of a square's points face a given centre, so a warp queues them until it has one for each lane.
struct alignas(16) queued_point {
  offset at;
  edge_point point;
  int slot;  // among the frame's
};

// A team's shared memory has one of these for each warp, and then the counters.
struct warp_space {
  static constexpr int queue_length = 2 * warp_size;

  queued_point queue[queue_length];
  std::int64_t totals[fit_sums::terms];  // its part of a sum
};

class block_team {
 public:
  __device__ block_team(const circle_stages& stages, int frame, warp_space* spaces)
      : stages_(stages),
        frame_(frame),
        spaces_(spaces),
        counters_(reinterpret_cast<int*>(spaces + warps())) {}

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
    atomicMax(reinterpret_cast<unsigned long long*>(&claim), static_cast<unsigned long long>(value));
  }

  template <class Facing, class Astray>
  __device__ void for_each_point(const ring& area, const Facing& facing, const Astray& astray) const {
    const edge_squares& squares = stages_.squares;
    const std::int64_t frame_start = squares.index(0, 0, frame_) * squares.room;
    queued_point* const queue = spaces_[warp_index()].queue;
    unsigned queued = 0;
    unsigned served = 0;
    const auto serve = [&] {
      __syncwarp();  // the entries are in before other lanes read them
      if (served + lane_index() < queued) {
        const queued_point entry = queue[(served + lane_index()) % warp_space::queue_length];
        facing(spoke_of(entry.point, entry.at), stages_.claims[frame_start + entry.slot]);
      }
      served += warp_size;
      __syncwarp();  // and read before they are overwritten
    };
    const auto sort_square = [&](int column, int row, int count) {
      const int first = (row * squares.across + column) * squares.room;
      const offset start = area.start_of(column, row);
      for_each_in_square(squares.points + frame_start + first, count, [&](int index, edge_point point) {
        const offset at = offset_of(point, start);
        const bool is_inside = index < count && area.holds(at);
        const bool is_facing = area.is_faced_by(point, at);
        if (is_inside && !is_facing) astray(at);
        const unsigned lanes = lanes_where(is_inside && is_facing);
        if (is_inside && is_facing)
          queue[(queued + rank_among(lanes, lane_index())) % warp_space::queue_length] = {at, point,
                                                                                          first + index};
        queued += __popc(lanes);
        if (queued >= served + warp_size) serve();
      });
    };
    for_each_square(
        squares, frame_, area.columns(squares), area.rows(squares),
        [&](int column, int row) { return area.crosses(column, row); }, sort_square);
    if (queued > served) serve();
    meet();  // every add is in before anyone reads
  }

  template <int Count>
  __device__ void sum(std::int64_t (&values)[Count]) const {
#pragma unroll
    for (int term = 0; term < Count; ++term) values[term] = sum_of_warp(values[term]);
    combine(values, [](std::int64_t a, std::int64_t b) { return a + b; });
  }

  [[nodiscard]] __device__ int largest(int value) const {
    std::int64_t values[] = {warp_max(value)};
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

  // Sums of ints take one instruction on recent GPUs, so this goes in two halves. No lane's value is near
  // 2⁵¹.
  __device__ static std::int64_t sum_of_warp(std::int64_t value) {
    constexpr int low_bits = 26;
    return warp_sum(static_cast<int>(value >> low_bits)) * (std::int64_t{1} << low_bits) +
           warp_sum(static_cast<int>(value & ((1 << low_bits) - 1)));
  }

  // From each warp's values, which aren't negative if `both` takes the larger, to the team's. A lane takes a
  // term.
  template <int Count, class Combine>
  __device__ void combine(std::int64_t (&values)[Count], const Combine& both) const {
    if (lane_index() == 0) {
#pragma unroll
      for (int term = 0; term < Count; ++term) spaces_[warp_index()].totals[term] = values[term];
    }
    meet();  // each warp's part is in
    std::int64_t total = 0;
    for (int warp = 0; warp < warps(); ++warp)
      total = both(total, spaces_[warp].totals[lane_index() % Count]);
#pragma unroll
    for (int term = 0; term < Count; ++term)
      values[term] = Count == 1 ? total : __shfl_sync(all_lanes, total, term);
    meet();  // and read, before the next overwrites it
  }

  const circle_stages& stages_;
  int frame_;
  warp_space* spaces_;
  int* counters_;
};

}  // namespace muster::detail
