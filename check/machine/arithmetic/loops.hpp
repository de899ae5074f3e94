#pragma once

// Turns a function of one lane, `word compute(settings, word...)`, into a function of a warp. With several
// results it returns an array of words.

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

#include "check/machine/arithmetic/arithmetic.hpp"
#include "check/machine/arithmetic/types.hpp"

#ifdef __x86_64__
#define MUSTER_WIDE_VECTORS gnu::target("avx2,fma,bmi,bmi2,popcnt")
#else
#define MUSTER_WIDE_VECTORS
#endif

namespace muster::check::operations {

struct loop {
  lane_function run = nullptr;
  std::uint8_t results = 0;
  std::uint8_t sources = 0;
};

// Whether this processor can run what is marked MUSTER_WIDE_VECTORS.
bool has_wide_vectors();

[[MUSTER_WIDE_VECTORS]] void copy_lanes(lane_mask lanes, const row& from, row& to);

template <auto Compute>
struct lanewise;

template <class Result, class... Words, Result (*Compute)(settings, Words...)>
struct lanewise<Compute> {
  static constexpr std::size_t results = sizeof(Result) / sizeof(word);
  static constexpr std::size_t sources = sizeof...(Words);
  using source_rows = std::array<const row*, most_sources>;
  using result_rows = std::array<row*, most_results>;

  template <std::size_t... Source>
  static void one_lane(settings how, const source_rows& from, const result_rows& to, int lane,
                       std::index_sequence<Source...> /*sources*/) {
    const Result result = Compute(how, (*from[Source])[lane]...);
    if constexpr (results == 1) {
      (*to[0])[lane] = result;
    } else {
      for (std::size_t index = 0; index < results; ++index) (*to[index])[lane] = result[index];
    }
  }

  static void lane_by_lane(const lane_operands& operands) {
    const auto how = std::bit_cast<settings>(operands.options);
    for (lane_mask lanes = operands.lanes; lanes != 0; lanes &= lanes - 1) {
      one_lane(how, operands.sources, operands.results, first_lane(lanes),
               std::index_sequence_for<Words...>{});
    }
  }

  // Computes idle lanes too, which is harmless, and throws their results away.
  [[MUSTER_WIDE_VECTORS, gnu::flatten]] static void all_at_once(const lane_operands& operands) {
    const auto how = std::bit_cast<settings>(operands.options);
    const bool is_whole = operands.lanes == all_lanes;
    std::array<row, results> spare;
    result_rows to{};
    for (std::size_t index = 0; index < results; ++index) {
      to[index] = is_whole ? operands.results[index] : &spare[index];
    }
    // Rows are the same or apart, so no lane depends on another.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int lane = 0; lane < warp_size; ++lane) {
      one_lane(how, operands.sources, to, lane, std::index_sequence_for<Words...>{});
    }
    if (is_whole) return;
    for (std::size_t index = 0; index < results; ++index) {
      copy_lanes(operands.lanes, spare[index], *operands.results[index]);
    }
  }
};

// For what is rare or can't be vectorised.
template <auto Compute>
constexpr loop plain{lanewise<Compute>::lane_by_lane, lanewise<Compute>::results, lanewise<Compute>::sources};

// For what is common and has no branches.
template <auto Compute>
loop vectorised() {
  loop chosen = plain<Compute>;
  if (has_wide_vectors()) chosen.run = lanewise<Compute>::all_at_once;
  return chosen;
}

// Applies a function of one element to each element of a type that may be packed.
template <auto Compute, class... Words>
word each_element(settings how, Words... sources) {
  const number_type& element = how.to();
  word result = 0;
  for (unsigned shift = 0; shift < element.count * element.bits; shift += element.bits) {
    result |= (Compute(how, (sources >> shift) & element.mask...) & element.mask) << shift;
  }
  return result;
}

template <auto Compute, class... Words>
constexpr loop packed_loop(word (* /*compute*/)(settings, Words...)) {
  return plain<each_element<Compute, Words...>>;
}

template <auto Compute>
constexpr loop packed = packed_loop<Compute>(Compute);

template <auto Compute>
loop vectorised_unless_packed(const number_type& operands) {
  return operands.count == 1 ? vectorised<Compute>() : packed<Compute>;
}

}  // namespace muster::check::operations
