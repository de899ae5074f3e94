#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace muster::check {

inline constexpr int warp_size = 32;

using lane_mask = std::uint32_t;
inline constexpr lane_mask all_lanes = ~lane_mask{0};

template <class T>
using per_lane = std::array<T, warp_size>;

// One register of a warp. A value lies in the low bits, and whoever reads it ignores those above its type's.
using row = per_lane<std::uint64_t>;

constexpr lane_mask lane_bit(int lane) { return lane_mask{1} << lane; }
constexpr bool has_lane(lane_mask lanes, int lane) { return (lanes & lane_bit(lane)) != 0; }
constexpr int first_lane(lane_mask lanes) { return std::countr_zero(lanes); }
constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// In ascending order. A whole warp gets a counted loop, which the compiler can vectorise.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes(lane_mask lanes, Visit visit) {
  if (lanes == all_lanes) {
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
  }
}

// The same with one copy of `visit`, for bodies that are long or seldom run.
template <class Visit>
inline void each_lane(lane_mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

}  // namespace muster::check
