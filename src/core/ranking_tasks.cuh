#pragma once

// How the blocks that share a frame share its merge sort. Round 0 sorts short runs, and each later round
// merges them eight at a time, dropping keys that are too far back to matter. A round is cut into tasks,
// which are handed out by ticket, so a task waits only for tasks that running blocks have already taken.

#include <cstdint>
#include <cuda/atomic>

#include "core/ranking.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int ranking_threads = 256;
inline constexpr int runs_per_merge = 8;

// A round reads `keys` keys. It sorts each `group` in a row, and packs the first `kept` of each together.
struct sort_round {
  std::int64_t keys;
  std::int64_t group;
  std::uint32_t kept;
  std::uint32_t run_length;  // of the sorted runs that it reads; 0 in round 0
  int rounds_after;

  __device__ static sort_round first(std::int64_t keys, std::int64_t depth) {
    int rounds_after = 0;
    for (std::int64_t span = first_run_length; span < keys; span *= runs_per_merge) ++rounds_after;
    return {keys, first_run_length, kept_of(first_run_length, depth), 0, rounds_after};
  }

  [[nodiscard]] __device__ sort_round next(std::int64_t depth) const {
    const std::int64_t next_group = std::int64_t{kept} * runs_per_merge;
    return {keys_left(keys, group, kept), next_group, kept_of(next_group, depth), kept, rounds_after - 1};
  }

  [[nodiscard]] __device__ std::uint32_t tasks() const {
    return static_cast<std::uint32_t>(run_length == 0 ? divide_up(keys, first_run_length)
                                                      : divide_up(keys, ranking_threads));
  }

 private:
  __device__ static std::uint32_t kept_of(std::int64_t group, std::int64_t depth) {
    return static_cast<std::uint32_t>(smaller(group, depth));
  }
};

// One block's view of the tasks. It lives in shared memory, and one thread changes it.
class task_queue {
 public:
  __device__ void start(task_counters* counters, std::int64_t keys, std::int64_t depth, int blocks) {
    counters_ = counters;
    depth_ = depth;
    blocks_ = static_cast<std::uint32_t>(blocks);
    round_ = sort_round::first(keys, depth);
    round_start_ = 0;
    round_end_ = round_.tasks();
  }

  // Takes the next task, if there is one, and waits until its input is there.
  __device__ void take() {
    ticket_ = atomicAdd(&counters_->taken, 1U);  // orders nothing
    while (ticket_ >= round_end_ && round_.rounds_after > 0) {
      round_ = round_.next(depth_);
      round_start_ = round_end_;
      round_end_ += round_.tasks();
    }
    // Each block takes one ticket too many, and the last of those puts the counter back.
    if (ticket_ == round_end_ + blocks_ - 1) counter{counters_->taken}.store(0, cuda::memory_order_relaxed);
    if (has_task() && round_start_ != 0) wait_for_earlier_rounds();
  }

  __device__ void finish() {
    if (round_.rounds_after == 0) {
      atomicInc(&counters_->finished, round_end_ - 1);  // orders nothing; the last task wraps it to zero
    } else {
      // The block's reads and writes of this round come before those of any block in the next.
      counter{counters_->finished}.fetch_add(1, cuda::memory_order_release);
    }
  }

  [[nodiscard]] __device__ bool has_task() const { return ticket_ < round_end_; }
  [[nodiscard]] __device__ std::int64_t task() const { return ticket_ - round_start_; }
  [[nodiscard]] __device__ sort_round round() const { return round_; }

 private:
  using counter = cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>;

  __device__ void wait_for_earlier_rounds() const {
    const counter finished{counters_->finished};
    wait_until(
        [&] { return finished.load(cuda::memory_order_acquire) >= round_start_; });  // pairs with finish
  }

  sort_round round_;
  task_counters* counters_;
  std::int64_t depth_;
  std::uint32_t blocks_;
  std::uint32_t round_start_;
  std::uint32_t round_end_;
  std::uint32_t ticket_;
};

}  // namespace muster::detail
