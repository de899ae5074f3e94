#pragma once

#include <cstdint>

#include "muster/ballot.hpp"
#include "muster/detail/warp.cuh"

namespace muster {

/// Counts in the user's own kernel, in counters private to the block that are merged once:
///
///     __shared__ std::uint32_t counters[256];
///     muster::tally votes{counters, counts};
///     if (...) votes.add(bin);
///     votes.merge();
///
/// It adds to the first row of `counts` (pass counts.frame(i).channel(j) for another) and to what that
/// already holds (clear zeroes it). Bins past the last counter still count, more slowly. The constructor and
/// merge hold barriers, so every thread of the block reaches them together; add is safe in divergent code.
class tally : public ballot {
 public:
  /// `counters` are in shared memory, and are the tally's until merge returns.
  __device__ tally(std::uint32_t* counters, int counter_count, const bin_counts_view& counts)
      : ballot(counters, counter_count, detail::block_threads(), counts) {
    clear_share(detail::thread_rank(), detail::block_threads());
    __syncthreads();  // the counters are zero before anyone adds
  }

  template <int Count>
  __device__ tally(std::uint32_t (&counters)[Count], const bin_counts_view& counts)
      : tally(counters, Count, counts) {}

  /// Call it once, after the last add.
  __device__ void merge() {
    __syncthreads();  // every vote is in before anyone merges
    merge_share(detail::thread_rank(), detail::block_threads());
    __syncthreads();  // the counters are read before the caller reuses them
  }
};

}  // namespace muster
