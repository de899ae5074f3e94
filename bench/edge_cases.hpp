#pragma once

// The frames that the edge sections time, and what OpenCV makes of them.

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <string>

#include "frames.hpp"
#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "report.hpp"

namespace muster::bench {

// What stretches 8 bits over a type's range, and leaves the edges as they are.
template <class Pixel>
inline constexpr int scale_of = sizeof(Pixel) == 1 ? 1 : 257;

inline cv::Mat deepened(const cv::Mat& frame) {
  cv::Mat deep;
  frame.convertTo(deep, CV_16U, scale_of<std::uint16_t>);
  return deep;
}

// On noise, a third of the pixels are then weak, and very few strong.
inline const canny_options nearly_all_weak{.low = 0, .high = 1250};

// A faint band that winds through the whole frame with square corners. Its outline is a single weak curve, an
// eighth of all the pixels, and is strong only at one end.
inline cv::Mat weak_spiral(frame_size size) {
  constexpr int thickness = 8;
  constexpr int turn = 2 * thickness;
  cv::Mat frame = cv::Mat::zeros(size.height, size.width, CV_8U);
  const auto fill = [&](cv::Point from, cv::Point to) { frame(cv::Rect{from, to}) = 20; };
  for (int inset = thickness; 2 * (inset + turn) < size.height; inset += turn) {
    const cv::Point end{size.width - inset, size.height - inset};
    fill({std::max(inset - turn, thickness), inset}, {end.x, inset + thickness});
    fill({end.x - thickness, inset}, end);
    fill({inset, end.y - thickness}, end);
    fill({inset, inset + turn}, {inset + thickness, end.y});
  }
  frame.at<std::uint8_t>(thickness, thickness) = 60;
  require(cv::countNonZero(edges_of(frame)) > size.width * size.height / 9, "the weak spiral's outline");
  return frame;
}

inline cv::Mat make_edge_frame(const std::string& content, frame_size size) {
  return content == "weak spiral" ? weak_spiral(size) : make_frame(content, size);
}

inline void opencv_canny(const cv::Mat& frame, cv::Mat& edges, const canny_options& options) {
  cv::Canny(frame, edges, options.low, options.high, 3, options.norm == gradient_norm::l2);
}

inline void opencv_blur(const cv::Mat& frame, cv::Mat& blurred, double sigma) {
  const int side = 2 * cvCeil(3 * sigma) + 1;
  cv::GaussianBlur(frame, blurred, {side, side}, sigma);
}

inline bool same_pixels(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF) == 0; }

// Whether a blur is within 1 level of the same Gaussian in floats.
inline bool is_blur_of(const cv::Mat& frame, const cv::Mat& blurred, double sigma) {
  cv::Mat exact;
  opencv_blur(cv::Mat_<float>(frame), exact, sigma);
  return cv::norm(exact, cv::Mat_<float>(blurred), cv::NORM_INF) < 1;
}

}  // namespace muster::bench
