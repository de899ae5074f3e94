#pragma once

// Turns the edges of bins into keys, with no rounding error.

#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "core/sample_keys.hpp"

namespace muster::detail {

// A sum of products, held without error as doubles that don't overlap, smallest first (Shewchuk, 1997).
class exact_sum {
 public:
  MUSTER_HOST_DEVICE void add_product(double a, double b) {
    const double product = times(a, b);
    add(fma(a, b, -product));
    add(product);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool is_negative() const {
    for (int index = count_ - 1; index >= 0; --index) {
      if (parts_[index] != 0) return parts_[index] < 0;
    }
    return false;
  }

 private:
  MUSTER_HOST_DEVICE void add(double term) {
    for (int index = 0; index < count_; ++index) {
      const double sum = term + parts_[index];
      const double taken = sum - term;
      parts_[index] = (term - (sum - taken)) + (parts_[index] - taken);
      term = sum;
    }
    parts_[count_++] = term;
  }

  static constexpr int max_products = 3;
  double parts_[2 * max_products] = {};
  int count_ = 0;
};

// The edges of a histogram: `given` if that isn't null, and otherwise even from `low` to `high`.
struct edge_rule {
  sample_keys keys;
  int bins = 0;
  const double* given = nullptr;
  double low = 0;
  double high = 0;

  // The first key at or past an edge, from 0 to `bins`.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t first_key(int edge) const {
    if (given != nullptr) return keys.first_at_least(given[edge]);

    // Rounded arithmetic brackets the edge, nearly always to one key or two, and exact tests bisect the rest.
    const double guess = estimate(edge);
    std::int64_t first = keys.first_at_least(guess - slack());
    std::int64_t last = keys.first_at_least(guess + slack());
    const auto narrow_at = [&](std::int64_t key) {
      if (key < first || key >= last) return;
      if (is_before(keys.value(key), edge)) {
        first = key + 1;
      } else {
        last = key;
      }
    };
    // Floats crowd round zero, where the bracket is wide but the estimate is usually exact.
    narrow_at(keys.first_at_least(guess));
    narrow_at(keys.first_at_least(guess) - 1);
    while (first < last) narrow_at(first + (last - first) / 2);
    return first;
  }

  // An even edge lies within slack() of its estimate.
  [[nodiscard]] MUSTER_HOST_DEVICE double estimate(int edge) const {
    return (low * (bins - edge) + high * edge) / bins;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE double slack() const {
    return larger(fabs(low), fabs(high)) * 0x1p-50 + 0x1p-1000;
  }

  // Whether value < low + edge × (high - low) / bins.
  [[nodiscard]] MUSTER_HOST_DEVICE bool is_before(double value, int edge) const {
    exact_sum difference;
    difference.add_product(value, bins);
    difference.add_product(-low, bins - edge);
    difference.add_product(-high, edge);
    return difference.is_negative();
  }
};

}  // namespace muster::detail
