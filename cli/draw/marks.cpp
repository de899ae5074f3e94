#include "draw/marks.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace muster::cli {
namespace {

// Sizes are for a canvas up to this long, and grow with a longer one so that they show when it is reduced.
constexpr double reference_side = 1000;
constexpr double weakest_radius = 1.5;
constexpr double strongest_radius = 6;

// OpenCV draws between pixels when given fixed-point coordinates.
constexpr int fraction_bits = 4;

int fixed_point(double value) { return cvRound(value * (1 << fraction_bits)); }

// `strength` is from 0 to 1.
cv::Scalar colour_of(double strength) {
  const cv::Scalar green{170, 255, 60};
  const cv::Scalar yellow{50, 230, 255};
  const cv::Scalar red{90, 60, 255};
  const double step = 2 * strength;
  return step < 1 ? green + (yellow - green) * step : yellow + (red - yellow) * (step - 1);
}

}  // namespace

void mark_pixel(cv::Mat& canvas, int x, int y) {
  const cv::Vec3b magenta{200, 0, 255};
  canvas.at<cv::Vec3b>(y, x) = magenta;
}

void mark_keypoints(cv::Mat& canvas, std::vector<keypoint> keypoints) {
  if (keypoints.empty()) return;
  std::ranges::stable_sort(keypoints, {}, &keypoint::score);  // the strongest end up on top
  const double weakest = keypoints.front().score;
  const double spread = keypoints.back().score - weakest;
  const double zoom = std::max(1.0, std::max(canvas.cols, canvas.rows) / reference_side);
  for (const keypoint& corner : keypoints) {
    const double strength = spread > 0 ? (corner.score - weakest) / spread : 1;
    const double radius = zoom * std::lerp(weakest_radius, strongest_radius, strength);
    cv::circle(canvas, {fixed_point(corner.x), fixed_point(corner.y)}, fixed_point(radius),
               colour_of(strength), static_cast<int>(zoom), cv::LINE_AA, fraction_bits);
  }
}

}  // namespace muster::cli
