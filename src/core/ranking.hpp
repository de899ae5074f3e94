#pragma once

// The exact best `count` of a list whose length only the back end knows, in order. ranking.cuh has the GPU's
// entry point. An operation with a minimum distance goes through spacing.hpp, which calls these.
//
//   ranking<my_key> order = plan_ranking<my_key>(call, plan, {...});   // inside plan_scratch
//   rank_on_cpu(call, order, keys, make_item, output);                 // or rank_on_gpu
//
// Key       Trivially copyable, of 32 bytes at most and with no default member values. It is fastest as 8
//           bytes, or as 16 with alignas(16). `MUSTER_HOST_DEVICE bool precedes(const Key&) const` is a
//           strict order. Keys may repeat, but two of which neither precedes the other must make the same
//           item. A GPU sorts up to three times as fast if `precedes` also takes `bool or_equal = false`, and
//           is written with words_precede. It has no padding, which would be loaded but never stored, as
//           compute-sanitizer reports.
// keys      A list_view of Key, in any order; or of another type, which `static Key Key::of(entry)` converts.
//           It is only read. Its capacity and batch are those that were planned.
// MakeItem  `MUSTER_HOST_DEVICE Item operator()(int frame, const Key&) const`, called for each stored item.
// output    Gets the first items that fit, the true `found`, and `incomplete` unless `keys` was whole.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/message.hpp"
#include "core/scratch_plan.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// The most keys of one frame that can be put in order. The list that they are chosen from may be longer.
inline constexpr std::int64_t most_ranked_keys = 400'000'000;

// Compares two numbers that are given by their words, the most significant first.
template <int Words>
MUSTER_HOST_DEVICE bool words_precede(const std::uint32_t (&a)[Words], const std::uint32_t (&b)[Words],
                                      bool or_equal) {
#ifdef __CUDA_ARCH__
  // The borrow out of one long subtraction: an instruction a word, and no branch.
  int rest = or_equal ? 1 : 0;
  asm volatile("sub.cc.u32 %0, 0, %0;" : "+r"(rest));
#pragma unroll
  for (int word = Words - 1; word >= 0; --word)
    asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(rest) : "r"(a[word]), "r"(b[word]));
  asm volatile("subc.u32 %0, 0, 0;" : "=r"(rest));
  return rest != 0;
#else
  MUSTER_UNROLL
  for (int word = 0; word < Words; ++word) {
    if (a[word] != b[word]) return a[word] < b[word];
  }
  return or_equal;
#endif
}

// 1 if `other` is ranked before `key`, and else 0. It has no branch, which would hold up the loads that
// follow.
template <class Key>
MUSTER_HOST_DEVICE std::uint32_t goes_ahead(const Key& other, bool other_came_first, const Key& key) {
  if constexpr (requires { other.precedes(key, true); }) {
    return other.precedes(key, other_came_first) ? 1 : 0;
  } else {
    const bool strictly = other.precedes(key);
    const bool or_equal = !key.precedes(other);
    return strictly || (other_came_first && or_equal) ? 1 : 0;
  }
}

struct ranking_request {
  std::int64_t key_capacity = 0;
  std::int64_t output_capacity = 0;
  int batch = 0;
  std::int64_t count = std::numeric_limits<std::int64_t>::max();  // as checked_count gives it
  bool spaced = false;                                            // min_distance > 0
};

// A GPU sorts runs of this many keys, and then merges them.
inline constexpr int first_run_length = 512;

// Whether a GPU gains by cutting `keys` down before it ranks the best `wanted`.
MUSTER_HOST_DEVICE inline bool is_worth_a_shortlist(std::int64_t keys, std::int64_t wanted) {
  constexpr std::int64_t fewest_keys = 4096;
  constexpr std::int64_t fewest_keys_per_wanted = 8;
  return keys > fewest_keys && wanted > 0 && wanted <= keys / fewest_keys_per_wanted;
}

