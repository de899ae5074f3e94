#pragma once

// FAST's geometry and its score, written once for scalars, SIMD vectors and the GPU's packed pairs.

#include "muster/detail/config.hpp"

namespace muster::detail {

inline constexpr int ring_size = 16;
inline constexpr int ring_radius = 3;

// The ring's offsets, going round from straight below the centre.
MUSTER_HOST_DEVICE constexpr int ring_x(int index) {
  constexpr int offsets[ring_size] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  return offsets[index % ring_size];
}

MUSTER_HOST_DEVICE constexpr int ring_y(int index) { return ring_x(index + ring_size / 4); }

// Of all arcs of 9 pixels, the largest smallest value. `Order` has lower(a, b) and higher(a, b); with the two
// swapped, this is the smallest largest. Each run of 8 is shared by the arcs on either side of it.
MUSTER_CALLS_EITHER_SIDE
template <class Order, class Value>
MUSTER_HOST_DEVICE MUSTER_ALWAYS_INLINE Value best_arc(const Value (&ring)[ring_size]) {
  constexpr int runs = ring_size / 2;
  Value twos[runs];
  Value fours[runs];
  MUSTER_UNROLL
  for (int run = 0; run < runs; ++run) twos[run] = Order::lower(ring[2 * run], ring[2 * run + 1]);
  MUSTER_UNROLL
  for (int run = 0; run < runs; ++run) fours[run] = Order::lower(twos[run], twos[(run + 1) % runs]);

  Value best = Order::lower(Order::lower(fours[0], fours[2]), Order::higher(ring[ring_size - 1], ring[8]));
  MUSTER_UNROLL
  for (int run = 1; run < runs; ++run) {
    const Value ninth = Order::higher(ring[2 * run - 1], ring[(2 * run + 8) % ring_size]);
    best = Order::higher(best, Order::lower(Order::lower(fours[run], fours[(run + 2) % runs]), ninth));
  }
  return best;
}

}  // namespace muster::detail
