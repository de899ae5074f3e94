#pragma once

// Near a corner, each gradient is at right angles to the line from its pixel to the corner. A step samples a
// window round the estimate, and moves to the point that fits that best, by weighted least squares.
//
// A cell's weight is divided by its gradient's size, so it pulls in proportion to that and not to its square.
// Only then do the cells across a sharp edge balance exactly on it, wherever it lies among the pixels.
//
// The sums are floats, so both back ends take them in one order. The window's cells are numbered along rows
// that are `stride` long. Cell n adds to partial sum n mod 32, and then the upper half of the partial sums is
// added to the lower until one is left.

#include <cmath>

#include "core/exact_math.hpp"
#include "refine/refine_paths.hpp"

namespace muster::detail {

inline constexpr int partial_sums = 32;

// The window, within a patch of samples that has one more on every side, within the pixels that those lie
// among.
struct corner_window {
  int radius;

  [[nodiscard]] MUSTER_HOST_DEVICE constexpr int side() const { return 2 * radius + 1; }
  [[nodiscard]] MUSTER_HOST_DEVICE constexpr int patch_side() const { return side() + 2; }
  [[nodiscard]] MUSTER_HOST_DEVICE constexpr int stride() const { return side() + 3; }
  [[nodiscard]] MUSTER_HOST_DEVICE constexpr int cells() const { return side() * stride(); }
  [[nodiscard]] MUSTER_HOST_DEVICE constexpr int patch_cells() const { return patch_side() * stride(); }

  // A CPU worker has this many arrays, each with room for the pixels and for a vector to run past them.
  static constexpr int cpu_arrays = 5;
  [[nodiscard]] constexpr int array_length() const {
    return (divide_up(stride() * stride(), partial_sums) + 1) * partial_sums;
  }
};

// A patch's first sample, as a pixel and the way from there to the next.
struct patch_origin {
  int x;
  int y;
  float fraction_x;
  float fraction_y;

  MUSTER_HOST_DEVICE static patch_origin round(double x, double y, int radius) {
    const double whole_x = floor(x);
    const double whole_y = floor(y);
    return {static_cast<int>(whole_x) - radius - 1, static_cast<int>(whole_y) - radius - 1,
            static_cast<float>(x - whole_x), static_cast<float>(y - whole_y)};
  }
};

// Added to a gradient's size, so that a flat cell divides by something.
inline constexpr float least_gradient = 0x1p-10F;

// The step solves [xx xy; xy yy] step = (x, y).
struct gradient_sums {
  float xx;
  float xy;
  float yy;
  float x;
  float y;
};

// Edges that meet at under about 2° would leave the corner anywhere along them.
inline constexpr double least_determinant_per_squared_trace = 0x1p-12;

// sums_at(patch_origin) gives the window's gradient_sums.
MUSTER_CALLS_EITHER_SIDE
template <class SumsAt>
MUSTER_HOST_DEVICE keypoint refined_corner(const corner_refinement& job, const keypoint& start,
                                           SumsAt& sums_at) {
  const refine_corners_options& options = job.options;
  double x = start.x;
  double y = start.y;
  if (!is_in_image(x, y, job.image)) return start;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    const gradient_sums sums = sums_at(patch_origin::round(x, y, options.radius));
    const double xx = sums.xx;
    const double xy = sums.xy;
    const double yy = sums.yy;
    const double determinant = times(xx, yy) - times(xy, xy);
    if (determinant <= times(times(xx + yy, xx + yy), least_determinant_per_squared_trace)) return start;
    const double step_x = (times(yy, double{sums.x}) - times(xy, double{sums.y})) / determinant;
    const double step_y = (times(xx, double{sums.y}) - times(xy, double{sums.x})) / determinant;
    x += step_x;
    y += step_y;
    if (!is_in_image(x, y, job.image) || fabs(x - start.x) > options.radius ||
        fabs(y - start.y) > options.radius)
      return start;
    if (times(step_x, step_x) + times(step_y, step_y) <= times(options.epsilon, options.epsilon)) break;
  }
  return {static_cast<float>(x), static_cast<float>(y), start.score};
}

}  // namespace muster::detail
