#pragma once

// The integer operations that more than one family of instructions needs.

#include <algorithm>

#include "check/machine/arithmetic/types.hpp"

namespace muster::check::operations {

inline word add(settings how, word a, word b) { return (a + b) & how.to().mask; }
inline word bitwise_and(settings how, word a, word b) { return a & b & how.to().mask; }
inline word bitwise_or(settings how, word a, word b) { return (a | b) & how.to().mask; }
inline word bitwise_xor(settings how, word a, word b) { return (a ^ b) & how.to().mask; }

template <bool Greatest>
word integer_extreme(settings how, word a, word b) {
  const number_type& number = how.to();
  return ((number.rank(a) > number.rank(b)) == Greatest ? a : b) & number.mask;
}

// `range` is any integer type but u64.
inline word saturate(const number_type& range, std::int64_t value) {
  return std::clamp<std::int64_t>(value, range.lowest(), range.highest());
}

}  // namespace muster::check::operations
