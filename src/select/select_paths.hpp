#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "core/sample_keys.hpp"
#include "muster/detail/selection.hpp"
#include "muster/select.hpp"

namespace muster::detail {

// A ready-made test, as the keys from `first` to `first + span`. They wrap round at the end of the type, so
// "not zero" is one range too.
struct key_range {
  sample_keys keys;
  std::uint32_t first = 0;
  std::uint32_t span = 0;
  bool empty = false;

  MUSTER_HOST_DEVICE static key_range of(const sample_keys& keys, std::int64_t first, std::int64_t last) {
    return {keys, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last - first), last < first};
  }

  // For a range that isn't empty. Bits is the unsigned type of the sample's size.
  template <class Bits>
  [[nodiscard]] MUSTER_HOST_DEVICE bool contains(Bits bits) const {
    const std::uint32_t key = sizeof(Bits) == sizeof(float) ? keys.key(bits) : bits ^ keys.sign_bit;
    return static_cast<Bits>(key - first) <= span;
  }
};

inline constexpr auto incomplete_level_bits = std::bit_cast<std::uint64_t>(incomplete_level);

// Bounds in the context's memory. Null data if there are none.
struct frame_levels {
  const double* data = nullptr;
  int step = 0;  // 0 if one level serves every frame

  [[nodiscard]] MUSTER_HOST_DEVICE double of(int frame) const { return data[frame * step]; }

  [[nodiscard]] MUSTER_HOST_DEVICE bool is_incomplete(int frame) const {
    return data != nullptr && same_bits<std::uint64_t>(of(frame)) == incomplete_level_bits;
  }
};

// A checked value_test: the keys that its fixed bounds pass, which each frame's levels may narrow.
struct key_test {
  key_range fixed;
  frame_levels above = {};
  frame_levels below = {};

  [[nodiscard]] MUSTER_HOST_DEVICE bool has_levels() const {
    return above.data != nullptr || below.data != nullptr;
  }

  // After the selection has written `states`.
  MUSTER_HOST_DEVICE void pass_on_losses(int frame, list_state* states) const {
    if (above.is_incomplete(frame) || below.is_incomplete(frame)) states[frame].incomplete = 1;
  }

  // For integers, with none of the search that a GPU's every thread would repeat.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t first_above(double level) const {
    return fixed.keys.is_float ? fixed.keys.first_above(level) : fixed.keys.first_at_least(floor(level) + 1);
  }

  // Valid only where the levels can be reached.
  [[nodiscard]] MUSTER_HOST_DEVICE key_range range_of(int frame) const {
    if (!has_levels()) return fixed;
    const sample_keys& keys = fixed.keys;
    std::int64_t first = fixed.first;
    std::int64_t last = first + fixed.span;
    if (above.data != nullptr) {
      const double level = above.of(frame);
      first = std::isnan(level) ? last + 1 : larger(first, first_above(level));
    }
    if (below.data != nullptr) {
      const double level = below.of(frame);
      last = std::isnan(level) ? first - 1 : smaller(last, keys.first_at_least(level) - 1);
    }
    return key_range::of(keys, first, fixed.empty ? first - 1 : last);
  }
};

// The levels suit an input of `batch` frames, and lie apart from each of the call's outputs.
key_test checked_test(const call& call, const value_test& test, sample_type type, int batch,
                      std::initializer_list<region> outputs);

// The fixed range isn't empty, and the input has one channel.
void select_keys_on_cpu(call& call, const selection& job, const key_test& test);
void select_keys_on_gpu(call& call, const selection& job, const key_test& test);

}  // namespace muster::detail
