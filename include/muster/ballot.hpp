#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "muster/bin_counts.hpp"

namespace muster {

namespace detail {

// Other threads add to the same word, and nobody reads it before they all finish, so it orders nothing.
MUSTER_HOST_DEVICE inline void add_to_count(std::uint64_t& count, std::uint64_t amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&count), amount);
#else
  std::atomic_ref{count}.fetch_add(amount, std::memory_order_relaxed);
#endif
}

}  // namespace detail

/// Takes one thread's votes. They go to fast private counters where they fit, and straight to the 64-bit
/// counts where they don't, so there is no limit on bins or on votes.
class ballot {
 public:
  ballot(const ballot&) = delete;
  ballot& operator=(const ballot&) = delete;
  ~ballot() = default;

  /// Adds `weight` votes to a bin. Votes for a bin that doesn't exist count as below or above. Counts are
  /// kept modulo 2⁶⁴, so a negative weight takes votes away.
  MUSTER_HOST_DEVICE void add(std::int64_t bin, std::int64_t weight = 1) {
    const auto votes = static_cast<std::uint64_t>(weight);
    if (static_cast<std::uint64_t>(bin) < static_cast<std::uint64_t>(private_bins_) && votes <= allowance_) {
      const auto amount = static_cast<std::uint32_t>(votes);
      allowance_ -= amount;
#ifdef __CUDA_ARCH__
      atomicAdd(counters_ + bin, amount);  // the block shares them; its barriers do the ordering
#else
      counters_[bin] += amount;
#endif
    } else if (bin >= 0 && bin < bins_) {
      detail::add_to_count(counts_[bin], votes);
    } else {
      (bin < 0 ? below_ : above_) += votes;
    }
  }

  /// A fraction would be lost: round it, or scale it to a whole number, first.
  template <class Bin, class Weight = int>
    requires(std::is_floating_point_v<Bin> || std::is_floating_point_v<Weight>)
  void add(Bin bin, Weight weight = 1) = delete;

 protected:
  // `sharers` threads share the counters, and each may add only its share of what 32 bits can hold.
  MUSTER_HOST_DEVICE ballot(std::uint32_t* counters, int counter_count, int sharers,
                            const bin_counts_view& counts)
      : counters_(counters),
        counts_(counts.row()),
        private_bins_(detail::smaller(counter_count, counts.bins())),
        bins_(counts.bins()),
        allowance_(UINT32_MAX / static_cast<std::uint32_t>(sharers)) {}

  // Each sharer takes every `sharers`-th counter.
  MUSTER_HOST_DEVICE void clear_share(int rank, int sharers) {
    for (int bin = rank; bin < private_bins_; bin += sharers) counters_[bin] = 0;
  }

  MUSTER_HOST_DEVICE void merge_share(int rank, int sharers) {
    for (int bin = rank; bin < private_bins_; bin += sharers) {
      if (counters_[bin] != 0) detail::add_to_count(counts_[bin], counters_[bin]);
    }
    if (below_ != 0) detail::add_to_count(counts_[bins_ + bin_counts_view::below_word], below_);
    if (above_ != 0) detail::add_to_count(counts_[bins_ + bin_counts_view::above_word], above_);
  }

 private:
  std::uint32_t* counters_;
  std::uint64_t* counts_;
  int private_bins_;
  int bins_;
  std::uint32_t allowance_;
  std::uint64_t below_ = 0;
  std::uint64_t above_ = 0;
};

}  // namespace muster
