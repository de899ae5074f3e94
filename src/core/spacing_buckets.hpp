#pragma once

// Indexes for spacing.hpp that file shapes under square buckets of the image. The buckets are hashed, so
// memory and zeroing follow the number of shapes, whatever the image's size and the distance.

#include <cmath>
#include <cstdint>

#include "core/scratch_plan.hpp"
#include "core/spacing.hpp"
#include "muster/types.hpp"

namespace muster::detail {

// One frame's lists of entries, one for each bucket. A shape that spans buckets, as a segment does, can build
// its Index on these, adding an entry to each.
template <class Entry>
struct bucket_lists {
  struct link {
    Entry entry;
    std::uint32_t next;
  };

  // A link's number is its index plus 1, and 0 ends a list.
  std::uint32_t* words;  // the number of links, and then each list's first
  link* links;
  int hash_bits;

  MUSTER_HOST_DEVICE static int hash_bits_for(std::int64_t entries) {
    constexpr int most_bits = 31;
    int bits = 6;
    while (bits < most_bits && std::int64_t{1} << bits < 2 * entries) ++bits;
    return bits;
  }

  MUSTER_HOST_DEVICE static std::int64_t words_for(int bits) { return 1 + (std::int64_t{1} << bits); }
  [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const { return {words, words_for(hash_bits)}; }

  MUSTER_HOST_DEVICE void add(int column, int row, const Entry& entry) const {
    std::uint32_t& first = first_of(column, row);
#ifdef __CUDA_ARCH__
    // The atomics order nothing: a barrier comes before the next read.
    const std::uint32_t slot = atomicAdd(words, 1U);
    links[slot] = {entry, atomicExch(&first, slot + 1)};
#else
    links[words[0]] = {entry, first};
    first = ++words[0];
#endif
  }

  // Whether test(entry) holds for one of the bucket's. It may also be asked of other buckets' entries.
  template <class Test>
  [[nodiscard]] MUSTER_HOST_DEVICE bool any(int column, int row, const Test& test) const {
    std::uint32_t numbers[] = {first_of(column, row)};
    return any_from(numbers, test);
  }

  // The same for that bucket and the three to its right and below.
  template <class Test>
  [[nodiscard]] MUSTER_HOST_DEVICE bool any_in_square(int column, int row, const Test& test) const {
    std::uint32_t numbers[] = {first_of(column, row), first_of(column + 1, row), first_of(column, row + 1),
                               first_of(column + 1, row + 1)};
    return any_from(numbers, test);
  }

 private:
  // Follows the lists in step, so that their loads overlap.
  template <int Lists, class Test>
  MUSTER_HOST_DEVICE bool any_from(std::uint32_t (&numbers)[Lists], const Test& test) const {
    for (;;) {
      link current[Lists] = {};
      MUSTER_UNROLL
      for (int list = 0; list < Lists; ++list) {
        if (numbers[list] != 0) current[list] = links[numbers[list] - 1];
      }
      std::uint32_t any_left = 0;
      int passed = 0;
      MUSTER_UNROLL
      for (int list = 0; list < Lists; ++list) {
        passed |= numbers[list] != 0 && test(current[list].entry) ? 1 : 0;
        numbers[list] = current[list].next;
        any_left |= numbers[list];
      }
      if (passed != 0 || any_left == 0) return passed != 0;
    }
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t& first_of(int column, int row) const {
    // 2³² over the plastic number and over its square, which spread a square lattice evenly.
    const std::uint32_t hash =
        static_cast<std::uint32_t>(column) * 0xC13F'A9A9U + static_cast<std::uint32_t>(row) * 0x91E1'0DA5U;
    return words[1 + (hash >> (32 - hash_bits))];
  }
};

// The scratch of a batch's bucket_lists.
template <class Entry>
struct bucket_store {
  using lists = bucket_lists<Entry>;

  std::uint32_t* words;
  typename lists::link* links;
  std::int64_t frame_words;
  std::int64_t frame_links;

  // Each frame adds `most_entries` at most, which is below 2³².
  static bucket_store plan(scratch_plan& plan, std::int64_t most_entries, int batch) {
    const std::int64_t frame_words = lists::words_for(lists::hash_bits_for(most_entries));
    return {plan.take<std::uint32_t>(frame_words * batch),
            plan.take<typename lists::link>(most_entries * batch), frame_words, most_entries};
  }

  // `entries` is about how many will be added. It only sets the number of lists.
  [[nodiscard]] MUSTER_HOST_DEVICE lists of(int frame, std::int64_t entries) const {
    return {words + frame * frame_words, links + frame * frame_links,
            lists::hash_bits_for(smaller(entries, frame_links))};
  }

  // The same when no more are added, for entries of up to 16 bytes. On a GPU one block has the frame, and a
  // look-up is a chain of loads, so a few entries stay in its shared memory.
  [[nodiscard]] MUSTER_HOST_DEVICE lists of_at_most(int frame, std::int64_t entries) const {
#ifdef __CUDA_ARCH__
    constexpr int most_shared = sizeof(Entry) <= 8 ? 2048 : 1024;
    constexpr int hash_bits = 11;
    __shared__ std::uint32_t shared_words[1 + (1 << hash_bits)];
    __shared__ typename lists::link shared_links[most_shared];
    if (entries <= most_shared) return {shared_words, shared_links, hash_bits};
#endif
    return of(frame, entries);
  }
};

// A whole geometry, made from a Rule that has `shape`, `shape_of` and `near` as spacing.hpp asks, and
// `point position(shape)`: the shape's pixel, always rounded the same way, from -max_side / 2 to max_side.
// Its shape has 16 bytes at most.
template <class Rule>
struct bucket_geometry : Rule {
  using shape = typename Rule::shape;

  bucket_store<shape> store;
  std::uint32_t reach;

  struct index {
    Rule rule;
    bucket_lists<shape> lists;
    std::uint32_t reach;

    [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const { return lists.words_to_zero(); }

    [[nodiscard]] MUSTER_HOST_DEVICE bool crowded(const shape& weaker) const {
      const point at = rule.position(weaker);
      return lists.any_in_square(bucket_of(at.x, 0), bucket_of(at.y, 0),
                                 [&](const shape& kept) { return rule.near(weaker, kept); });
    }

    MUSTER_HOST_DEVICE void keep(const shape& kept) const {
      const point at = rule.position(kept);
      lists.add(bucket_of(at.x, reach), bucket_of(at.y, reach), kept);
    }

    // A bucket is twice the reach across, so what a shape can reach is filed in two columns and two rows.
    [[nodiscard]] MUSTER_HOST_DEVICE int bucket_of(int pixel, std::uint32_t shift) const {
      return static_cast<int>((static_cast<std::uint32_t>(pixel + max_side / 2) + shift) / (2 * reach));
    }
  };

  [[nodiscard]] MUSTER_HOST_DEVICE index index_of(int frame, std::int64_t most_kept) const {
    return {*this, store.of_at_most(frame, most_kept), reach};
  }
};

// Shapes that are near are within `distance` pixels of each other in x and in y. Time is linear as long as
// few that are kept can be that close together.
template <class Rule>
bucket_geometry<Rule> plan_buckets(scratch_plan& plan, const ranking_request& request, const Rule& rule,
                                   double distance) {
  const auto reach = static_cast<std::uint32_t>(std::min(std::floor(distance) + 1, double{max_side}));
  const std::int64_t most_kept = std::min(request.key_capacity, request.count);
  return {rule, bucket_store<typename Rule::shape>::plan(plan, most_kept, request.spaced ? request.batch : 0),
          reach};
}

}  // namespace muster::detail
