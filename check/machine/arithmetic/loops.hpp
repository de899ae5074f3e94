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

// So many are quicker to compute one by one.
inline constexpr int few_lanes = 2;

struct loop {
  lane_function run = nullptr;
  std::uint8_t results = 0;
  std::uint8_t sources = 0;
};

// Whether this processor can run what is marked MUSTER_WIDE_VECTORS.
bool has_wide_vectors();

[[MUSTER_WIDE_VECTORS]] void copy_lanes(lane_mask lanes, const row& from, row& to);

template <class Result>
inline constexpr std::size_t words_in = 1;

template <std::size_t Count>
inline constexpr std::size_t words_in<std::array<word, Count>> = Count;

template <auto Compute>
struct lanewise;

template <class Result, class... Words, Result (*Compute)(settings, Words...)>
struct lanewise<Compute> {
  static constexpr std::size_t results = words_in<Result>;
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

  [[gnu::noinline]] static void lane_by_lane(const lane_operands& operands) {
    const auto how = std::bit_cast<settings>(operands.options);
    for (lane_mask lanes = operands.lanes; lanes != 0; lanes &= lanes - 1) {
      one_lane(how, operands.sources, operands.results, first_lane(lanes),
               std::index_sequence_for<Words...>{});
    }
  }

  // Computes idle lanes too, which is harmless, and throws their results away.
  [[MUSTER_WIDE_VECTORS, gnu::flatten]] static void all_at_once(const lane_operands& operands) {
    if (std::popcount(operands.lanes) <= few_lanes) {
      lane_by_lane(operands);
      return;
    }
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

// Applies a function of one 16-bit element to both halves of a register.
template <auto Compute, class... Words>
word both_halves(settings how, Words... sources) {
  return (Compute(how, sources...) & 0xFFFF) | ((Compute(how, (sources >> 16)...) & 0xFFFF) << 16);
}

template <auto Compute, class... Words>
constexpr auto doubled(word (* /*compute*/)(settings, Words...)) {
  return both_halves<Compute, Words...>;
}

// These two suit a type whether it is packed or not.
template <auto Compute>
loop plain_elements(settings how) {
  return how.to().count == 1 ? plain<Compute> : plain<doubled<Compute>(Compute)>;
}

template <auto Compute>
loop vectorised_elements(settings how) {
  return how.to().count == 1 ? vectorised<Compute>() : vectorised<doubled<Compute>(Compute)>();
}

}  // namespace muster::check::operations
