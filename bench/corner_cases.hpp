#pragma once

// The frames that the corner sections time, and how their results are checked.

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <string>
#include <utility>

#include "edge_cases.hpp"
#include "muster/corners.hpp"

namespace muster::bench {

inline const find_corners_options tracker_options{.quality = 0.01, .min_distance = 10, .count = 1000};

// With cells of 2 pixels, every pixel is a tied candidate.
inline constexpr int checkerboard_cells[] = {2, 3, 4, 8, 32};

inline cv::Mat make_checkerboard(int cell, frame_size size) {
  cv::Mat frame(size.height, size.width, CV_8U);
  frame.forEach<std::uint8_t>([&](std::uint8_t& value, const int* place) {
    value = (place[0] / cell + place[1] / cell) % 2 == 0 ? 0 : UINT8_MAX;
  });
  return frame;
}

inline void opencv_response(const cv::Mat& frame, cv::Mat& response, const corner_response_options& options) {
  if (options.measure == corner_measure::harris) {
    cv::cornerHarris(frame, response, options.window, options.aperture, options.harris_k);
  } else {
    cv::cornerMinEigenVal(frame, response, options.window, options.aperture);
  }
}

inline bool is_response_of(const cv::Mat& frame, const cv::Mat& response,
                           const corner_response_options& options) {
  cv::Mat theirs;
  opencv_response(frame.clone(), theirs, options);  // of a crop, OpenCV would read the pixels around it
  return cv::norm(response, theirs, cv::NORM_INF) <= 1e-5 * cv::norm(theirs, cv::NORM_INF);
}

inline void opencv_features(const cv::Mat& frame, std::vector<cv::Point2f>& corners,
                            const find_corners_options& options) {
  cv::goodFeaturesToTrack(frame, corners, static_cast<int>(options.count.value_or(0)), options.quality,
                          options.min_distance, cv::noArray(), options.window, options.aperture,
                          options.measure == corner_measure::harris, options.harris_k);
}

// The tiling ties each corner with its mirror images, and OpenCV's rounding picks among those, so this
// compares the corners' scores, rank by rank.
inline bool are_features_of(const cv::Mat& frame, const std::vector<keypoint>& corners,
                            const find_corners_options& options) {
  cv::Mat response;
  opencv_response(frame.clone(), response,
                  {options.measure, options.harris_k, options.window, options.aperture});
  std::vector<cv::Point2f> theirs;
  opencv_features(frame.clone(), theirs, options);
  const auto is_close = [](double a, double b) { return std::abs(a - b) <= 0.01 * b; };
  const std::size_t shared = std::min(corners.size(), theirs.size());
  for (std::size_t rank = 0; rank < shared; ++rank) {
    const float score = response.at<float>(cv::Point2f{corners[rank].x, corners[rank].y});
    if (!is_close(corners[rank].score, score) || !is_close(score, response.at<float>(theirs[rank])))
      return false;
  }
  return is_close(static_cast<double>(corners.size()), static_cast<double>(theirs.size()));
}

}  // namespace muster::bench
