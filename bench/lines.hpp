#pragma once

// What the two back ends' timings of hough_lines share.

#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

#include "frames.hpp"
#include "muster/hough_lines.hpp"

namespace muster::bench {

// The thresholds give about 300 lines on the photographs.
struct lines_case {
  const char* content;
  frame_size size;
  int angles;
  int threshold;

  [[nodiscard]] std::string name() const {
    return std::string{content} + " " + size.name + ", " + std::to_string(angles) + " angles";
  }
  [[nodiscard]] hough_lines_options options() const {
    return {.grid = {.theta_step = std::numbers::pi / angles}, .votes = threshold};
  }
};

inline constexpr lines_case camera_lines{"camera", ultra_hd, 180, 1042};
inline constexpr lines_case rocket_lines{"rocket", ultra_hd, 180, 544};
inline constexpr lines_case fine_camera_lines{"camera", ultra_hd, 720, 1068};
inline constexpr lines_case fine_rocket_lines{"rocket", ultra_hd, 720, 602};
inline constexpr lines_case small_camera_lines{"camera", full_hd, 180, 530};
inline constexpr lines_case noise_lines{"noise", ultra_hd, 180, 1480};

inline std::vector<line> opencv_lines(const cv::Mat& edges, const hough_lines_options& options) {
  std::vector<cv::Vec3f> found;
  cv::HoughLines(edges, found, options.grid.rho_step, options.grid.theta_step,
                 static_cast<int>(options.votes));
  std::vector<line> lines;
  lines.reserve(found.size());
  for (const cv::Vec3f& item : found)
    lines.push_back({item[0], item[1], static_cast<std::uint64_t>(item[2])});
  return lines;
}

}  // namespace muster::bench
