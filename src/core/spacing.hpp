#pragma once

// A minimum distance over ranked keys: going from the strongest down, a key is dropped if one that was kept
// is near it, until `count` are kept. spacing.cuh has the GPU's entry point, and spacing_buckets.hpp a
// ready-made geometry for things that have a position.
//
//   ranking<my_key> order = plan_ranking<my_key>(call, plan, {..., .spaced = min_distance > 0});
//   rank_and_space_on_cpu(call, order, keys, geometry, make_item, output);   // or rank_and_space_on_gpu
//
// If the ranking isn't spaced, these only rank, and the geometry needs no scratch. It is trivially copyable,
// and its functions are MUSTER_HOST_DEVICE and const:
//
//   using shape = ...;                        What `near` needs of a key, worked out once. Trivial, and of 48
//   shape shape_of(int frame, Key)            bytes at most.
//   bool near(shape weaker, shape stronger)   A GPU asks this of every pair among 512 keys in a row, so it
//                                             should turn most pairs away in a few instructions.
//   Index index_of(int frame, std::int64_t most_kept)
//
// An Index is a view of one frame's scratch, and holds the shapes kept so far, at most `most_kept`:
//
//   word_span words_to_zero()                 With these zero it is empty. Spacing zeroes them, and on a GPU
//                                             only if there are more than 512 keys: the operation need not.
//   bool crowded(shape)                       Exactly whether near(shape, k) for some kept k. No keep runs at
//                                             the same time, so it reads with plain loads.
//   void keep(shape)                          On a GPU many run at once, in any order: write with set_bits,
//                                             or with other atomics.

#include <algorithm>
#include <cstdint>

#include "core/ranking.hpp"

namespace muster::detail {

struct word_span {
  std::uint32_t* words;
  std::int64_t size;
};

// For an Index's keep. The atomic orders nothing: a barrier comes before the next read.
MUSTER_HOST_DEVICE inline void set_bits(std::uint32_t& word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&word, bits);
#else
  word |= bits;
#endif
}

// Sorts keys of which only a few come too late, as ties in raster order do, and otherwise soon returns false.
template <class Key>
bool sort_if_nearly_sorted(Key* keys, std::int64_t size) {
  constexpr int most_late_keys = 16;
  const auto precedes = [](const Key& a, const Key& b) { return a.precedes(b); };
  Key* const end = keys + size;
  Key* late = std::is_sorted_until(keys, end, precedes);
  for (int moved = 0; late != end && moved < most_late_keys; ++moved) {
    std::rotate(std::upper_bound(keys, late, *late, precedes), late, late + 1);
    late = std::is_sorted_until(late, end, precedes);
  }
  return late == end;
}

// Puts more of the best keys in order after the first `done`, and returns how many now are. Spacing to a
// count often stops early, and then most keys are never sorted.
template <class Key>
std::int64_t sort_further(Key* keys, std::int64_t size, std::int64_t done, std::int64_t count) {
  constexpr std::int64_t growth = 4;
  const auto precedes = [](const Key& a, const Key& b) { return a.precedes(b); };
  const std::int64_t end = std::min(growth * std::max(done, std::min(count, size)), size);
  std::nth_element(keys + done, keys + end, keys + size, precedes);
  std::sort(keys + done, keys + end, precedes);
  return end;
}

// Writes the first of one frame's kept items to `output`, and returns how many were kept.
template <class Key, class Entry, class Geometry, class MakeItem, class Item>
std::int64_t space_frame(const ranking<Key>& order, int frame, const list_view<Entry>& entries,
                         const Geometry& geometry, const MakeItem& make_item, const list_view<Item>& output) {
  const std::int64_t keys = entries.stored();
  Key* sorted = order.sorted_of(frame);
  std::transform(entries.data(), entries.data() + keys, sorted, key_of<Key, std::remove_const_t<Entry>>);
  std::int64_t in_order = sort_if_nearly_sorted(sorted, keys) ? keys : 0;
  const auto index = geometry.index_of(frame, std::min(keys, order.count));
  const word_span zeroed = index.words_to_zero();
  if (keys != 0) std::fill_n(zeroed.words, zeroed.size, 0U);
  std::int64_t kept = 0;
  for (std::int64_t rank = 0; rank < keys && kept < order.count; ++rank) {
    if (rank == in_order) in_order = sort_further(sorted, keys, in_order, order.count);
    const typename Geometry::shape shape = geometry.shape_of(frame, sorted[rank]);
    if (index.crowded(shape)) continue;
    index.keep(shape);
    if (kept < output.capacity()) output[kept] = make_item(frame, sorted[rank]);
    ++kept;
  }
  return kept;
}

template <class Key, class Entry, class Geometry, class MakeItem, class Item>
void rank_and_space_on_cpu(const call& call, const ranking<Key>& order, const list_view<Entry>& keys,
                           const Geometry& geometry, const MakeItem& make_item,
                           const list_view<Item>& output) {
  if (!order.spaced) {
    rank_on_cpu(call, order, keys, make_item, output);
    return;
  }
  call.parallel_for(keys.batch(), [&](std::int64_t index) {
    const auto frame = static_cast<int>(index);
    const std::int64_t kept =
        space_frame(order, frame, keys.frame(frame), geometry, make_item, output.frame(frame));
    output.states()[frame] = order.state_of(keys.frame(frame), kept);
  });
}

}  // namespace muster::detail
