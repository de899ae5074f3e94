#pragma once

#include <cstdint>

#include "core/ranking.hpp"
#include "core/sample_keys.hpp"

namespace muster::detail {

// A keypoint's bits, rearranged so that keep_strongest's order is plain integer order. It tells apart any two
// keypoints whose bytes differ, so every correct sort agrees. A GPU loads it with one instruction.
struct alignas(16) keypoint_key {
  std::uint32_t weakness;
  std::uint32_t y;
  std::uint32_t x;
  std::uint32_t zero;

  // The subtraction wraps the NaNs past +infinity round to the weak end, beside the others.
  MUSTER_HOST_DEVICE static keypoint_key of(const keypoint& item) {
    const auto key_of = [](float value) { return key_of_float_bits(same_bits<std::uint32_t>(value)); };
    return {positive_infinity_key - key_of(item.score), key_of(item.y), key_of(item.x), 0};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE keypoint item() const {
    return {float_of_key(x), float_of_key(y), float_of_key(positive_infinity_key - weakness)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const keypoint_key& other, bool or_equal = false) const {
    return words_precede({weakness, y, x}, {other.weakness, other.y, other.x}, or_equal);
  }
};

struct keypoint_maker {
  template <class Key>
  MUSTER_HOST_DEVICE keypoint operator()(int /*frame*/, const Key& key) const {
    return key.item();
  }
};

}  // namespace muster::detail
