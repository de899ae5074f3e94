// The best k by a merge sort that drops what can no longer make it. Blocks sort short runs; then each round
// merges runs eight at a time and keeps the first k of each result. The launches depend only on the capacity.

#include <cstdint>
#include <cub/block/block_merge_sort.cuh>
#include <utility>

#include "keep_strongest/keep_strongest_paths.hpp"
#include "muster/detail/divider.hpp"
#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {
namespace {

constexpr int sort_threads = 512;
constexpr int items_per_thread = 2;
constexpr int first_span = sort_threads * items_per_thread;
constexpr int merge_threads = 256;
constexpr int runs_per_merge = 8;
constexpr int threads_per_multiprocessor = 2048;

// Sorted runs, each holding the best of `span` consecutive items of the input. The last round's one run is
// the output, and holds keypoints; the others are scratch, and hold keys.
struct sorted_runs {
  keypoint_key* keys;
  keypoint* output;
  std::int64_t frame_stride;
  divider span;
  divider run_stride;  // the most that a run holds

  [[nodiscard]] __device__ std::int64_t start(int frame, std::int64_t run) const {
    return frame * frame_stride + run * run_stride.divisor();
  }

  // `stored` is the length of the frame's input.
  [[nodiscard]] __device__ std::int64_t length(std::int64_t run, std::int64_t stored) const {
    return larger<std::int64_t>(smaller(stored - run * span.divisor(), run_stride.divisor()), 0);
  }

