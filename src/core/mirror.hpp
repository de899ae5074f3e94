#pragma once

#include "muster/detail/config.hpp"

namespace muster::detail {

// The pixel that stands at any position, when a row or column of `size` is mirrored at both ends.
MUSTER_HOST_DEVICE inline int mirrored(int position, int size) {
  if (position >= 0 && position < size) return position;
  const int period = larger(2 * (size - 1), 1);
  const int phase = larger(position, -position) % period;
  return smaller(phase, period - phase);
}

}  // namespace muster::detail
