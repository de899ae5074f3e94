#include "draw/marks.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <tuple>

namespace muster::cli {
namespace {

// Sizes are for a canvas up to this long, and grow with a longer one so that they show when it is reduced.
constexpr double reference_side = 1000;
constexpr double weakest_radius = 1.2;
constexpr double strongest_radius = 5.5;
constexpr double line_width = 1.1;

// `strength` is from 0 to 1.
cv::Vec3d colour_of(double strength) {
  const cv::Vec3d cyan{255, 235, 40};
  const cv::Vec3d yellow{50, 230, 255};
  const cv::Vec3d red{90, 60, 255};
  const double step = 2 * strength;
  return step < 1 ? cyan + (yellow - cyan) * step : yellow + (red - yellow) * (step - 1);
}

// cv::circle makes a diamond of a ring this small.
void draw_ring(cv::Mat& canvas, cv::Point2d centre, double radius, double width, const cv::Vec3d& colour) {
  const int reach = cvCeil(radius + width);
  const cv::Rect around{cvRound(centre.x) - reach, cvRound(centre.y) - reach, 2 * reach + 1, 2 * reach + 1};
  const cv::Rect visible = around & cv::Rect{{}, canvas.size()};
  for (int y = visible.y; y < visible.br().y; ++y) {
    for (int x = visible.x; x < visible.br().x; ++x) {
      const double off_line = std::abs(cv::norm(cv::Point2d(x, y) - centre) - radius);
      const double covered = std::clamp((width + 1) / 2 - off_line, 0.0, 1.0);
      auto& pixel = canvas.at<cv::Vec3b>(y, x);
      pixel = cv::Vec3d(pixel) * (1 - covered) + colour * covered;
    }
  }
}

}  // namespace

void mark_pixel(cv::Mat& canvas, int x, int y) {
  const cv::Vec3b magenta{200, 0, 255};
  canvas.at<cv::Vec3b>(y, x) = magenta;
}

void mark_keypoints(cv::Mat& canvas, std::vector<keypoint> keypoints) {
  if (keypoints.empty()) return;
  // The strongest end up on top.
  std::ranges::sort(keypoints, {},
                    [](const keypoint& corner) { return std::tie(corner.score, corner.y, corner.x); });
  const double weakest = keypoints.front().score;
  const double spread = keypoints.back().score - weakest;
  const double zoom = std::max(1.0, std::max(canvas.cols, canvas.rows) / reference_side);
  for (const keypoint& corner : keypoints) {
    // Most corners are weak, and the root spreads them over more of the colours.
    const double strength = spread > 0 ? std::sqrt((corner.score - weakest) / spread) : 1;
    const double radius = zoom * std::lerp(weakest_radius, strongest_radius, strength);
    draw_ring(canvas, {corner.x, corner.y}, radius, zoom * line_width, colour_of(strength));
  }
}

}  // namespace muster::cli
