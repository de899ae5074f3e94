#pragma once

#include <cstdint>

#include "muster/detail/config.hpp"

namespace muster::detail {

// A sum of counts that stops at its limit instead of wrapping, since a caller's counts can be any numbers.
struct sample_total {
  std::uint64_t count;

  [[nodiscard]] MUSTER_HOST_DEVICE bool overflowed() const { return count == UINT64_MAX; }

  MUSTER_HOST_DEVICE friend sample_total operator+(sample_total a, sample_total b) {
    return {a.count + smaller(b.count, ~a.count)};
  }
};

}  // namespace muster::detail
