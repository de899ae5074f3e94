#pragma once

// What Canny makes of a pixel before hysteresis. A ridge is a pixel whose gradient is longer than those of
// its two neighbours along that gradient. Those above the low threshold are candidates, and are weak or
// strong.

#include <cstdint>

#include "canny/canny_paths.hpp"
#include "core/sobel.hpp"

namespace muster::detail {

// tan 22.5°, as OpenCV rounds it. tan 67.5° is 2 more.
inline constexpr int tangent_bits = 15;
inline constexpr int tangent = 13'573;

// L2's is squared. Magnitude must hold 38 bits for that at 16 bits, and otherwise 21.
template <class Magnitude>
MUSTER_HOST_DEVICE Magnitude magnitude_of(gradient slope, gradient_norm norm) {
  if (norm == gradient_norm::l1) return larger(slope.x, -slope.x) + larger(slope.y, -slope.y);
  return Magnitude{slope.x} * slope.x + Magnitude{slope.y} * slope.y;
}

// A pixel is a ridge if its magnitude is above this. near(dx, dy) is a neighbour's, or 0 outside the image.
// Of two equal pixels in a row or a column, the first is the ridge.
template <class Near>
MUSTER_HOST_DEVICE auto rival_of(gradient slope, const Near& near) {
  const int across = larger(slope.x, -slope.x);
  const int down = larger(slope.y, -slope.y);
  const unsigned rise = static_cast<unsigned>(across) * tangent;  // 32 bits, at 16 bits a pixel
  const auto rise_rounded_down = static_cast<int>(rise >> tangent_bits);
  const auto rise_rounded_up = static_cast<int>(divide_up(rise, 1U << tangent_bits));
  const auto sideways = larger(near(-1, 0), near(1, 0) - 1);
  const auto upright = larger(near(0, -1), near(0, 1) - 1);
  const auto falling = larger(near(-1, -1), near(1, 1));
  const auto rising = larger(near(1, -1), near(-1, 1));
  const auto diagonal = (slope.x ^ slope.y) < 0 ? rising : falling;
  const auto steep = down > 2 * across + rise_rounded_down ? upright : diagonal;
  return down < rise_rounded_up ? sideways : steep;
}

enum class strength : std::uint8_t { none, weak, strong };

// One pixel by itself, for frames too thin or small for anything faster.
template <class Pixel>
MUSTER_HOST_DEVICE strength strength_at(const canny_job<Pixel>& job, int x, int y, int frame) {
  const auto near = [&](int dx, int dy) {
    const bool inside =
        x + dx >= 0 && x + dx < job.image.width() && y + dy >= 0 && y + dy < job.image.height();
    return inside ? magnitude_of<std::int64_t>(sobel_at(job.image, x + dx, y + dy, frame), job.rule.norm) : 0;
  };
  const std::int64_t own = near(0, 0);
  if (own <= job.rule.low || own <= rival_of(sobel_at(job.image, x, y, frame), near)) return strength::none;
  return own > job.rule.high ? strength::strong : strength::weak;
}

}  // namespace muster::detail
