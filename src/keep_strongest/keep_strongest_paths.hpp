#pragma once

#include <cstdint>

#include "core/sample_keys.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// A keypoint's bits, rearranged so that the output's order is plain integer order. It tells apart any two
// keypoints whose bytes differ, so every correct sort agrees.
struct keypoint_key {
  std::uint32_t weakness;
  std::uint32_t y;
  std::uint32_t x;

  // The subtraction wraps the NaNs past +infinity round to the weak end, beside the others.
  MUSTER_HOST_DEVICE static keypoint_key of(const keypoint& item) {
    const auto key_of = [](float value) { return key_of_float_bits(same_bits<std::uint32_t>(value)); };
    return {positive_infinity_key - key_of(item.score), key_of(item.y), key_of(item.x)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE keypoint item() const {
    return {float_of_key(x), float_of_key(y), float_of_key(positive_infinity_key - weakness)};
  }

  // Whether this goes before `other`, with no branch. Equal keys count if `or_equal` is 1.
  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const keypoint_key& other,
                                                 std::uint32_t or_equal = 0) const {
    const std::uint64_t major = std::uint64_t{weakness} << 32 | y;
    const std::uint64_t other_major = std::uint64_t{other.weakness} << 32 | other.y;
    return major == other_major ? x < std::uint64_t{other.x} + or_equal : major < other_major;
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
