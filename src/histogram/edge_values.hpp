#pragma once

// Turns the edges of bins into doubles, for the operations that read a level off a histogram.

#include <cmath>
#include <cstdint>

#include "histogram/edges.hpp"

namespace muster::detail {

// Numbers the doubles in order, with both zeros at 0.
MUSTER_HOST_DEVICE inline std::int64_t number_of_double(double value) {
  const auto magnitude = same_bits<std::int64_t>(fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

MUSTER_HOST_DEVICE inline double double_of_number(std::int64_t number) {
  return number < 0 ? -same_bits<double>(-number) : same_bits<double>(number);
}

// The least double at or past an edge, from 0 to `bins`.
MUSTER_HOST_DEVICE inline double first_value(const edge_rule& edges, int edge) {
  if (edges.given != nullptr) return edges.given[edge];
  if (edges.low == 0 && edges.high == edges.bins) return edge;

  const double estimate = edges.estimate(edge);
  std::int64_t first = number_of_double(estimate - edges.slack());
  std::int64_t last = number_of_double(estimate + edges.slack());
  const auto narrow_at = [&](std::int64_t number) {
    if (number < first || number >= last) return;
    if (edges.is_before(double_of_number(number), edge)) {
      first = number + 1;
    } else {
      last = number;
    }
  };
  narrow_at(number_of_double(estimate));
  narrow_at(number_of_double(estimate) - 1);
  // The floor of the mean, with no sum that could overflow.
  while (first < last) narrow_at((first & last) + ((first ^ last) >> 1));
  return double_of_number(first);
}

// The greatest double before an edge.
MUSTER_HOST_DEVICE inline double last_value_before(const edge_rule& edges, int edge) {
  return double_of_number(number_of_double(first_value(edges, edge)) - 1);
}

}  // namespace muster::detail
