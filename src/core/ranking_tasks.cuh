#pragma once

// The rounds of the merge sort, for task_queue.cuh. Round 0 sorts short runs, and each later round merges
// them eight at a time, dropping keys that are too far back to matter.

#include <cstdint>

#include "core/task_queue.cuh"

namespace muster::detail {

inline constexpr int ranking_threads = 256;
inline constexpr int runs_per_merge = 8;

// A round reads `keys` keys. It sorts each `group` in a row, and packs the first `kept` of each together.
struct sort_round {
  std::int64_t keys;
  std::int64_t depth;
  std::int64_t group;
  std::uint32_t kept;
  std::uint32_t run_length;  // of the sorted runs that it reads; 0 in round 0
  int rounds_after;

  __device__ static sort_round first(std::int64_t keys, std::int64_t depth) {
    int rounds_after = 0;
    for (std::int64_t span = first_run_length; span < keys; span *= runs_per_merge) ++rounds_after;
    return {keys, depth, first_run_length, kept_of(first_run_length, depth), 0, rounds_after};
  }

  [[nodiscard]] __device__ sort_round next() const {
    const std::int64_t next_group = std::int64_t{kept} * runs_per_merge;
    return {keys_left(keys, group, kept), depth, next_group,
            kept_of(next_group, depth),   kept,  rounds_after - 1};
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

}  // namespace muster::detail
