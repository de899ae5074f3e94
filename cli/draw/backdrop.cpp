#include "draw/backdrop.hpp"

#include <opencv2/imgproc.hpp>

#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

constexpr double brightness_outside_mask = 0.4;

}  // namespace

cv::Mat backdrop::render(const cv::Mat& image, const cv::Mat& mask) {
  cv::Mat canvas;
  if (image.depth() == CV_8U) {
    canvas = image.clone();
  } else {
    ranks_.survey(staging_.upload(image));
    canvas = rescale(image, stretch(ranks_.typical_span(), top_of_8_bits), CV_8U);
  }
  if (canvas.channels() == 1) cv::cvtColor(canvas, canvas, cv::COLOR_GRAY2BGR);
  if (mask.empty()) return canvas;
  cv::Mat dimmed = canvas * brightness_outside_mask;
  canvas.copyTo(dimmed, mask);
  return dimmed;
}

}  // namespace muster::cli
