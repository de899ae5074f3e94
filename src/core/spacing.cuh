#pragma once

// spacing.hpp on a GPU. The first kernel compares the pairs within each chunk of keys. In the second, one
// block takes a frame's chunks in order: it tests a chunk against the index, settles it, and adds those kept
// to the index. A list of one chunk never touches the index.

#include <cstdint>

#include "core/ranking.cuh"
#include "core/spacing.hpp"

namespace muster::detail {

inline constexpr int comparing_warps = 4;
inline constexpr int comparing_blocks_per_multiprocessor = 10;

__device__ inline int pair_of_groups(int group, int stronger_group) {
  return group * (group + 1) / 2 + stronger_group;
}

// A word of chunk_rivals, for a lane's own shape and a group's.
template <class Geometry, class Shape>
__device__ unsigned rivals_among(const Geometry& geometry, const Shape& own, const Shape* group,
                                 bool is_own_group) {
  constexpr int handful = 8;
  unsigned rivals = 0;
#pragma unroll 1
  for (int first = 0; first < warp_size; first += handful) {
    unsigned bits = 0;
#pragma unroll
    for (int other = 0; other < handful; ++other) {
      if (geometry.near(own, group[first + other])) bits |= 1U << other;
    }
    rivals |= bits << first;
  }
  return is_own_group ? rivals & ((1U << lane_index()) - 1) : rivals;
}

// A warp takes a pair of groups.
template <class Key, class Entry, class Geometry>
__global__ void __launch_bounds__(comparing_warps* warp_size)
    compare_chunks(ranking<Key> order, list_view<const Entry> keys, Geometry geometry, int blocks_per_frame) {
  __shared__ typename Geometry::shape shapes_of_warps[comparing_warps][warp_size];
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const Key* sorted = order.sorted_of(frame);
  const auto size = static_cast<int>(
      smaller<std::int64_t>(keys.frame(frame).stored(), order.compared_chunks * spacing_chunk_keys));
  const int pairs = size / spacing_chunk_keys * chunk_rivals::group_pairs +
                    pair_of_groups(divide_up(size % spacing_chunk_keys, warp_size), 0);
  auto* stronger_shapes = shapes_of_warps[warp_index()];

  for (int task = warp_index() * blocks_per_frame + block; task < pairs;
       task += blocks_per_frame * comparing_warps) {
    const int chunk = task / chunk_rivals::group_pairs;
    const int pair = task % chunk_rivals::group_pairs;
    const int group = __popc(lanes_where(pair_of_groups(lane_index() + 1, 0) <= pair));
    const int stronger_group = pair - pair_of_groups(group, 0);
    const auto key_in = [&](int which) {
      return sorted[smaller(chunk * spacing_chunk_keys + which * warp_size + lane_index(), size - 1)];
    };
    const Key own = key_in(group);
    stronger_shapes[lane_index()] = geometry.shape_of(frame, key_in(stronger_group));
    __syncwarp();  // the group's shapes are stored before they are compared
    order.rivals[std::int64_t{frame} * order.compared_chunks + chunk].words[pair][lane_index()] =
        rivals_among(geometry, geometry.shape_of(frame, own), stronger_shapes, stronger_group == group);
    __syncwarp();  // and compared before the next group's replace them
  }
}

// The stronger keys of its chunk that are near a thread's key. A warp has a group.
struct key_rivals {
  unsigned in_earlier_groups[chunk_rivals::groups - 1];
  unsigned in_own_group;

  // word_for(group) gives a word of chunk_rivals.
  template <class WordFor>
  __device__ static key_rivals from(const WordFor& word_for) {
    key_rivals rivals{};
#pragma unroll
    for (int group = 0; group < chunk_rivals::groups - 1; ++group) {
      if (group < warp_index()) rivals.in_earlier_groups[group] = word_for(group);
    }
    rivals.in_own_group = word_for(warp_index());
    return rivals;
  }

  __device__ static key_rivals load(const chunk_rivals& chunk) {
    return from([&](int group) { return chunk.words[pair_of_groups(warp_index(), group)][lane_index()]; });
  }
};

// For the chunks of a long list that compare_chunks left. The whole block calls this.
template <class Geometry, class Shape>
__device__ key_rivals find_rivals(const Geometry& geometry, const Shape& own, bool is_open) {
  __shared__ Shape shapes[spacing_chunk_keys];
  shapes[threadIdx.x] = own;
  __syncthreads();  // the shapes are stored before they are compared
  unsigned words[chunk_rivals::groups] = {};
#pragma unroll 1
  for (int group = 0; is_open && group <= warp_index(); ++group)
    words[group] = rivals_among(geometry, own, shapes + group * warp_size, group == warp_index());
  return key_rivals::from([&](int group) { return words[group]; });
}

// A bit for each key of a group. A key that is neither has been dropped.
struct alignas(8) group_verdicts {
  unsigned undecided;
  unsigned kept;

