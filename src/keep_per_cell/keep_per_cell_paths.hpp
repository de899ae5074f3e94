#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/keypoint_key.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// Orders keypoints by cell, and within a cell as keep_strongest does. It repeats keypoint_key's words, since
// that type's alignment would make it a third larger.
struct alignas(8) cell_key {
  std::uint32_t row;
  std::uint32_t column;
  std::uint32_t weakness;
  std::uint32_t y;
  std::uint32_t x;
  std::uint32_t zero;

  [[nodiscard]] MUSTER_HOST_DEVICE keypoint item() const { return keypoint_key{weakness, y, x, 0}.item(); }

  [[nodiscard]] MUSTER_HOST_DEVICE bool shares_cell(const cell_key& other) const {
    return row == other.row && column == other.column;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const cell_key& other, bool or_equal = false) const {
    return words_precede({row, column, weakness, y, x},
                         {other.row, other.column, other.weakness, other.y, other.x}, or_equal);
  }
};

static_assert(std::has_unique_object_representations_v<cell_key>);

// Numbers rows and columns of cells from the first that a coordinate can be in.
class cell_grid {
 public:
  explicit cell_grid(int cell_size)
      : cell_size_(static_cast<std::uint32_t>(cell_size)),
        pixel_zero_(divide_up(std::uint32_t{max_side}, cell_size_) * cell_size_) {}

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t cell_of(float coordinate) const {
    constexpr auto furthest = static_cast<float>(max_side);
    if (std::isnan(coordinate)) return UINT32_MAX;
    const float clamped = smaller(larger(coordinate, -furthest), furthest);
    // Unlike adding a half, none of this rounds.
    const int whole = static_cast<int>(clamped);
    const float rest = clamped - static_cast<float>(whole);
    const int pixel = whole + (rest >= 0.5F ? 1 : 0) - (rest < -0.5F ? 1 : 0);
    return (pixel_zero_ + static_cast<std::uint32_t>(pixel)) / cell_size_;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE cell_key key_of(const keypoint& item) const {
    const auto key = keypoint_key::of(item);
    return {cell_of(item.y), cell_of(item.x), key.weakness, key.y, key.x, 0};
  }

 private:
  std::uint32_t cell_size_;
  std::uint32_t pixel_zero_;
};

// One checked call, with at least one frame.
struct cell_job {
  list_view<const keypoint> input;
  list_view<keypoint> kept;
  cell_grid grid;
  std::int64_t count;
};

void keep_per_cell_on_cpu(call& call, const cell_job& job);
void keep_per_cell_on_gpu(call& call, const cell_job& job);

}  // namespace muster::detail
