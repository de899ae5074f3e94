#pragma once

#include <cstdint>

#include "core/sample_keys.hpp"
#include "muster/detail/selection.hpp"

namespace muster::detail {

// A ready-made test, as the keys from `first` to `first + span`. They wrap round at the end of the type, so
// "not zero" is one range too.
struct key_range {
  sample_keys keys;
  std::uint32_t first = 0;
  std::uint32_t span = 0;
  bool empty = false;

  // Bits is the unsigned type of the sample's size.
  template <class Bits>
  [[nodiscard]] MUSTER_HOST_DEVICE bool contains(Bits bits) const {
    const std::uint32_t key = sizeof(Bits) == sizeof(float) ? keys.key(bits) : bits ^ keys.sign_bit;
    return static_cast<Bits>(key - first) <= span;
  }
};

// The range isn't empty, and the input has one channel.
void select_keys_on_cpu(call& call, const selection& job, const key_range& range);
void select_keys_on_gpu(call& call, const selection& job, const key_range& range);

}  // namespace muster::detail
