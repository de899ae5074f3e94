#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "muster/histogram.hpp"

namespace muster::cli {

struct channel_counts {
  std::string name;  // r, g, b or gray
  bin_totals totals;
};

struct image_histogram {
  value_range range;
  std::vector<channel_counts> channels;
};

// A chart with axes and a legend. Where several bins share a column of pixels, it shows the highest.
cv::Mat plot_histogram(const image_histogram& histogram, const std::string& title);

// Draws the bare curves in the canvas's lower right corner, as a camera does.
void inset_histogram(cv::Mat& canvas, const image_histogram& histogram);

}  // namespace muster::cli
