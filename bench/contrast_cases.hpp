#pragma once

// The frames that the contrast sections time, and what OpenCV makes of them.

#include <algorithm>
#include <cstdint>
#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

#include "frames.hpp"

namespace muster::bench {

// What make_frame takes, or "checkerboard". At 16 bits a photograph gets noise in its low byte, and so uses
// most levels.
template <class Pixel>
cv::Mat make_contrast_frame(const std::string& content, frame_size size) {
  const bool is_board = content == "checkerboard";
  cv::Mat frame = make_frame(is_board ? "constant" : content, size);
  if (is_board) {
    frame.forEach<std::uint8_t>(
        [](std::uint8_t& pixel, const int* place) { pixel = (place[0] + place[1]) % 2 == 0 ? 40 : 200; });
  }
  if (sizeof(Pixel) == 1) return frame;
  if (!is_board && content != "constant") return deepened_with_noise(frame);
  frame.convertTo(frame, CV_16U, 256);
  return frame;
}

// OpenCV equalises only 8 bits, so 16 follow its rule here.
inline cv::Mat equalized(const cv::Mat& frame) {
  cv::Mat result = frame.clone();
  if (frame.depth() == CV_8U) {
    cv::equalizeHist(frame, result);
    return result;
  }
  cv::Mat_<std::uint16_t> pixels = result;
  std::vector<int> through(UINT16_MAX + 1);
  for (const std::uint16_t pixel : pixels) ++through[pixel];
  const int lowest = *std::ranges::find_if(through, [](int count) { return count != 0; });
  for (std::size_t level = 1; level < through.size(); ++level) through[level] += through[level - 1];
  if (lowest == through.back()) return result;
  const float scale = float{UINT16_MAX} / static_cast<float>(through.back() - lowest);
  for (std::uint16_t& pixel : pixels)
    pixel = cv::saturate_cast<std::uint16_t>(static_cast<float>(through[pixel] - lowest) * scale);
  return result;
}

// 255 above OpenCV's level, and 0 elsewhere.
inline cv::Mat above_otsu(const cv::Mat& frame) {
  cv::Mat unused;
  return frame > cv::threshold(frame, unused, 0, UINT8_MAX, cv::THRESH_OTSU);
}

inline cv::Mat opencv_clahe(const cv::Mat& frame, double clip_limit, int tiles) {
  cv::Mat result;
  cv::createCLAHE(clip_limit, {tiles, tiles})->apply(frame.clone(), result);  // it would read round a crop
  return result;
}

inline bool are_equal(const cv::Mat& first, const cv::Mat& second) {
  return first.size() == second.size() && first.type() == second.type() &&
         cv::countNonZero(first != second) == 0;
}

// A frame that is all ties may take this many times as long as a photograph.
inline constexpr double ties_slowdown = 5;

}  // namespace muster::bench
