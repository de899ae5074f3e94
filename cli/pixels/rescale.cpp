#include "pixels/rescale.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <opencv2/core.hpp>
#include <span>

namespace muster::cli {

value_scale stretch(const value_span& span, double top) {
  return {span.lowest, span.width() > 0 ? top / span.width() : 1};
}

namespace {

// convertTo alone would scale in single precision, and turn what is far too large into 0.
void rescale_each(const cv::Mat& image, const value_scale& scale, const cv::Mat& result) {
  cv::Mat row;
  for (int y = 0; y < image.rows; ++y) {
    image.row(y).convertTo(row, CV_64F);
    for (double& value :
         std::span{row.ptr<double>(), row.total() * static_cast<std::size_t>(row.channels())}) {
      const double scaled = (value - scale.origin) * scale.gain;
      value = scaled > 0 ? std::min<double>(scaled, top_of_16_bits) : 0;
    }
    row.convertTo(result.row(y), result.depth());
  }
}

}  // namespace

void rescale_into(const cv::Mat& image, const value_scale& scale, const cv::Mat& result) {
  if (image.depth() != CV_8U) {
    rescale_each(image, scale, result);
    return;
  }
  // Most photographs come this way, and a table takes a fraction of the time.
  cv::Mat_<std::uint8_t> levels(1, UINT8_MAX + 1);
  std::iota(levels.begin(), levels.end(), 0);
  const cv::Mat table(levels.size(), result.depth());
  rescale_each(levels, scale, table);
  cv::LUT(image, table, result);
}

cv::Mat rescale(const cv::Mat& image, const value_scale& scale, int depth) {
  cv::Mat result(image.size(), CV_MAKETYPE(depth, image.channels()));
  rescale_into(image, scale, result);
  return result;
}

cv::Mat to_8_bits(const cv::Mat& image) {
  if (image.depth() == CV_8U) return image;
  return rescale(image, stretch({0, top_of_16_bits}, top_of_8_bits), CV_8U);
}

cv::Mat finite_pixels(const cv::Mat& image) {
  constexpr double largest = std::numeric_limits<float>::max();
  cv::Mat finite;
  cv::inRange(image, -largest, largest, finite);
  return finite;
}

}  // namespace muster::cli
