#pragma once

#include <cstdint>

#include "core/sample_keys.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// The output's order. It tells apart any two keypoints whose bytes differ, so every correct sort agrees.
struct stronger_keypoint {
  MUSTER_HOST_DEVICE static std::uint32_t key_of(float value) {
    return key_of_float_bits(same_bits<std::uint32_t>(value));
  }

  // The addition wraps the NaNs past +infinity round to the bottom, beside the others.
  MUSTER_HOST_DEVICE static std::uint32_t strength_of(float score) {
    return key_of(score) + ~positive_infinity_key;
  }

  // Nothing goes after it, so it can pad a sort.
  MUSTER_HOST_DEVICE static keypoint weakest() {
    return {float_of_key(UINT32_MAX), float_of_key(UINT32_MAX), float_of_key(positive_infinity_key + 1)};
  }

  MUSTER_HOST_DEVICE bool operator()(const keypoint& a, const keypoint& b) const {
    if (strength_of(a.score) != strength_of(b.score)) return strength_of(a.score) > strength_of(b.score);
    return key_of(a.y) != key_of(b.y) ? key_of(a.y) < key_of(b.y) : key_of(a.x) < key_of(b.x);
  }
};

// One checked keep_strongest, of one frame or more.
struct strongest_job {
  list_view<const keypoint> input;
  list_view<keypoint> output;
  std::int64_t count = 0;

  // The most items that a frame's output stores.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t room() const {
    return smaller(count, smaller(input.capacity(), output.capacity()));
  }

  [[nodiscard]] MUSTER_HOST_DEVICE list_state state_of(int frame) const {
    const list_view<const keypoint> items = input.frame(frame);
    return {.found = static_cast<std::uint64_t>(smaller(count, items.stored())),
            .incomplete = items.whole() ? 0U : 1U};
  }
};

void keep_strongest_on_cpu(call& call, const strongest_job& job);
void keep_strongest_on_gpu(call& call, const strongest_job& job);

}  // namespace muster::detail
