#pragma once

// The edge points near a circle, as seen from its centre.

#include <cmath>
#include <cstdint>

#include "hough_circles/edge_points.hpp"

namespace muster::detail {

// An edge point that faces the centre.
struct spoke {
  float length;
  float x;  // its direction from the centre, of length 1
  float y;
  int polarity;  // 1 if the outside is the brighter, else 0
};

// The points within `half_width` of a circle. One faces the centre if the sine of the angle between its
// normal and its spoke is at most `max_sine`.
class ring {
 public:
  MUSTER_HOST_DEVICE ring(float x, float y, float radius, float half_width, float max_sine)
      : x_(x),
        y_(y),
        outer_(radius + half_width),
        inner_squared_(squared(larger(radius - half_width, shortest_spoke))),
        outer_squared_(squared(outer_)),
        max_cross_squared_(squared(times(max_sine, float{unit_length}))) {}

  [[nodiscard]] MUSTER_HOST_DEVICE square_range columns(const edge_squares& squares) const {
    return square_range::covering(x_ - outer_, x_ + outer_, squares.across);
  }
  [[nodiscard]] MUSTER_HOST_DEVICE square_range rows(const edge_squares& squares) const {
    return square_range::covering(y_ - outer_, y_ + outer_, squares.down);
  }

  // From the centre to where a square's steps start.
  [[nodiscard]] MUSTER_HOST_DEVICE float left_of(int column) const {
    return static_cast<float>(column * square_side - 1) - x_;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE float top_of(int row) const {
    return static_cast<float>(row * square_side - 1) - y_;
  }

  // False only if the square has no point in the ring.
  [[nodiscard]] MUSTER_HOST_DEVICE bool crosses(int column, int row) const {
    constexpr float to_middle = (square_side + 1) / 2.0F;
    constexpr float to_side = to_middle + 0.25F;  // with room for rounding
    const float dx = std::abs(left_of(column) + to_middle);
    const float dy = std::abs(top_of(row) + to_middle);
    return squared(larger(dx - to_side, 0.0F)) + squared(larger(dy - to_side, 0.0F)) <= outer_squared_ &&
           squared(dx + to_side) + squared(dy + to_side) >= inner_squared_;
  }

  // For a point in the ring, calls facing(spoke) or else astray(dx, dy).
  template <class Facing, class Astray>
  MUSTER_HOST_DEVICE void sort(edge_point point, float left, float top, const Facing& facing,
                               const Astray& astray) const {
    const float dx = left + times(static_cast<float>(point.x), 1.0F / steps_per_pixel);
    const float dy = top + times(static_cast<float>(point.y), 1.0F / steps_per_pixel);
    const float length_squared = squared(dx) + squared(dy);
    if (length_squared < inner_squared_ || length_squared > outer_squared_) return;
    const auto normal_x = static_cast<float>(point.normal_x);
    const auto normal_y = static_cast<float>(point.normal_y);
    if (squared(times(dx, normal_y) - times(dy, normal_x)) > times(max_cross_squared_, length_squared)) {
      astray(dx, dy);
      return;
    }
    const float length = std::sqrt(length_squared);
    const float inverse = 1 / length;
    facing(spoke{length, times(dx, inverse), times(dy, inverse),
                 times(dx, normal_x) + times(dy, normal_y) > 0 ? 1 : 0});
  }

  [[nodiscard]] MUSTER_HOST_DEVICE float inner_squared() const { return inner_squared_; }
  [[nodiscard]] MUSTER_HOST_DEVICE float outer_squared() const { return outer_squared_; }

 private:
  static constexpr float shortest_spoke = 0.5F;

  MUSTER_HOST_DEVICE static float squared(float value) { return times(value, value); }

  float x_;
  float y_;
  float outer_;
  float inner_squared_;
  float outer_squared_;
  float max_cross_squared_;
};

}  // namespace muster::detail