  __device__ void put(int frame, std::int64_t run, std::int64_t rank, const keypoint_key& key) const {
    if (output != nullptr) {
      output[start(frame, run) + rank] = key.item();
    } else {
      keys[start(frame, run) + rank] = key;
    }
  }
};

struct key_order {
  __device__ bool operator()(const keypoint_key& a, const keypoint_key& b) const { return a.precedes(b); }
};

__global__ void __launch_bounds__(sort_threads)
    sort_runs(strongest_job job, sorted_runs runs, int blocks_per_frame) {
  using block_sort = cub::BlockMergeSort<keypoint_key, sort_threads, items_per_thread>;
  __shared__ block_sort::TempStorage storage;
  let_next_kernel_start();
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const list_view<const keypoint> input = job.input.frame(place.frame);
  const std::int64_t stored = job.room() == 0 ? 0 : input.stored();
  if (place.part == 0 && threadIdx.x == 0) job.output.states()[place.frame] = job.state_of(place.frame);

  for (std::int64_t run = place.part; run * first_span < stored; run += blocks_per_frame) {
    const auto own_first = static_cast<int>(threadIdx.x) * items_per_thread;
    keypoint_key keys[items_per_thread];
#pragma unroll
    for (int index = 0; index < items_per_thread; ++index) {
      const std::int64_t source = run * first_span + own_first + index;
      keys[index] = source < stored ? keypoint_key::of(input[source])
                                    : keypoint_key{UINT32_MAX, UINT32_MAX, UINT32_MAX};
    }
    block_sort{storage}.Sort(keys, key_order{});
#pragma unroll
    for (int index = 0; index < items_per_thread; ++index) {
      if (own_first + index < runs.length(run, stored))
        runs.put(place.frame, run, own_first + index, keys[index]);
    }
    __syncthreads();  // the sort's storage is read before the next run reuses it
  }
}

// The sum over the eight lanes that share an item.
__device__ std::int64_t sum_over_runs(std::int64_t value) {
#pragma unroll
  for (int distance = 1; distance < runs_per_merge; distance *= 2)
    value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

// A binary search for how many of a sorted run's keys go before one key: from `ahead` to `ahead + unknown`.
struct search {
  const keypoint_key* run;
  std::int64_t ahead;
  std::int64_t unknown;

  __device__ void halve(const keypoint_key& key, bool equals_go_first) {
    if (unknown == 0) return;
    const std::int64_t half = unknown / 2;
    const bool before = run[ahead + half].precedes(key, equals_go_first ? 1 : 0);
    ahead += before ? half + 1 : 0;
    unknown = before ? unknown - half - 1 : half;
  }
};

// An item's place in the merged run is the number of items ahead of it in all eight. Eight lanes share an
// item, and each searches one run. Two halvings show that most items are too far back to be kept.
__global__ void __launch_bounds__(merge_threads)
    merge_runs(list_view<const keypoint> input, sorted_runs from, sorted_runs to, int blocks_per_frame) {
  constexpr int items_per_block = merge_threads / runs_per_merge;
  let_next_kernel_start();
  wait_for_previous_kernel();
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const std::int64_t stored = input.frame(place.frame).stored();
  const std::int64_t last_run = from.span.divide(stored).quotient;
  const std::int64_t slots = from.start(0, last_run) + from.length(last_run, stored);
  for (std::int64_t first = place.part * items_per_block; first < slots;
       first += blocks_per_frame * items_per_block) {
    const std::int64_t slot = first + threadIdx.x / runs_per_merge;
    const auto [run, index] = from.run_stride.divide(smaller(slot, slots - 1));
    const keypoint_key key = from.keys[from.start(place.frame, run) + index];
    const std::int64_t other = run - run % runs_per_merge + threadIdx.x % runs_per_merge;
    search place_in{from.keys + from.start(place.frame, other), other == run ? index : 0,
                    other == run ? 0 : from.length(other, stored)};
    place_in.halve(key, other < run);
    place_in.halve(key, other < run);
    if (sum_over_runs(place_in.ahead) >= to.run_stride.divisor()) place_in.unknown = 0;
    while (place_in.unknown != 0) place_in.halve(key, other < run);
    const std::int64_t rank = sum_over_runs(place_in.ahead);
    if (other == run && slot < slots && rank < to.run_stride.divisor())
      to.put(place.frame, run / runs_per_merge, rank, key);
  }
}

}  // namespace

void keep_strongest_on_gpu(call& call, const strongest_job& job) {
  const std::int64_t capacity = job.input.capacity();
  const int batch = job.input.batch();
  const auto slots_for = [&](std::int64_t span) {
    const std::int64_t run_stride = smaller(span, job.room());
    return capacity / span * run_stride + smaller(capacity % span, run_stride);
  };
  // Rounds alternate between two buffers. No round keeps more than the first.
  const std::int64_t buffer_items = capacity > first_span ? slots_for(first_span) * batch : 0;
  auto* next = call.scratch<keypoint_key>(2 * buffer_items);
  keypoint_key* spare = next + buffer_items;
  const auto runs_of = [&](std::int64_t span) {
    const divider run_stride{smaller(span, job.room())};
    if (span >= capacity)
      return sorted_runs{nullptr, job.output.data(), job.output.capacity(), divider{span}, run_stride};
    std::swap(next, spare);
    return sorted_runs{next, nullptr, slots_for(span), divider{span}, run_stride};
  };
  const auto blocks_for = [&](std::int64_t useful_threads, int threads) {
    return looping_blocks_per_frame(call, divide_up(useful_threads, threads), batch,
                                    threads_per_multiprocessor / threads);
  };

  sorted_runs runs = runs_of(first_span);
  int blocks = blocks_for(divide_up(capacity, items_per_thread), sort_threads);
  launch(call, sort_runs, {std::int64_t{blocks} * batch, sort_threads}, job, runs, blocks);
  for (std::int64_t span = first_span; span < capacity && job.room() > 0; span *= runs_per_merge) {
    const sorted_runs merged = runs_of(span * runs_per_merge);
    blocks = blocks_for(runs.frame_stride * runs_per_merge, merge_threads);
    launch(call, merge_runs,
           {.blocks = std::int64_t{blocks} * batch, .threads = merge_threads, .starts_early = true},
           job.input, runs, merged, blocks);
    runs = merged;
  }
}

}  // namespace muster::detail
