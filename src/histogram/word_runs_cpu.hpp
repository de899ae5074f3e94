#pragma once

#include <cstdint>
#include <cstring>

#include "muster/detail/config.hpp"

namespace muster::detail {

// Counts 16-bit samples in one table, since spare ones wouldn't fit the cache. Additions to one counter wait
// for each other, so a group of samples that repeats, as in flat or dithered parts, is added only once.
inline void count_words(const std::uint16_t* samples, std::int64_t count, std::uint32_t* counters) {
  constexpr int group = 16;
  const std::uint16_t* end = samples + count;
  while (end - samples >= group) {
    const std::uint16_t* first = samples;
    std::uint32_t repeats = 1;
    for (samples += group; end - samples >= group && std::memcmp(samples, first, group * sizeof *first) == 0;
         samples += group) {
      ++repeats;
    }
    MUSTER_UNROLL
    for (int index = 0; index < group; ++index) counters[first[index]] += repeats;
  }
  for (; samples != end; ++samples) ++counters[*samples];
}

}  // namespace muster::detail
