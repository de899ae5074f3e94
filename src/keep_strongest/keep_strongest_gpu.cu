// The best k by a merge sort that drops what can no longer make it. Blocks sort short runs; then each round
// merges runs eight at a time and keeps the first k of each result. The launches depend only on the capacity.

#include <cstdint>
#include <cub/block/block_merge_sort.cuh>
#include <utility>

#include "keep_strongest/keep_strongest_paths.hpp"
#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {
namespace {

constexpr int threads = 256;
constexpr int items_per_thread = 4;
constexpr int first_span = threads * items_per_thread;
constexpr int runs_per_merge = 8;
constexpr int blocks_per_multiprocessor = 8;

// Sorted runs, each holding the best of `span` consecutive items of the input.
struct sorted_runs {
  keypoint* items;
  std::int64_t frame_stride;
  std::int64_t span;
  std::int64_t run_stride;  // the most that a run holds

  [[nodiscard]] __device__ keypoint* run(int frame, std::int64_t index) const {
    return items + frame * frame_stride + index * run_stride;
  }

  // `stored` is the length of the frame's input.
  [[nodiscard]] __device__ std::int64_t length(std::int64_t index, std::int64_t stored) const {
    return larger<std::int64_t>(smaller(stored - index * span, run_stride), 0);
  }
};

__global__ void __launch_bounds__(threads) sort_runs(strongest_job job, sorted_runs runs, int blocks_per_frame) {
  using block_sort = cub::BlockMergeSort<keypoint, threads, items_per_thread>;
  __shared__ block_sort::TempStorage storage;
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const list_view<const keypoint> input = job.input.frame(place.frame);
  const std::int64_t stored = input.stored();
  if (place.part == 0 && threadIdx.x == 0) job.output.states()[place.frame] = job.state_of(place.frame);

  for (std::int64_t run = place.part; run * first_span < stored; run += blocks_per_frame) {
    const auto own_first = static_cast<int>(threadIdx.x) * items_per_thread;
    keypoint items[items_per_thread];
#pragma unroll
    for (int index = 0; index < items_per_thread; ++index) {
      const std::int64_t source = run * first_span + own_first + index;
      items[index] = source < stored ? input[source] : stronger_keypoint::weakest();
    }
    block_sort{storage}.Sort(items, stronger_keypoint{});
#pragma unroll
    for (int index = 0; index < items_per_thread; ++index) {
      if (own_first + index < runs.length(run, stored)) runs.run(place.frame, run)[own_first + index] = items[index];
    }
    __syncthreads();  // the sort's storage is read before the next run reuses it
  }
}

// How many of a sorted run's items go before `item`.
__device__ std::int64_t count_ahead(const keypoint* run, std::int64_t length, const keypoint& item, bool equals_go_first) {
  const stronger_keypoint stronger;
  std::int64_t first = 0;
  while (length > 0) {
    const std::int64_t half = length / 2;
    const keypoint other = run[first + half];
    if (equals_go_first ? !stronger(item, other) : stronger(other, item)) {
      first += half + 1;
      length -= half + 1;
    } else {
      length = half;
    }
  }
  return first;
}

// An item's place in the merged run is the number of items ahead of it in all eight. Eight lanes share an item,
// and each searches one run.
__global__ void __launch_bounds__(threads) merge_runs(list_view<const keypoint> input, sorted_runs from, sorted_runs to, int blocks_per_frame) {
  constexpr int items_per_block = threads / runs_per_merge;
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const std::int64_t stored = input.frame(place.frame).stored();
  const std::int64_t slots = stored / from.span * from.run_stride + smaller(stored % from.span, from.run_stride);
  for (std::int64_t first = place.part * items_per_block; first < slots; first += blocks_per_frame * items_per_block) {
    const std::int64_t slot = smaller<std::int64_t>(first + threadIdx.x / runs_per_merge, slots - 1);
    const std::int64_t run = slot / from.run_stride;
    const keypoint item = from.run(place.frame, 0)[slot];
    const std::int64_t merged = run / runs_per_merge;
    const std::int64_t other = merged * runs_per_merge + threadIdx.x % runs_per_merge;
    std::int64_t rank = other == run ? slot - run * from.run_stride
                                     : count_ahead(from.run(place.frame, other), from.length(other, stored), item, other < run);
#pragma unroll
    for (int distance = 1; distance < runs_per_merge; distance *= 2) rank += __shfl_xor_sync(all_lanes, rank, distance);
    if (other == run && first + threadIdx.x / runs_per_merge < slots && rank < to.run_stride) {
      to.run(place.frame, merged)[rank] = item;
    }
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
  // Rounds alternate between two buffers, and the last writes the output. No round keeps more than the first.
  const std::int64_t buffer_items = capacity > first_span ? slots_for(first_span) * batch : 0;
  auto* next = call.scratch<keypoint>(2 * buffer_items);
  keypoint* spare = next + buffer_items;
  const auto runs_of = [&](std::int64_t span) {
    if (span >= capacity) return sorted_runs{job.output.data(), job.output.capacity(), span, job.room()};
    std::swap(next, spare);
    return sorted_runs{next, slots_for(span), span, smaller(span, job.room())};
  };

  sorted_runs runs = runs_of(first_span);
  int blocks = looping_blocks_per_frame(call, divide_up(capacity, first_span), batch, blocks_per_multiprocessor);
  launch(call, sort_runs, {std::int64_t{blocks} * batch, threads}, job, runs, blocks);
  while (runs.span < capacity && job.room() > 0) {
    const sorted_runs merged = runs_of(runs.span * runs_per_merge);
    blocks = looping_blocks_per_frame(call, divide_up(runs.frame_stride * runs_per_merge, threads), batch, blocks_per_multiprocessor);
    launch(call, merge_runs, {std::int64_t{blocks} * batch, threads}, job.input, runs, merged, blocks);
    runs = merged;
  }
}

}  // namespace muster::detail
