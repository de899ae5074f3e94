#pragma once

// One warp's share of a response's candidates: a tile of 8 rows, with a bit for each of a lane's 32 pixels.

#include <cstdint>

#include "core/warp_max.cuh"
#include "corners/choice.hpp"
#include "corners/lane_columns.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {

class peak_tile {
 public:
  static constexpr int rows = 8;

  __host__ __device__ static int across(extent size) { return divide_up(size.width - 1, warp_columns); }
  __host__ __device__ static int per_frame(extent size) {
    return across(size) * divide_up(size.height - 2, rows);
  }

  // The whole warp calls this.
  __device__ peak_tile(const corner_search& search, int frame, int tile) : search_(search), frame_(frame) {
    const auto [down, right] = place_of(tile, across(search.size));
    corner_ = {lane_x(right * warp_columns), 1 + down * rows};
    load();
    peaks_ = find_peaks() & off_the_border();
    if (search.mask.data() != nullptr) apply_mask();
  }

  // No key of the tile lies outside these.
  struct key_bounds {
    corner_key strongest;
    corner_key weakest;
    int keys;
  };

  // The whole warp calls this.
  [[nodiscard]] __device__ key_bounds bounds() const {
    std::int32_t highest = 0;
    std::int32_t lowest = INT32_MAX;
    for_each_peak([&](int /*bit*/, std::int32_t strength) {
      highest = larger(highest, strength);
      lowest = smaller(lowest, strength);
    });
    const int last_row = smaller(corner_.y + rows, search_.size.height) - 1;
    highest = warp_max(highest);
    return {search_.packing.key(highest, search_.size.width - 1, last_row),
            search_.packing.key(smaller(-warp_max(-lowest), highest), 0, corner_.y),
            warp_sum(__popc(peaks_))};
  }

  // Calls visit(key) for each of the lane's candidates.
  template <class Visit>
  __device__ void for_each_key(const Visit& visit) const {
    for_each_peak([&](int bit, std::int32_t strength) { visit(key_at(bit, strength)); });
  }

  __device__ void drop_weaker_than(std::uint64_t weakness) {
    unsigned dropped = 0;
    for_each_peak([&](int bit, std::int32_t strength) {
      if (key_at(bit, strength).weakness > weakness) dropped |= 1U << bit;
    });
    peaks_ &= ~dropped;
  }

  // Counts the candidates in `state`, and stores those that fit. The whole warp calls this.
  __device__ void append(list_state& state) const {
    const int through_lane = running_sum(__popc(peaks_), lane_index());
    unsigned long long first = 0;
    // The atomic only hands out distinct places, and orders nothing else.
    if (lane_index() == warp_size - 1 && through_lane != 0)
      first = atomicAdd(reinterpret_cast<unsigned long long*>(&state.found), through_lane);
    const auto end = static_cast<std::int64_t>(__shfl_sync(all_lanes, first, warp_size - 1)) + through_lane;
    if (end > search_.keys.capacity()) return;
    corner_key* next = search_.keys.frame(frame_).data() + end;
    for_each_key([&](const corner_key& key) { *--next = key; });
  }

 private:
  // Unrolled, since the scores are in registers.
  template <class Visit>
  __device__ void for_each_peak(const Visit& visit) const {
#pragma unroll
    for (int bit = 0; bit < rows * lane_columns; ++bit) {
      if ((peaks_ >> bit & 1) != 0)
        visit(bit, strength_of(scores_[bit / lane_columns + 1][bit % lane_columns]));
    }
  }

  [[nodiscard]] __device__ corner_key key_at(int bit, std::int32_t strength) const {
    return search_.packing.key(strength, corner_.x + bit % lane_columns, corner_.y + bit / lane_columns);
  }

  __device__ void apply_mask() {
    for (unsigned bits = peaks_; bits != 0; bits &= bits - 1) {
      const int bit = __ffs(static_cast<int>(bits)) - 1;
      if (search_.mask(corner_.x + bit % lane_columns, corner_.y + bit / lane_columns, frame_) == 0)
        peaks_ ^= 1U << bit;
    }
  }

  [[nodiscard]] __device__ unsigned off_the_border() const {
    constexpr unsigned in_every_row = 0x1111'1111;
    const int columns =
        is_inner_lane() ? smaller(larger(search_.size.width - 1 - corner_.x, 0), lane_columns) : 0;
    const unsigned in_a_row = ((1U << columns) - 1) & (corner_.x == 0 ? ~1U : ~0U);
    const int rows_past = larger(corner_.y + rows - (search_.size.height - 1), 0);
    return in_a_row * in_every_row >> rows_past * lane_columns;
  }

  __device__ void load() {
    const image_view<const float>& response = search_.response;
    const int x = smaller(larger(corner_.x, 0), response.width() - lane_columns);
#pragma unroll
    for (int row = 0; row < rows + 2; ++row) {
      const float4 four = *reinterpret_cast<const float4*>(
          &response(x, smaller(corner_.y - 1 + row, response.height() - 1), frame_));
      scores_[row][0] = four.x;
      scores_[row][1] = four.y;
      scores_[row][2] = four.z;
      scores_[row][3] = four.w;
    }
  }

  [[nodiscard]] __device__ unsigned find_peaks() const {
    // The next float up, so that one comparison serves the threshold and the neighbours.
    const auto least = same_bits<float>(strength_of(search_.threshold(frame_)) + 1);
    unsigned peaks = 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      float highest[lane_columns + 2];
#pragma unroll
      for (int column = 0; column < lane_columns; ++column) {
        highest[column + 1] = fmaxf(fmaxf(scores_[row][column], scores_[row + 2][column]),
                                    fmaxf(scores_[row + 1][column], least));
      }
      borrow_neighbours<1, 1>(highest);
#pragma unroll
      for (int column = 0; column < lane_columns; ++column) {
        if (scores_[row + 1][column] >=
            fmaxf(fmaxf(highest[column], highest[column + 1]), highest[column + 2]))
          peaks |= 1U << (row * lane_columns + column);
      }
    }
    return peaks;
  }

  const corner_search& search_;
  int frame_;
  point corner_;
  float scores_[rows + 2][lane_columns];  // with the rows above and below
  unsigned peaks_;
};

}  // namespace muster::detail
