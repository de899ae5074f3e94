#pragma once

// A one-channel image whose sample type is known at run time, read a pixel at a time.

#include <cstdint>

#include "core/option_checks.hpp"
#include "core/sample_keys.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

struct score_image {
  region samples;
  sample_keys keys;

  static score_image checked(const call& call, const any_view& scores) {
    call.check_samples("scores", scores, 1);
    if (!scores.is_image())
      call.fail(error_code::invalid_argument, "scores is an array; it must be an image");
    check_image_within(call, "scores", scores.region(), max_keypoint_side);
    return {scores.region(), sample_keys::of(scores.type())};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int width() const { return static_cast<int>(samples.width); }
  [[nodiscard]] MUSTER_HOST_DEVICE int height() const { return samples.height; }

  // Exact if Real is double.
  template <class Real>
  [[nodiscard]] MUSTER_HOST_DEVICE Real value(int x, int y, int frame) const {
    const std::byte* row = samples.row(y, frame);
    if (keys.is_float) return reinterpret_cast<const float*>(row)[x];
    const auto of_bits = [&](std::uint32_t bits) {
      return static_cast<Real>(std::int64_t{bits ^ keys.sign_bit} - keys.sign_bit);
    };
    if (samples.item_size == 1) return of_bits(reinterpret_cast<const std::uint8_t*>(row)[x]);
    if (samples.item_size == 2) return of_bits(reinterpret_cast<const std::uint16_t*>(row)[x]);
    return of_bits(reinterpret_cast<const std::uint32_t*>(row)[x]);
  }
};

}  // namespace muster::detail
