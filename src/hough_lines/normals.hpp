#pragma once

// Which bin a pixel votes for at each angle. Every float step is OpenCV's, in OpenCV's order.

#include <cstdint>

#include "core/exact_math.hpp"
#include "core/sample_keys.hpp"
#include "muster/line_grid.hpp"

namespace muster::detail {

// Adding this rounds a float below 2²² to a whole number, half to even, and leaves that in the low bits.
inline constexpr float rounder = 0x1.8p23F;
inline constexpr std::int32_t rounder_bits = 0x4B40'0000;

// The unit normal of one angle's lines, divided by the rho step. A "step" is a rho in those units: a bin,
// counted from that of the origin.
struct normal {
  float cosine;
  float sine;

  [[nodiscard]] MUSTER_HOST_DEVICE float project(float x, float y) const {
    return times(x, cosine) + times(y, sine);
  }

  // The step plus rounder_bits.
  [[nodiscard]] MUSTER_HOST_DEVICE std::int32_t biased_step(float x, float y) const {
    return same_bits<std::int32_t>(project(x, y) + rounder);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int step(int x, int y) const {
    return biased_step(static_cast<float>(x), static_cast<float>(y)) - rounder_bits;
  }

  // The least step of any pixel of a rectangle, given its first and last. Rounding keeps order, so it is
  // exact.
  [[nodiscard]] MUSTER_HOST_DEVICE int least_step(point first, point last) const {
    return step(cosine < 0 ? last.x : first.x, sine < 0 ? last.y : first.y);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int greatest_step(point first, point last) const {
    return step(cosine < 0 ? first.x : last.x, sine < 0 ? first.y : last.y);
  }
};

// A bound on how many different steps a rectangle's pixels have at one angle.
inline std::int64_t steps_across(int width, int height, const line_grid& grid) {
  constexpr int rounding_margin = 4;
  return static_cast<std::int64_t>(std::hypot(width, height) / grid.rho_step) + rounding_margin;
}

struct alignas(16) angle_entry {
  detail::normal normal;
  int least_step;  // of the whole image
  int zero = 0;    // as padding it would be loaded but never stored
};

// Makes the table of angles. Each angle is the one before plus the step, with the error that this gathers.
class angle_walk {
 public:
  explicit angle_walk(const line_space& space)
      : theta_(static_cast<float>(space.grid().min_theta)),
        theta_step_(static_cast<float>(space.grid().theta_step)),
        steps_per_pixel_(1 / static_cast<float>(space.grid().rho_step)),
        last_pixel_{larger(space.image().width - 1, 0), larger(space.image().height - 1, 0)} {}

  MUSTER_HOST_DEVICE void advance(int angles) {
    for (int angle = 0; angle < angles; ++angle) theta_ += theta_step_;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE angle_entry entry() const {
    const direction<double> unit = direction_of(theta_);
    const normal scaled{static_cast<float>(unit.cosine * steps_per_pixel_),
                        static_cast<float>(unit.sine * steps_per_pixel_)};
    return {scaled, scaled.least_step({0, 0}, last_pixel_)};
  }

 private:
  float theta_;
  float theta_step_;
  float steps_per_pixel_;
  point last_pixel_;
};

}  // namespace muster::detail
