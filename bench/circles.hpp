#pragma once

// What the two sections of circles share.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "muster/hough_circles.hpp"

namespace muster::bench {

inline constexpr std::int64_t circle_capacity = 100'000;

// The results of one CPU thread, which the tests hold to the plain reference.
std::vector<circle> expected_circles(const cv::Mat& frame, const hough_circles_options& options);

}  // namespace muster::bench
