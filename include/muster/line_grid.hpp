#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "muster/types.hpp"

namespace muster {

/// Limits of the Hough transforms. A call refuses anything larger with error_code::too_large.
inline constexpr int max_hough_side = 65'535;  ///< An image's width or height.
inline constexpr int max_hough_angles = 1 << 16;
inline constexpr int max_hough_rho_bins = 1 << 22;
inline constexpr std::int64_t max_hough_cells = std::int64_t{1} << 30;  ///< Angles × rho bins, for one frame.
inline constexpr std::int64_t max_hough_points = UINT32_MAX;            ///< The capacity of a list of points.

/// The lines x·cos(theta) + y·sin(theta) = rho that a Hough transform tries. Angles are in radians, within
/// two turns of 0. Both steps are rounded to float, as in OpenCV.
struct line_grid {
  double rho_step = 1;
  double theta_step = std::numbers::pi / 180;
  double min_theta = 0;

  /// No angle is past it, and half a turn from min_theta, which is the same lines again, is left out. Since
  /// the step is rounded, add half a step to be sure that this one is tried.
  double max_theta = std::numbers::pi;
};

/// The cells of a grid over an image of one size: what each row and column of an accumulator stands for.
class line_space {
 public:
  /// Throws if a step isn't positive and finite, the range is reversed, or a limit is passed.
  explicit line_space(extent image, const line_grid& grid = {});

  [[nodiscard]] MUSTER_HOST_DEVICE extent image() const { return image_; }
  [[nodiscard]] MUSTER_HOST_DEVICE const line_grid& grid() const { return grid_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int angles() const { return angles_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int rho_bins() const { return rho_bins_; }

  /// The bin of the lines through the origin.
  [[nodiscard]] MUSTER_HOST_DEVICE int zero_bin() const { return (rho_bins_ - 1) / 2; }

  [[nodiscard]] MUSTER_HOST_DEVICE float theta(int angle) const {
    // Unlike a plain product, this is rounded before the sum whatever the compiler may fuse.
    const float turned = std::fma(static_cast<float>(angle), static_cast<float>(grid_.theta_step), 0.0F);
    return static_cast<float>(grid_.min_theta) + turned;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE float rho(int bin) const {
    return static_cast<float>(bin - zero_bin()) * static_cast<float>(grid_.rho_step);
  }

 private:
  extent image_;
  line_grid grid_;
  int angles_ = 0;
  int rho_bins_ = 0;
};

}  // namespace muster
