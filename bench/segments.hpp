#pragma once

// What the two sections on segments share.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "muster/adapters/opencv.hpp"
#include "muster/hough_segments.hpp"

namespace muster::bench {

inline hough_segments_options segments_options(std::int64_t votes = 50) {
  return {.votes = votes, .min_length = 50, .max_gap = 5};
}

inline constexpr std::int64_t segments_capacity = 100'000;

// OpenCV's segments differ by design, so results are checked against those of one CPU thread.
inline std::vector<segment> expected_segments(const cv::Mat& edges, const hough_segments_options& options) {
  cpu_context cpu{1};
  const list<segment> segments{cpu, segments_capacity};
  hough_segments(cpu, view_of<const std::uint8_t>(edges), segments, options);
  return segments.fetch_sync(cpu);
}

}  // namespace muster::bench
