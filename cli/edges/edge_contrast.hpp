#pragma once

// The default for Canny's high threshold, from how many edge pixels an image has at each contrast.

#include <functional>

namespace muster::cli {

// No gradient of a 16-bit image is this long.
inline constexpr double past_any_gradient = 1 << 19;

struct edge_survey {
  double area = 0;           // the pixels that the mask admits
  double sigma = 0;          // of the blur that the image has had
  double typical_width = 0;  // of its values
  std::function<double(double gradient)> count_edges_above;
};

// A share of the gradient of the image's strong edges, and well clear of its texture and noise.
double high_threshold_for(const edge_survey& image, double share_of_strong);

}  // namespace muster::cli
