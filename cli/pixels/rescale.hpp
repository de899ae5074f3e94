#pragma once

#include <cstdint>
#include <limits>
#include <opencv2/core/mat.hpp>

#include "pixels/value_ranks.hpp"

namespace muster::cli {

inline constexpr int top_of_8_bits = std::numeric_limits<std::uint8_t>::max();
inline constexpr int top_of_16_bits = std::numeric_limits<std::uint16_t>::max();

// Maps a value v to (v − origin) × gain.
struct value_scale {
  double origin = 0;
  double gain = 1;
};

// The scale that takes `span` to [0, top].
value_scale stretch(const value_span& span, double top);

// The image scaled, rounded and clamped to `depth`, which is CV_8U or CV_16U. NaN becomes 0.
cv::Mat rescale(const cv::Mat& image, const value_scale& scale, int depth);

// The same, into an image of that size and depth.
void rescale_into(const cv::Mat& image, const value_scale& scale, const cv::Mat& result);

// An unsigned 8- or 16-bit image in 8 bits, with its type's whole range scaled to fit.
cv::Mat to_8_bits(const cv::Mat& image);

// 255 where a one-channel image of floats is neither NaN nor infinite, and 0 elsewhere.
cv::Mat finite_pixels(const cv::Mat& image);

}  // namespace muster::cli
