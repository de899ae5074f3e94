#pragma once

// Running sums over a row of bins. A Sum is trivial and made of whole words. Its + is commutative
// and associative, and Sum{} changes nothing.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int most_scan_threads = 1024;
inline constexpr int bins_per_lane = 4;
inline constexpr int bins_per_step = bins_per_lane * warp_size;

// How many blocks share each row: one, unless the rows are long and leave multiprocessors idle.
inline int scan_parts(const call& call, std::int64_t rows, int bins) {
  const auto most = std::min<std::int64_t>(
      {call.gpu().multiprocessors / rows, bins / (most_scan_threads * bins_per_lane), warp_size});
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max<std::int64_t>(most, 1))));
}

// The kernel calls wait_for_previous_kernel.
inline launch_shape scan_shape(std::int64_t rows, int bins, int parts = 1) {
  return {.blocks = rows * parts,
          .threads = smaller(divide_up(bins, bins_per_step) * warp_size, most_scan_threads),
          .starts_early = true};
}

template <class Sum>
__device__ Sum from_lane(Sum value, int lane) {
  constexpr int word_bytes = sizeof(std::uint32_t);
  std::uint32_t words[sizeof(Sum) / word_bytes];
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

// `before` is over the warps before `warp`. The whole block calls this.
template <class Sum>
__device__ partial_sums<Sum> sum_over_block(Sum value, warp_sums<Sum>& sums, int warp = 0) {
  const Sum own_warp = sum_over_warp(value).total;
  if (lane_index() == 0) sums[warp_index()] = own_warp;
  __syncthreads();  // every warp's sum is in before any is read
  const bool has_warp = lane_index() < static_cast<int>(blockDim.x) / warp_size;
  const partial_sums<Sum> warps = sum_over_warp(has_warp ? sums[lane_index()] : Sum{});
  return {from_lane(warps.before, warp), warps.total};
}

// Shared memory for one bin_scan.
template <class Sum>
struct scan_storage {
  warp_sums<Sum> of_row;
  warp_sums<Sum> of_part;
};

// Each warp has a stretch of the bins, which it reads twice: for its sum, and then for each bin's. Blocks
// that share a row each sum all of it, which is the cheaper reading, and so need nothing from each other.
// term(bin) gives a bin's Sum. The whole block takes part.
template <class Sum, class Term>
class bin_scan {
 public:
  __device__ bin_scan(int bins, int parts, scan_storage<Sum>& storage, const Term& term) : term_(term) {
    const int stretch = take_stretch(0, bins);
    const int warps_per_part = static_cast<int>(blockDim.x) / warp_size / parts;
    const int first_warp = place_of(blockIdx.x, parts).part * warps_per_part;
    sums_ = sum_over_block(sum_of_stretch(), storage.of_row, parts == 1 ? warp_index() : first_warp);
    if (parts == 1) return;
    take_stretch(first_warp * stretch, smaller((first_warp + warps_per_part) * stretch, bins));
    sums_.before = sums_.before + sum_over_block(sum_of_stretch(), storage.of_part, warp_index()).before;
  }

  [[nodiscard]] __device__ Sum total() const { return sums_.total; }

  // Calls visit(bin, the sum before it, the sum through it) once for each bin of the block's part.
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
  // Shares some bins among the warps, and returns how many each can have.
  __device__ int take_stretch(int first, int end) {
    const int steps = divide_up(larger(end - first, 0), static_cast<int>(blockDim.x) * bins_per_lane);
    first_ = first + warp_index() * steps * bins_per_step;
    end_ = smaller(first_ + steps * bins_per_step, end);
    return steps * bins_per_step;
  }

  // This lane's share of it. A batch's loads are all in flight before the first is added.
  [[nodiscard]] __device__ Sum sum_of_stretch() const {
    constexpr int batch = 8;
    Sum own{};
    int bin = first_ + lane_index();
    for (; bin + (batch - 1) * warp_size < end_; bin += batch * warp_size) {
#pragma unroll
      for (int index = 0; index < batch; ++index) own = own + term_(bin + index * warp_size);
    }
    for (; bin < end_; bin += warp_size) own = own + term_(bin);
    return own;
  }

  Term term_;
  int first_;
  int end_;
  partial_sums<Sum> sums_;
};

}  // namespace muster::detail
