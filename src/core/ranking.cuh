#pragma once

// ranking.hpp on a GPU. After any shortlist it is one kernel, whose work follows the number of keys and not
// the capacity. A key's place is always found as the number of keys ahead of it, where equal keys stay in the
// order that they came in.

#include <cstdint>

#include "core/ranking.hpp"
#include "core/ranking_tasks.cuh"
#include "core/shortlist.cuh"
#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int ranking_blocks_per_multiprocessor = 3;
inline constexpr int ranking_warps = ranking_threads / warp_size;

// Comparing every pair needs no waiting, and so beats sorting while each block has no more pairs than this.
inline constexpr std::int64_t most_pairs_per_block = 16'384;

// The place of group[index] when a group of `size` keys, in at most Runs sorted runs of `length`, is merged.
// The binary searches of the other runs go in step, so that their loads overlap. They give up once the place
// is known to be `kept` or more.
template <int Runs, class Key>
__device__ std::uint32_t place_in_merge(const Key* group, std::uint32_t size, std::uint32_t length,
                                        std::uint32_t index, const Key& key, std::uint32_t kept) {
  static_assert((Runs + 1) * most_ranked_keys <= UINT32_MAX);
  const std::uint32_t own_run = index / length;
  std::uint32_t passed[Runs - 1];  // the first of a run's keys that isn't known to go ahead
  std::uint32_t ends[Runs - 1];
  std::uint32_t place = index % length;
  std::uint32_t offset = place;
#pragma unroll
  for (std::uint32_t other = 0; other < Runs - 1; ++other) {
    passed[other] = smaller((other < own_run ? other : other + 1) * length, size);
    ends[other] = smaller(passed[other] + length, size);
    offset -= passed[other];
  }

  const std::uint32_t longest_step = 0x8000'0000U >> __clz(static_cast<int>(length));
#pragma unroll 1
  for (std::uint32_t step = longest_step; step != 0 && place < kept; step /= 2) {
    Key probes[Runs - 1];
#pragma unroll
    for (std::uint32_t other = 0; other < Runs - 1; ++other)
      probes[other] = group[smaller(passed[other] + step, ends[other]) - 1];
    place = offset;
#pragma unroll
    for (std::uint32_t other = 0; other < Runs - 1; ++other) {
      if (goes_ahead(probes[other], other < own_run, key) != 0)
        passed[other] = smaller(passed[other] + step, ends[other]);
      place += passed[other];
    }
  }
  return place;
}

// One frame's share of the kernel's arguments.
template <class Key, class Entry, class MakeItem, class Item>
struct frame_ranker {
  ranking<Key> order;
  MakeItem make_item;
  const Entry* entries;
  const Key* shortlist;  // stands in for the entries, unless it is null
  Item* items;
  int frame;

  // A warp takes a key and counts those ahead of it.
  template <class Source>
  __device__ void compare_all_pairs(const Source* source, int keys, int block, int blocks) const {
    for (int index = warp_index() * blocks + block; index < keys; index += blocks * ranking_warps) {
      const Key key = key_of<Key>(source[index]);
      std::uint32_t ahead = 0;
#pragma unroll 8
      for (int other = lane_index(); other < keys; other += warp_size)
        ahead += goes_ahead(key_of<Key>(source[other]), other < index, key);
      const int place = warp_sum(static_cast<int>(ahead));
      if (lane_index() == 0 && place < order.depth) put(0, place, key);
    }
  }

  __device__ void merge_sort(task_counters* counters, std::int64_t keys, int blocks) const {
    for_each_task(counters, sort_round::first(keys, order.depth), blocks,
                  [&](const sort_round& round, std::int64_t task) {
                    if (round.run_length == 0) {
                      sort_run(round, task);
                    } else {
                      merge_key(round, task * ranking_threads + threadIdx.x);
                    }
                    return true;
                  });
  }

  // Sorts in shared memory: 32 keys at a time by counting, and then two merges of four.
  __device__ void sort_run(const sort_round& round, std::int64_t run) const {
    constexpr std::uint32_t ways = 4;
    static_assert(warp_size * ways * ways == first_run_length);
    __shared__ Key even[first_run_length];
    __shared__ Key odd[first_run_length];
    const std::int64_t first = run * first_run_length;
    const auto size = static_cast<std::uint32_t>(smaller<std::int64_t>(round.keys - first, first_run_length));

    for (std::uint32_t index = threadIdx.x; index < size; index += ranking_threads)
      even[index] = shortlist != nullptr ? shortlist[first + index] : key_of<Key>(entries[first + index]);
    __syncwarp();  // a warp's keys are stored before its lanes compare them
    for (std::uint32_t index = threadIdx.x; index < size; index += ranking_threads) {
      const Key key = even[index];
      const std::uint32_t start = index - lane_index();
      std::uint32_t place = start;
#pragma unroll 8
      for (std::uint32_t other = start; other < smaller(start + warp_size, size); ++other)
        place += goes_ahead(even[other], other < index, key);
      odd[place] = key;
    }
    __syncthreads();  // the runs of 32 are whole before they are merged, over the keys that they came from
    for (std::uint32_t index = threadIdx.x; index < size; index += ranking_threads) {
      constexpr std::uint32_t group = warp_size * ways;
      const Key key = odd[index];
      const std::uint32_t start = index - index % group;
      even[start + place_in_merge<ways>(odd + start, size - start, warp_size, index % group, key, group)] =
          key;
    }
    __syncthreads();  // the runs of 128 are whole before they are merged
    for (std::uint32_t index = threadIdx.x; index < size; index += ranking_threads) {
      const Key key = even[index];
      const std::uint32_t place = place_in_merge<ways>(even, size, warp_size * ways, index, key, round.kept);
      if (place < round.kept) put(round.rounds_after, run * round.kept + place, key);
    }
  }

