#pragma once

// The edge points near a circle, as seen from its centre.

#include <cmath>
#include <cstdint>

#include "hough_circles/edge_points.hpp"

namespace muster::detail {

// From the centre, in pixels.
struct offset {
  float x;
  float y;
};

MUSTER_HOST_DEVICE inline offset offset_of(edge_point point, offset square) {
  constexpr float step = 1.0F / steps_per_pixel;
  return {square.x + times(static_cast<float>(point.x), step),
          square.y + times(static_cast<float>(point.y), step)};
}

// An edge point that faces the centre.
struct spoke {
  float length;
  float x;  // its direction from the centre, of length 1
  float y;
  int polarity;  // 1 if the outside is the brighter, else 0
  float cross;   // of its offset and its normal
};

MUSTER_HOST_DEVICE inline float cross_of(edge_point point, offset at) {
  return times(at.x, static_cast<float>(point.normal_y)) - times(at.y, static_cast<float>(point.normal_x));
}

MUSTER_HOST_DEVICE inline spoke spoke_of(edge_point point, offset at) {
  const float length = std::sqrt(times(at.x, at.x) + times(at.y, at.y));
  const float inverse = 1 / length;
  const float outward =
      times(at.x, static_cast<float>(point.normal_x)) + times(at.y, static_cast<float>(point.normal_y));
  return {length, times(at.x, inverse), times(at.y, inverse), outward > 0 ? 1 : 0, cross_of(point, at)};
}

struct ignore_astray {
  MUSTER_HOST_DEVICE void operator()(offset /*at*/) const {}
};

// The points within `half_width` of a circle. One faces the centre if the sine of the angle between its
// normal and its spoke is at most `max_sine`.
class ring {
 public:
  MUSTER_HOST_DEVICE ring(float x, float y, float radius, float half_width, float max_sine)
      : x_(snapped(x)),
        y_(snapped(y)),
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

  // Where a square's steps start.
  [[nodiscard]] MUSTER_HOST_DEVICE offset start_of(int column, int row) const {
    return {static_cast<float>(column * square_side - 1) - x_,
            static_cast<float>(row * square_side - 1) - y_};
  }

  // False only if the square has no point in the ring.
  [[nodiscard]] MUSTER_HOST_DEVICE bool crosses(int column, int row) const {
    constexpr float to_middle = (square_side + 1) / 2.0F;
    constexpr float to_side = to_middle + 0.25F;  // with room for rounding
    const float dx = std::abs(start_of(column, row).x + to_middle);
    const float dy = std::abs(start_of(column, row).y + to_middle);
    return squared(larger(dx - to_side, 0.0F)) + squared(larger(dy - to_side, 0.0F)) <= outer_squared_ &&
           squared(dx + to_side) + squared(dy + to_side) >= inner_squared_;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool holds(offset at) const {
    const float length_squared = squared(at.x) + squared(at.y);
    return length_squared >= inner_squared_ && length_squared <= outer_squared_;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool is_faced_by(edge_point point, offset at) const {
    return squared(cross_of(point, at)) <= times(max_cross_squared_, squared(at.x) + squared(at.y));
  }

  // For the CPU, which asks those two of a vector of points at a time.
  [[nodiscard]] float inner_squared() const { return inner_squared_; }
  [[nodiscard]] float outer_squared() const { return outer_squared_; }
  [[nodiscard]] float max_cross_squared() const { return max_cross_squared_; }

 private:
  static constexpr float shortest_spoke = 0.5F;

  MUSTER_HOST_DEVICE static float squared(float value) { return times(value, value); }

  // With the centre on a grid of 1/64 pixel, every offset from it is exact.
  MUSTER_HOST_DEVICE static float snapped(float value) {
    return times(static_cast<float>(nearest_int(times(value, 64.0F))), 1 / 64.0F);
  }

  float x_;
  float y_;
  float outer_;
  float inner_squared_;
  float outer_squared_;
  float max_cross_squared_;
};

}  // namespace muster::detail
