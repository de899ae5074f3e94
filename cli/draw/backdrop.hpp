#pragma once

#include <opencv2/core/mat.hpp>

#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {

// Makes the picture that a result is drawn over.
class backdrop {
 public:
  explicit backdrop(context& context) : staging_(context), ranks_(context) {}

  // The image in 8-bit BGR, darker outside the mask. Other depths are stretched over their typical values.
  cv::Mat render(const cv::Mat& image, const cv::Mat& mask);

 private:
  staging staging_;
  value_ranks ranks_;
};

}  // namespace muster::cli
