#pragma once

// Cuts a long list down before a GPU ranks a few of its keys. A sample gives a pivot that somewhat more than
// the wanted number should reach, and those that do are copied. If they prove too few or too many, the
// ranking passes over the shortlist, so a sample can cost time but never change a result.

#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "core/ranking.hpp"
#include "muster/append.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {

inline constexpr int sampling_threads = 128;
inline constexpr int most_samples_per_thread = 8;
inline constexpr int filtering_threads = 256;
inline constexpr int filtered_keys_per_thread = 4;

// Each thread keeps the best of its samples, and the pivot is the one of those at `pivot_place`.
struct sampling_plan {
  int samples_per_thread;
  std::uint32_t pivot_place;

  __device__ static sampling_plan of(std::int64_t keys, std::int64_t wanted) {
    // A hit is a sample that is among the wanted keys. More than this would narrow the list little.
    constexpr float ample_hits = 24;
    // Their number is Poisson, and the pivot must lie past them all, so it goes this far beyond the mean.
    constexpr float margin_deviations = 2.5F;
    constexpr float margin_hits = 2;
    const float hits_per_round = sampling_threads * static_cast<float>(wanted) / static_cast<float>(keys);
    const float rounds = fminf(fmaxf(floorf(ample_hits / hits_per_round), 1), most_samples_per_thread);
    const float hits = rounds * hits_per_round;
    const float with_margin = hits + margin_deviations * sqrtf(hits) + margin_hits;
    // Hits that fall to one thread count once among the bests.
    const float threads_hit = with_margin / (1 + with_margin / (2 * sampling_threads));
    return {static_cast<int>(rounds), static_cast<std::uint32_t>(threads_hit)};
  }
};

// A block takes a frame.
template <class Key, class Entry>
__global__ void __launch_bounds__(sampling_threads)
    choose_pivot(ranking<Key> order, list_view<const Entry> keys) {
  __shared__ Key bests[sampling_threads];
  let_next_kernel_start();
  wait_for_previous_kernel();
  const list_view<const Entry> entries = keys.frame(static_cast<int>(blockIdx.x));
  const std::int64_t stored = entries.stored();
  if (threadIdx.x == 0) order.shortlist.states()[blockIdx.x] = {};
  if (!is_worth_a_shortlist(stored, order.depth)) return;

  const sampling_plan plan = sampling_plan::of(stored, order.depth);
  Key samples[most_samples_per_thread];
#pragma unroll
  for (int turn = 0; turn < most_samples_per_thread; ++turn) {
    // Steps of the golden ratio spread evenly, and keep in time with no period of the list.
    const std::uint64_t step = smaller(turn, plan.samples_per_thread - 1) * sampling_threads + threadIdx.x;
    samples[turn] = key_of<Key>(entries[__umul64hi(step * golden_step, stored)]);
  }
  Key best = samples[0];
#pragma unroll
  for (const Key& sample : samples) best = sample.precedes(best) ? sample : best;
  bests[threadIdx.x] = best;
  __syncthreads();  // the bests are stored before they are compared

  std::uint32_t place = 0;
#pragma unroll 16
  for (unsigned other = 0; other < sampling_threads; ++other)
    place += goes_ahead(bests[other], other < threadIdx.x, best);
  if (place == plan.pivot_place) order.pivots[blockIdx.x] = best;
}

template <class Key, class Entry>
__global__ void __launch_bounds__(filtering_threads)
    fill_shortlist(ranking<Key> order, list_view<const Entry> keys, int blocks_per_frame) {
  constexpr std::int64_t keys_per_block = std::int64_t{filtering_threads} * filtered_keys_per_thread;
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const list_view<const Entry> entries = keys.frame(frame);
  const std::int64_t stored = entries.stored();
  if (!is_worth_a_shortlist(stored, order.depth)) return;

  const Key pivot = order.pivots[frame];
  for (std::int64_t first = block * keys_per_block; first < stored;
       first += blocks_per_frame * keys_per_block) {
    Key candidates[filtered_keys_per_thread];
    bool reaches[filtered_keys_per_thread];
#pragma unroll
    for (int turn = 0; turn < filtered_keys_per_thread; ++turn) {
      const std::int64_t index = first + turn * filtering_threads + threadIdx.x;
      candidates[turn] = key_of<Key>(entries[smaller(index, stored - 1)]);
      reaches[turn] = index < stored && !pivot.precedes(candidates[turn]);
    }
    block_append(order.shortlist.frame(frame), reaches, candidates);
  }
}

// Leaves each frame's shortlist with every key that reaches its pivot, or empty.
template <class Key, class Entry>
void make_shortlists(const call& call, const ranking<Key>& order, const list_view<const Entry>& keys) {
  constexpr int blocks_per_multiprocessor = 2;
  launch(call, choose_pivot<Key, Entry>,
         {.blocks = keys.batch(), .threads = sampling_threads, .starts_early = true}, order, keys);
  const int blocks =
      looping_blocks_per_frame(call, divide_up(keys.capacity(), filtering_threads * filtered_keys_per_thread),
                               keys.batch(), blocks_per_multiprocessor);
  launch(call, fill_shortlist<Key, Entry>,
         {.blocks = std::int64_t{blocks} * keys.batch(), .threads = filtering_threads, .starts_early = true},
         order, keys, blocks);
}

}  // namespace muster::detail
