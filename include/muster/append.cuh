#pragma once

// Adds to a list from the user's own kernel. These are the only results in muster whose order, and so whose
// survivors when the list overflows, can differ between runs. The count is always exact.
//
// Both add to the list's first frame (pass list.frame(i) for another) and after what it already holds (clear
// empties it). Read the items in a later kernel.

#include <cstdint>
#include <new>
#include <type_traits>

#include "muster/detail/warp.cuh"
#include "muster/list.hpp"

namespace muster {

/// Adds one item. Any thread may call it at any time, in divergent code too, and as often as it likes.
/// Returns the item's index, which is the capacity or more if it was only counted.
template <class T>
__device__ std::int64_t append(const list_view<T>& items, const std::type_identity_t<T>& item) {
  const auto slot = static_cast<std::int64_t>(detail::take_next(&items.states()->found));
  if (slot < items.capacity()) ::new (&items[slot]) T(item);
  return slot;
}

namespace detail {

// Reserves `count` consecutive slots for each thread of the block, and returns this thread's first.
__device__ inline std::int64_t reserve_for_block(list_state* state, int count) {
  __shared__ int warp_counts[warp_size];
  __shared__ std::int64_t first_slots[warp_size];
  const int warp = thread_rank() / warp_size;
  const int lane = thread_rank() % warp_size;
  const int lanes = smaller(block_threads() - warp * warp_size, warp_size);
  const unsigned members = all_lanes >> (warp_size - lanes);

  const int through_lane = running_sum(count, lane, members);
  if (lane == lanes - 1) warp_counts[warp] = through_lane;
  __syncthreads();  // every warp's count is in, and everyone has read the slots of an earlier call
  if (warp == 0) {
    const int warps = divide_up(block_threads(), warp_size);
    const int warp_count = lane < warps ? warp_counts[lane] : 0;
    const int through_warp = running_sum(warp_count, lane, members);
    unsigned long long first = 0;
    // The atomic only hands out distinct slots, and orders nothing else.
    if (lane == lanes - 1 && through_warp != 0) {
      first = atomicAdd(reinterpret_cast<unsigned long long*>(&state->found), through_warp);
    }
    first_slots[lane] =
        static_cast<std::int64_t>(__shfl_sync(members, first, lanes - 1)) + through_warp - warp_count;
  }
  __syncthreads();  // the slots are written before anyone reads them, and the counts read before a later call
  return first_slots[warp] + through_lane - count;
}

}  // namespace detail

/// Adds each `candidates[i]` for which `keep[i]` is true, with one global atomic for the whole block. It
/// holds barriers, so every thread of the block calls it together, with the same list, even if it keeps
/// nothing. Several candidates for each thread are much faster than one.
template <class T, int Count>
__device__ void block_append(const list_view<T>& items, const bool (&keep)[Count],
                             const T (&candidates)[Count]) {
  int count = 0;
#pragma unroll
  for (int index = 0; index < Count; ++index) count += keep[index] ? 1 : 0;
  std::int64_t slot = detail::reserve_for_block(items.states(), count);
#pragma unroll
  for (int index = 0; index < Count; ++index) {
    if (keep[index] && slot < items.capacity()) ::new (&items[slot++]) T(candidates[index]);
  }
}

/// The same, for one candidate.
template <class T>
__device__ void block_append(const list_view<T>& items, bool keep, const std::type_identity_t<T>& candidate) {
  const std::int64_t slot = detail::reserve_for_block(items.states(), keep ? 1 : 0);
  if (keep && slot < items.capacity()) ::new (&items[slot]) T(candidate);
}

}  // namespace muster
