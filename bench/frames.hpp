#pragma once

// The frames that are timed, and OpenCV's results for them.

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "muster/types.hpp"

namespace muster::bench {

struct frame_size {
  const char* name;
  int width;
  int height;
};

inline constexpr frame_size vga{"640×480", 640, 480};
inline constexpr frame_size full_hd{"1080p", 1920, 1080};
inline constexpr frame_size ultra_hd{"4K", 3840, 2160};

inline constexpr int fast_threshold = 20;

// "camera" or "rocket", mirror-tiled to the right and down; or "noise", "constant" or "spiral".
cv::Mat make_frame(const std::string& content, frame_size size);

// The frame less its last row and column, at an odd offset in an image with an odd pitch.
cv::Mat odd_crop(const cv::Mat& frame);

// At 16 bits, with noise in the low byte, so that a photograph uses most levels.
cv::Mat deepened_with_noise(const cv::Mat& frame);

// Canny's edges at 50 and 150, as a realistic mask.
cv::Mat edges_of(const cv::Mat& frame);

std::vector<std::uint64_t> opencv_histogram(const cv::Mat& frame, int channel = 0, const cv::Mat& mask = {});
std::vector<point> opencv_points(const cv::Mat& mask);
std::vector<keypoint> opencv_corners(const cv::Mat& frame);

}  // namespace muster::bench
