#pragma once

#include "check/machine/arithmetic/decoding.hpp"

namespace muster::check::operations {

// A comparison is the set of outcomes that it accepts, in the low bits of settings::variant.
inline constexpr unsigned less = 1;
inline constexpr unsigned equal = 2;
inline constexpr unsigned greater = 4;
inline constexpr unsigned unordered = 8;

// Says whether there was one that suits the last type.
bool take_comparison(spelling& text);

// 0 or 1, for values that are read as signed.
inline word accepts(settings how, word a, word b) {
  const word outcomes = how.variant;
  return blend(mask_if_less(a, b), outcomes / less,
               blend(mask_if_less(b, a), outcomes / greater, outcomes / equal)) &
         1;
}

}  // namespace muster::check::operations
