#pragma once

// Sixty-four pixels of a row as the bits of a word, the leftmost lowest. A run is set bits side by side.

#include <cstdint>

#include "muster/detail/config.hpp"

namespace muster::detail {

MUSTER_HOST_DEVICE inline std::uint64_t widened(std::uint64_t bits) { return bits | bits << 1 | bits >> 1; }

MUSTER_HOST_DEVICE inline std::uint64_t run_starts(std::uint64_t bits) { return bits & ~(bits << 1); }

// The runs of `bits` that hold any of `seeds`, which are among them. A carry takes each seed to its run's
// upper end, and doubling steps take it down.
inline std::uint64_t runs_holding(std::uint64_t bits, std::uint64_t seeds) {
  std::uint64_t found = seeds | (bits & ~(bits + seeds));
  for (int step = 1; step < 64 && (found >> step & bits & ~found) != 0; step *= 2) {
    found |= found >> step & bits;
    bits &= bits >> step;
  }
  return found;
}

}  // namespace muster::detail