  // Decides what the earlier groups' verdicts allow: a key is dropped once a rival is kept, and kept once all
  // its rivals are dropped.
  __device__ void advance(const key_rivals& rivals, const group_verdicts* groups) {
    unsigned kept_rivals = 0;
    unsigned undecided_rivals = 0;
#pragma unroll
    for (int group = 0; group < chunk_rivals::groups - 1; ++group) {
      const group_verdicts earlier = groups[group];
      kept_rivals |= rivals.in_earlier_groups[group] & earlier.kept;
      undecided_rivals |= rivals.in_earlier_groups[group] & earlier.undecided;
    }
    undecided &= ~lanes_where(kept_rivals != 0);
    while (const unsigned winners =
               undecided & lanes_where((undecided_rivals | (rivals.in_own_group & undecided)) == 0)) {
      kept |= winners;
      undecided &= ~(winners | lanes_where((rivals.in_own_group & winners) != 0));
    }
  }
};

// Returns the final verdicts of every group. A pass settles at least one more group, and most chunks take a
// few in all. The whole block calls this.
__device__ inline const group_verdicts* settle_chunk(const key_rivals& rivals, bool is_open) {
  alignas(16) __shared__ group_verdicts verdicts_of_passes[2][chunk_rivals::groups];
  group_verdicts own{.undecided = lanes_where(is_open), .kept = 0};
  for (int pass = 0;; ++pass) {
    group_verdicts* verdicts = verdicts_of_passes[pass % 2];
    if (lane_index() == 0) verdicts[warp_index()] = own;
    // The barrier: this pass's verdicts are in, and the last pass's are read before the next replaces them.
    if (__syncthreads_or(own.undecided != 0 ? 1 : 0) == 0) return verdicts;
    if (own.undecided != 0) own.advance(rivals, verdicts);
  }
}

// The whole warp calls this.
__device__ inline int kept_in_first(int groups, const group_verdicts* verdicts) {
  return warp_sum(lane_index() < groups ? __popc(verdicts[lane_index()].kept) : 0);
}

__device__ inline void zero_with_block(const word_span& span) {
  for (std::int64_t word = threadIdx.x; word < span.size; word += spacing_chunk_keys) span.words[word] = 0;
}

template <class Key, class Entry, class Geometry, class MakeItem, class Item>
__global__ void __launch_bounds__(spacing_chunk_keys)
    space_keys(ranking<Key> order, list_view<const Entry> keys, Geometry geometry, MakeItem make_item,
               list_view<Item> output) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto frame = static_cast<int>(blockIdx.x);
  const auto stored = static_cast<int>(keys.frame(frame).stored());
  const int chunks = divide_up(stored, spacing_chunk_keys);
  const chunk_rivals* compared = order.rivals + std::int64_t{frame} * order.compared_chunks;
  const auto index = geometry.index_of(frame, smaller<std::int64_t>(stored, order.count));
  if (chunks > 1) zero_with_block(index.words_to_zero());

  const Key* sorted = order.sorted_of(frame);
  const auto rank_in = [](int chunk) { return chunk * spacing_chunk_keys + static_cast<int>(threadIdx.x); };
  const auto key_in = [&](int chunk) { return sorted[smaller(rank_in(chunk), stored - 1)]; };
  Key next_key = chunks > 0 ? key_in(0) : Key{};
  bool was_open = true;
  std::int64_t kept = 0;
  for (int chunk = 0; chunk < chunks && kept < order.count; ++chunk) {
    // Loads start a step before they are needed, but among ties most chunks are crowded, and need no rivals.
    const Key key = next_key;
    next_key = key_in(chunk + 1);
    const bool is_compared = chunk < order.compared_chunks && rank_in(chunk) < stored;
    key_rivals rivals{};
    if (is_compared && was_open) rivals = key_rivals::load(compared[chunk]);

    const typename Geometry::shape shape = geometry.shape_of(frame, key);
    const bool is_open = rank_in(chunk) < stored && (chunk == 0 || !index.crowded(shape));
    // The barrier: a crowded chunk is skipped by every thread or by none, since more barriers follow.
    const bool has_open = __syncthreads_or(static_cast<int>(is_open)) != 0;
    if (is_compared && has_open && !was_open) rivals = key_rivals::load(compared[chunk]);
    was_open = has_open;
    if (!has_open) continue;
    if (chunk >= order.compared_chunks) rivals = find_rivals(geometry, shape, is_open);

    const group_verdicts* verdicts = settle_chunk(rivals, is_open);
    const unsigned winners = verdicts[warp_index()].kept;
    const std::int64_t place =
        kept + kept_in_first(warp_index(), verdicts) + rank_among(winners, lane_index());
    kept += kept_in_first(chunk_rivals::groups, verdicts);
    const bool wins = (winners >> lane_index() & 1) != 0;
    if (wins && chunk + 1 < chunks && kept < order.count) index.keep(shape);
    if (wins && place < smaller(order.count, output.capacity()))
      output.frame(frame)[place] = make_item(frame, key);
    __syncthreads();  // the index has this chunk before the next is tested against it
  }
  if (threadIdx.x == 0) output.states()[frame] = order.state_of(keys.frame(frame), kept);
}

// One kernel, or three if the ranking is spaced. They start early, as rank_on_gpu says.
template <class Key, class Entry, class Geometry, class MakeItem, class Item>
void rank_and_space_on_gpu(const call& call, const ranking<Key>& order, const list_view<Entry>& keys,
                           const Geometry& geometry, const MakeItem& make_item,
                           const list_view<Item>& output) {
  static_assert(std::is_trivial_v<typename Geometry::shape> && sizeof(typename Geometry::shape) <= 48);
  rank_on_gpu(call, order, keys, make_item, output);
  if (!order.spaced) return;
  using entry = std::remove_const_t<Entry>;
  const list_view<const entry> entries = keys;
  const int blocks = looping_blocks_per_frame(call, order.compared_chunks * chunk_rivals::group_pairs,
                                              keys.batch(), comparing_blocks_per_multiprocessor);
  launch(call, compare_chunks<Key, entry, Geometry>,
         {.blocks = std::int64_t{blocks} * keys.batch(),
          .threads = comparing_warps * warp_size,
          .starts_early = true},
         order, entries, geometry, blocks);
  launch(call, space_keys<Key, entry, Geometry, MakeItem, Item>,
         {.blocks = keys.batch(), .threads = spacing_chunk_keys, .starts_early = true}, order, entries,
         geometry, make_item, output);
}

}  // namespace muster::detail
