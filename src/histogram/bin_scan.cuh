#pragma once

// One block's running sums over a row of bins. A Sum is trivial and made of whole words. Its + is commutative
// and associative, and Sum{} changes nothing.

#include <cstdint>
#include <cstring>

#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int most_scan_threads = 1024;
inline constexpr int bins_per_lane = 4;
inline constexpr int bins_per_step = bins_per_lane * warp_size;

// A block for each row. The kernel calls wait_for_previous_kernel.
inline launch_shape scan_shape(std::int64_t rows, int bins) {
  return {.blocks = rows,
          .threads = smaller(divide_up(bins, bins_per_step) * warp_size, most_scan_threads),
          .starts_early = true};
}

template <class Sum>
__device__ Sum from_lane(Sum value, int lane) {
  std::uint32_t words[sizeof(Sum) / sizeof(std::uint32_t)];
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (std::uint32_t& word : words) word = __shfl_sync(all_lanes, word, lane);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class Sum>
struct partial_sums {
  Sum before;
  Sum total;
};

// `before` is over the lanes before this one.
template <class Sum>
__device__ partial_sums<Sum> sum_over_warp(Sum value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const Sum earlier = from_lane(value, lane_index() - distance);
    if (lane_index() >= distance) value = value + earlier;
  }
  const Sum before = from_lane(value, lane_index() - 1);
  return {lane_index() == 0 ? Sum{} : before, from_lane(value, warp_size - 1)};
}

// Shared memory for one sum_over_block.
template <class Sum>
using warp_sums = Sum[most_scan_threads / warp_size];

// `before` is over the warps before this one. The whole block calls this.
template <class Sum>
__device__ partial_sums<Sum> sum_over_block(Sum value, warp_sums<Sum>& sums) {
  const Sum own_warp = sum_over_warp(value).total;
  if (lane_index() == 0) sums[warp_index()] = own_warp;
  __syncthreads();  // every warp's sum is in before any is read
  const bool has_warp = lane_index() < static_cast<int>(blockDim.x) / warp_size;
  const partial_sums<Sum> warps = sum_over_warp(has_warp ? sums[lane_index()] : Sum{});
  return {from_lane(warps.before, warp_index()), warps.total};
}

// Each warp has a stretch of the bins, which it reads twice: for its sum, and then for each bin's.
// term(bin) gives a bin's Sum. The whole block takes part.
template <class Sum, class Term>
class bin_scan {
 public:
  __device__ bin_scan(int bins, warp_sums<Sum>& sums, const Term& term) : term_(term) {
    const int stretch = divide_up(bins, static_cast<int>(blockDim.x) * bins_per_lane) * bins_per_step;
    first_ = warp_index() * stretch;
    end_ = smaller(first_ + stretch, bins);
    Sum own{};
#pragma unroll 8
    for (int bin = first_ + lane_index(); bin < end_; bin += warp_size) own = own + term(bin);
    sums_ = sum_over_block(own, sums);
  }

  [[nodiscard]] __device__ Sum total() const { return sums_.total; }

  // Calls visit(bin, the sum before it, the sum through it) once for each bin.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    Sum carried = sums_.before;
    for (int step = first_; step < end_; step += bins_per_step) {
      const int first = step + lane_index() * bins_per_lane;
      Sum terms[bins_per_lane];
      Sum own{};
#pragma unroll
      for (int index = 0; index < bins_per_lane; ++index) {
        terms[index] = first + index < end_ ? term_(first + index) : Sum{};
        own = own + terms[index];
      }
      const partial_sums<Sum> lanes = sum_over_warp(own);
      Sum before = carried + lanes.before;
#pragma unroll
      for (int index = 0; index < bins_per_lane; ++index) {
        const Sum through = before + terms[index];
        if (first + index < end_) visit(first + index, before, through);
        before = through;
      }
      carried = carried + lanes.total;
    }
  }

 private:
  Term term_;
  int first_;
  int end_;
  partial_sums<Sum> sums_;
};

}  // namespace muster::detail
