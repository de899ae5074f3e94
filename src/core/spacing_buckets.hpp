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
    for (std::uint32_t number = first_of(column, row); number != 0;) {
      const link current = links[number - 1];
      if (test(current.entry)) return true;
      number = current.next;
    }
    return false;
  }

 private:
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
};

// A whole geometry, made from a Rule that has `shape`, `shape_of` and `near` as spacing.hpp asks, and
// `point position(shape)`: the shape's pixel, rounded either way, within ±2²⁹.
template <class Rule>
struct bucket_geometry : Rule {
  using shape = typename Rule::shape;

  bucket_store<shape> store;
  int reach;
  int side_bits;

  struct index {
    Rule rule;
    bucket_lists<shape> lists;
    int reach;
    int side_bits;

    [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const { return lists.words_to_zero(); }

    [[nodiscard]] MUSTER_HOST_DEVICE bool crowded(const shape& weaker) const {
      const point at = rule.position(weaker);
      const auto is_near = [&](const shape& kept) { return rule.near(weaker, kept); };
      for (int row = bucket_of(at.y - reach); row <= bucket_of(at.y + reach); ++row) {
        for (int column = bucket_of(at.x - reach); column <= bucket_of(at.x + reach); ++column) {
          if (lists.any(column, row, is_near)) return true;
        }
      }
      return false;
    }

    MUSTER_HOST_DEVICE void keep(const shape& kept) const {
      const point at = rule.position(kept);
      lists.add(bucket_of(at.x), bucket_of(at.y), kept);
    }

    [[nodiscard]] MUSTER_HOST_DEVICE int bucket_of(int pixel) const { return pixel >> side_bits; }
  };

  [[nodiscard]] MUSTER_HOST_DEVICE index index_of(int frame, std::int64_t most_kept) const {
    return {*this, store.of(frame, most_kept), reach, side_bits};
  }
};

// Shapes that are near are within `distance` pixels of each other in x and in y. Time is linear as long as
// few that are kept can be that close together.
template <class Rule>
bucket_geometry<Rule> plan_buckets(scratch_plan& plan, const ranking_request& request, const Rule& rule,
                                   double distance) {
  constexpr double farthest = 1 << 30;
  const int reach = static_cast<int>(std::min(std::floor(distance) + 1, farthest));
  int side_bits = 0;
  while (1 << side_bits < reach) ++side_bits;
  const std::int64_t most_kept = std::min(request.key_capacity, request.count);
  return {rule, bucket_store<typename Rule::shape>::plan(plan, most_kept, request.spaced ? request.batch : 0),
          reach, side_bits};
}

}  // namespace muster::detail