// About twice the wanted keys reach a pivot, and in a long list a few samples' worth more. A shortlist that
// overflows is passed over, so this room decides only the speed.
inline std::int64_t shortlist_room(std::int64_t keys, std::int64_t wanted) {
  constexpr std::int64_t slots_per_wanted = 4;
  constexpr std::int64_t keys_per_extra_slot = 64;
  return slots_per_wanted * wanted + keys / keys_per_extra_slot;
}

// What the blocks that share a frame count. Both are zero before and after a kernel.
struct task_counters {
  std::uint32_t taken;
  std::uint32_t finished;
};

// A GPU spaces keys a chunk at a time. All of it compares the pairs within a frame's first chunks beforehand.
inline constexpr int spacing_chunk_keys = 512;
inline constexpr int most_compared_chunks = 128;

// A chunk's keys are in groups of 32. For each group, each group up to it, and each key of the first, a word
// has the stronger keys of the second that are near it.
struct chunk_rivals {
  static constexpr int groups = spacing_chunk_keys / 32;
  static constexpr int group_pairs = groups * (groups + 1) / 2;

  std::uint32_t words[group_pairs][32];
};

// A planned ranking. Its scratch may be dirty.
template <class Key>
struct ranking {
  std::int64_t count;
  std::int64_t depth;  // how many of a frame's best keys are put in order
  bool spaced;         // they are left in `sorted`, and spacing writes the output
  std::int64_t frame_slots;
  Key* sorted;
  Key* spare;               // for a GPU
  task_counters* counters;  // for a batch on a GPU
  int compared_chunks;      // for spacing on a GPU
  chunk_rivals* rivals;
  Key* pivots = nullptr;  // for a GPU, if the count may be worth a shortlist
  list_view<Key> shortlist = {};

  // An operation that has already cut its keys down to the best says here how many there were.
  const list_state* uncut = nullptr;

  [[nodiscard]] MUSTER_HOST_DEVICE Key* sorted_of(int frame) const { return sorted + frame * frame_slots; }
  [[nodiscard]] MUSTER_HOST_DEVICE Key* spare_of(int frame) const { return spare + frame * frame_slots; }

  // A view of nothing, unless the frame's shortlist is sure to hold its best keys.
  [[nodiscard]] MUSTER_HOST_DEVICE list_view<Key> shortlist_of(int frame) const {
    if (pivots == nullptr) return {};
    const list_view<Key> own = shortlist.frame(frame);
    return own.whole() && own.stored() >= depth ? own : list_view<Key>{};
  }

  // The output's state, when `left` of one frame's `keys` are there to choose from.
  template <class Entry>
  [[nodiscard]] MUSTER_HOST_DEVICE list_state state_of(const list_view<Entry>& keys,
                                                       std::int64_t left) const {
    return {.found = static_cast<std::uint64_t>(smaller(count, left)), .incomplete = keys.whole() ? 0U : 1U};
  }

  // The same with no spacing.
  template <class Entry>
  [[nodiscard]] MUSTER_HOST_DEVICE list_state unspaced_state_of(int frame,
                                                                const list_view<Entry>& keys) const {
    return state_of(keys, uncut == nullptr ? keys.stored() : static_cast<std::int64_t>(uncut[frame].found));
  }
};

// How many of `keys` are left when each `group` in a row keeps `kept`.
MUSTER_HOST_DEVICE inline std::int64_t keys_left(std::int64_t keys, std::int64_t group, std::int64_t kept) {
  return keys / group * kept + smaller(keys % group, kept);
}

