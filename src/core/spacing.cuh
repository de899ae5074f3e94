#pragma once

// spacing.hpp on a GPU. One block takes a frame, a chunk of keys at a time. It tests the chunk against the
// index, compares the pairs within it, settles them in order, and adds those kept to the index. A list of one
// chunk never touches the index.

#include <cstdint>

#include "core/ranking.cuh"
#include "core/spacing.hpp"

namespace muster::detail {

inline constexpr int spacing_threads = 1024;
inline constexpr int keys_per_spacing_chunk = 512;

// A chunk in shared memory. Its keys are in groups of 32, and a word has a bit for each key of a group.
template <class Shape>
struct spacing_chunk {
  static constexpr int most_groups = keys_per_spacing_chunk / warp_size;

  Shape shapes[keys_per_spacing_chunk];
  unsigned open[most_groups];  // not crowded by an earlier chunk
  unsigned kept[most_groups];

  // For each group, each group up to it, and each key of the first: the stronger keys of the second near it.
  unsigned near_keys[most_groups * (most_groups + 1) / 2][warp_size];

  __device__ static int pair_of(int group, int stronger_group) {
    return group * (group + 1) / 2 + stronger_group;
  }

  // A warp takes a pair of groups.
  template <class Geometry>
  __device__ void compare_pairs(const Geometry& geometry, int groups) {
    int group = 0;
    for (int pair = warp_index(); pair < pair_of(groups, 0); pair += spacing_threads / warp_size) {
      while (pair >= pair_of(group + 1, 0)) ++group;
      const int stronger_group = pair - pair_of(group, 0);
      unsigned found = 0;
      if ((open[group] >> lane_index() & 1) != 0) {
        const Shape shape = shapes[group * warp_size + lane_index()];
        const unsigned stronger = stronger_group == group ? (1U << lane_index()) - 1 : all_lanes;
        const unsigned rivals = open[stronger_group] & stronger;
#pragma unroll 8
        for (int rival = 0; rival < warp_size; ++rival) {
          const unsigned bit = rivals & 1U << rival;
          if (bit != 0 && geometry.near(shape, shapes[stronger_group * warp_size + rival])) found |= bit;
        }
      }
      near_keys[pair][lane_index()] = found;
    }
  }

  // For one warp. A key is kept once no stronger key near it is undecided, and dropped once one is kept.
  __device__ void settle(int groups) {
    unsigned undecided_of_lane = lane_index() < groups ? open[lane_index()] : 0;
    for (int group = 0; group < groups; ++group) {
      const unsigned rivals = near_keys[pair_of(group, group)][lane_index()];
      unsigned undecided = __shfl_sync(all_lanes, undecided_of_lane, group);
      unsigned winners = 0;
      while (undecided != 0) {
        winners |= undecided & lanes_where((rivals & undecided) == 0);
        undecided &= ~(winners | lanes_where((rivals & winners) != 0));
      }
      if (lane_index() == 0) kept[group] = winners;
#pragma unroll 4
      for (int later = group + 1; later < groups; ++later) {
        const unsigned losers = lanes_where((near_keys[pair_of(later, group)][lane_index()] & winners) != 0);
        if (lane_index() == later) undecided_of_lane &= ~losers;
      }
    }
  }

  // The whole warp calls this.
  [[nodiscard]] __device__ int kept_in_first(int groups) const {
    return warp_sum(lane_index() < groups ? __popc(kept[lane_index()]) : 0);
  }
};

__device__ inline void zero_with_block(const word_span& span) {
  for (std::int64_t word = threadIdx.x; word < span.size; word += spacing_threads) span.words[word] = 0;
}

template <class Key, class Entry, class Geometry, class MakeItem, class Item>
__global__ void __launch_bounds__(spacing_threads)
    space_keys(ranking<Key> order, list_view<const Entry> keys, Geometry geometry, MakeItem make_item,
               list_view<Item> output) {
  __shared__ spacing_chunk<typename Geometry::shape> chunk;
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto frame = static_cast<int>(blockIdx.x);
  const auto own = static_cast<int>(threadIdx.x);
  const std::int64_t stored = keys.frame(frame).stored();
  const auto index = geometry.index_of(frame, smaller(stored, order.count));
  if (stored > keys_per_spacing_chunk) zero_with_block(index.words_to_zero());

  std::int64_t kept = 0;
  for (std::int64_t first = 0; first < stored && kept < order.count; first += keys_per_spacing_chunk) {
    const auto size = static_cast<int>(smaller<std::int64_t>(stored - first, keys_per_spacing_chunk));
    const int groups = divide_up(size, warp_size);
    Key key{};
    if (own < size) {
      key = order.sorted_of(frame)[first + own];
      chunk.shapes[own] = geometry.shape_of(frame, key);
    }
    const unsigned open = lanes_where(own < size && (first == 0 || !index.crowded(chunk.shapes[own])));
    if (warp_index() < groups && lane_index() == 0) chunk.open[warp_index()] = open;
    __syncthreads();  // the shapes are stored before they are compared
    chunk.compare_pairs(geometry, groups);
    __syncthreads();  // every pair is compared before any is settled
    if (warp_index() == 0) chunk.settle(groups);
    __syncthreads();  // the chunk is settled before anyone acts on it

    const unsigned winners = warp_index() < groups ? chunk.kept[warp_index()] : 0;
    const std::int64_t place =
        kept + chunk.kept_in_first(smaller(warp_index(), groups)) + rank_among(winners, lane_index());
    kept += chunk.kept_in_first(groups);
    if ((winners >> lane_index() & 1) != 0) {
      if (place < smaller(order.count, output.capacity())) output.frame(frame)[place] = make_item(frame, key);
      if (first + size < stored && kept < order.count) index.keep(chunk.shapes[own]);
    }
    __syncthreads();  // the index has this chunk before the next is tested against it
  }
  if (own == 0) output.states()[frame] = order.state_of(keys.frame(frame), kept);
}

// One kernel, or two if the ranking is spaced. They start early, as rank_on_gpu says.
template <class Key, class Entry, class Geometry, class MakeItem, class Item>
void rank_and_space_on_gpu(const call& call, const ranking<Key>& order, const list_view<Entry>& keys,
                           const Geometry& geometry, const MakeItem& make_item,
                           const list_view<Item>& output) {
  static_assert(std::is_trivial_v<typename Geometry::shape> && sizeof(typename Geometry::shape) <= 48);
  rank_on_gpu(call, order, keys, make_item, output);
  if (!order.spaced) return;
  using entry = std::remove_const_t<Entry>;
  launch(call, space_keys<Key, entry, Geometry, MakeItem, Item>,
         {.blocks = keys.batch(), .threads = spacing_threads, .starts_early = true}, order,
         list_view<const entry>{keys}, geometry, make_item, output);
}

}  // namespace muster::detail