  __device__ void merge_key(const sort_round& round, std::int64_t index) const {
    if (index >= round.keys) return;
    const Key* input = buffer(round.rounds_after + 1);
    const Key key = input[index];
    const std::int64_t group = index / round.group;
    const std::int64_t start = group * round.group;
    const auto size = static_cast<std::uint32_t>(smaller(round.keys - start, round.group));
    const Key* keys = input + start;
    asm("" : "+l"(keys));  // or the compiler would work it out again at every step of every search
    __builtin_assume(__isGlobal(keys) != 0);
    const std::uint32_t place = place_in_merge<runs_per_merge>(
        keys, size, round.run_length, static_cast<std::uint32_t>(index - start), key, round.kept);
    if (place < round.kept) put(round.rounds_after, group * round.kept + place, key);
  }

  // What a round writes. The two buffers take turns, so that the last round's is `sorted`.
  [[nodiscard]] __device__ Key* buffer(int rounds_after) const {
    return rounds_after % 2 == 0 ? order.sorted_of(frame) : order.spare_of(frame);
  }

  __device__ void put(int rounds_after, std::int64_t place, const Key& key) const {
    if (rounds_after == 0 && !order.spaced) {
      items[place] = make_item(frame, key);
    } else {
      buffer(rounds_after)[place] = key;
    }
  }
};

template <class Key, class Entry, class MakeItem, class Item>
__global__ void __launch_bounds__(ranking_threads, ranking_blocks_per_multiprocessor)
    rank_keys(ranking<Key> order, list_view<const Entry> keys, MakeItem make_item, list_view<Item> output,
              int blocks_per_frame) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const list_view<const Entry> frame_keys = keys.frame(frame);
  const list_view<const Key> shortlist = order.shortlist_of(frame);
  const bool is_cut = shortlist.data() != nullptr;
  const std::int64_t stored = is_cut ? shortlist.stored() : frame_keys.stored();
  if (block == 0 && threadIdx.x == 0 && !order.spaced)
    output.states()[frame] = order.unspaced_state_of(frame, frame_keys);
  if (order.depth == 0) return;

  const frame_ranker<Key, Entry, MakeItem, Item> ranker{
      order, make_item, frame_keys.data(), shortlist.data(), output.frame(frame).data(), frame};
  const std::int64_t most_pairs = most_pairs_per_block * blocks_per_frame;
  if (stored <= most_pairs && stored * stored <= most_pairs) {
    if (is_cut) {
      ranker.compare_all_pairs(shortlist.data(), static_cast<int>(stored), block, blocks_per_frame);
    } else {
      ranker.compare_all_pairs(frame_keys.data(), static_cast<int>(stored), block, blocks_per_frame);
    }
    return;
  }
  // Blocks beyond the tasks of the widest round would only crowd the counters and the multiprocessors.
  const auto blocks =
      static_cast<int>(smaller<std::int64_t>(divide_up(stored, ranking_threads), blocks_per_frame));
  if (block < blocks) ranker.merge_sort(order.counters + frame, stored, blocks);
}

// The kernel starts early, so the one that fills `keys` should call let_next_kernel_start. If the ranking is
// spaced, this leaves the keys in order.sorted and the output alone.
template <class Key, class Entry, class MakeItem, class Item>
void rank_on_gpu(const call& call, ranking<Key> order, const list_view<Entry>& keys,
                 const MakeItem& make_item, const list_view<Item>& output) {
  static_assert(sizeof(task_counters) <= gpu_facts::resting_word_count * sizeof(std::uint32_t));
  if (keys.batch() > 1) {
    call.zero(order.counters, keys.batch() * sizeof(task_counters));
  } else {
    order.counters = reinterpret_cast<task_counters*>(call.gpu().resting_words);
  }
  const int blocks = looping_blocks_per_frame(call, divide_up(keys.capacity(), ranking_warps), keys.batch(),
                                              ranking_blocks_per_multiprocessor);
  using entry = std::remove_const_t<Entry>;
  if (order.pivots != nullptr) make_shortlists(call, order, list_view<const entry>{keys});
  launch(call, rank_keys<Key, entry, MakeItem, Item>,
         {.blocks = std::int64_t{blocks} * keys.batch(), .threads = ranking_threads, .starts_early = true},
         order, list_view<const entry>{keys}, make_item, output, blocks);
}

}  // namespace muster::detail