// Takes at most one key of scratch for each of `key_capacity` on a CPU, and under three on a GPU, where
// spacing adds up to 2.2 MB a frame.
template <class Key>
ranking<Key> plan_ranking(const call& call, scratch_plan& plan, const ranking_request& request) {
  static_assert(std::is_trivial_v<Key> && sizeof(Key) <= 32);
  constexpr std::int64_t fewest_between_cuts = 1024;
  const std::int64_t wanted =
      request.spaced ? request.key_capacity : std::min(request.count, request.output_capacity);
  const std::int64_t depth = std::min(wanted, request.key_capacity);
  if (depth > most_ranked_keys) {
    call.fail(error_code::too_large,
              message("a frame may have ", depth, " items to put in order; the most is ", most_ranked_keys));
  }
  const bool on_gpu = call.on_gpu();
  const std::int64_t slots =
      on_gpu
          ? keys_left(request.key_capacity, first_run_length, std::min<std::int64_t>(depth, first_run_length))
          : std::min(request.key_capacity, depth + std::max(depth, fewest_between_cuts));
  const auto chunks = static_cast<int>(std::min<std::int64_t>(
      divide_up(depth, spacing_chunk_keys), on_gpu && request.spaced ? most_compared_chunks : 0));
  ranking<Key> order{.count = request.count,
                     .depth = depth,
                     .spaced = request.spaced,
                     .frame_slots = slots,
                     .sorted = plan.take<Key>(slots * request.batch),
                     .spare = plan.take<Key>(on_gpu ? slots * request.batch : 0),
                     .counters = plan.take<task_counters>(on_gpu && request.batch > 1 ? request.batch : 0),
                     .compared_chunks = chunks,
                     .rivals = plan.take<chunk_rivals>(std::int64_t{chunks} * request.batch)};
  // An output's capacity is usually ample, so only a count says that few of many are wanted.
  if (on_gpu && depth > 0 && !request.spaced && is_worth_a_shortlist(request.key_capacity, request.count)) {
    const std::int64_t room = shortlist_room(request.key_capacity, depth);
    order.pivots = plan.take<Key>(request.batch);
    order.shortlist = {plan.take<Key>(room * request.batch), plan.take<list_state>(request.batch),
                       memory_kind::device, room, request.batch};
  }
  return order;
}

template <class Key, class Entry>
MUSTER_HOST_DEVICE Key key_of(const Entry& entry) {
  if constexpr (std::is_same_v<Key, Entry>) {
    return entry;
  } else {
    return Key::of(entry);
  }
}

// Leaves one frame's best keys in order.sorted_of(frame), and returns how many. Whenever the slots are full
// they are cut back to the best, and the weakest of those then turns most keys away with one comparison.
template <class Key, class Entry>
std::int64_t sort_frame(const ranking<Key>& order, int frame, const list_view<Entry>& keys) {
  if (order.depth == 0) return 0;
  const auto precedes = [](const Key& a, const Key& b) { return a.precedes(b); };
  Key* const slots = order.sorted_of(frame);
  std::int64_t filled = 0;
  const Key* weakest = nullptr;
  const auto cut = [&] {
    std::nth_element(slots, slots + order.depth - 1, slots + filled, precedes);
    filled = order.depth;
    weakest = slots + order.depth - 1;
  };
  const std::int64_t stored = keys.stored();
  for (std::int64_t index = 0; index < stored; ++index) {
    const Key key = key_of<Key>(keys[index]);
    if (weakest != nullptr && !key.precedes(*weakest)) continue;
    if (filled == order.frame_slots) cut();
    slots[filled++] = key;
  }
  if (filled > order.depth) cut();
  std::sort(slots, slots + filled, precedes);
  return filled;
}

// For a ranking that isn't spaced. A thread takes a frame.
template <class Key, class Entry, class MakeItem, class Item>
void rank_on_cpu(const call& call, const ranking<Key>& order, const list_view<Entry>& keys,
                 const MakeItem& make_item, const list_view<Item>& output) {
  call.parallel_for(keys.batch(), [&](std::int64_t index) {
    const auto frame = static_cast<int>(index);
    const list_view<Entry> frame_keys = keys.frame(frame);
    const Key* sorted = order.sorted_of(frame);
    std::transform(sorted, sorted + sort_frame(order, frame, frame_keys), output.frame(frame).data(),
                   [&](const Key& key) { return make_item(frame, key); });
    output.states()[frame] = order.unspaced_state_of(frame, frame_keys);
  });
}

}  // namespace muster::detail
