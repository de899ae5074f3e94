#pragma once

// Results drawn on an 8-bit BGR canvas.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "muster/types.hpp"

namespace muster::cli {

// Paints one pixel magenta.
void mark_pixel(cv::Mat& canvas, int x, int y);

// Rings, from small and cyan for the weakest to large and red for the strongest.
void mark_keypoints(cv::Mat& canvas, std::vector<keypoint> keypoints);

}  // namespace muster::cli
