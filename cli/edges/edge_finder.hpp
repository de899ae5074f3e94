#pragma once

// From a file's pixels to Canny's edges, for all four commands that start with them.

#include <optional>

#include "choices.hpp"
#include "flags.hpp"
#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "pixels/counting.hpp"
#include "pixels/unsigned_input.hpp"

namespace muster::cli {

using edge_view = image_view<const std::uint8_t>;

struct edge_options {
  std::optional<double> blur;
  std::optional<double> low;
  std::optional<double> high;
  bool l2 = false;
};

void add_edge_flags(flag_set& flags, edge_options& options);

// Default lengths are shares of this, so that a picture gives much the same result at any size.
double diagonal_of(const frame& input);

// What a command wants of the edges, where the user leaves that open.
struct edge_defaults {
  double diagonal_per_blur = 900;
  double most_blur = max_blur_sigma;
  double share_of_strong = 0.45;  // --high, as a share of the gradient of the image's strong edges
};

// What canny or hough_circles is to be given.
struct blurred_image {
  staged_image pixels;
  canny_options canny;  // in the units of `pixels`
  double sigma = 0;
};

class edge_finder {
 public:
  edge_finder(context& context, const edge_options& options, const edge_defaults& defaults = {});

  // Each result lasts until the next call of either.
  blurred_image blur(const frame& input, choices& chosen);
  edge_view find(const frame& input, choices& chosen);

 private:
  staged_image apply_blur(const staged_image& image, double sigma);
  edge_view apply_canny(const blurred_image& image);
  double choose_high(const blurred_image& image, double typical_width);

  context& context_;
  edge_options options_;
  edge_defaults defaults_;
  unsigned_input input_;
  pixel_counter counter_;
  image<std::uint16_t> blurred_;
  image<std::uint8_t> edges_;
};

}  // namespace muster::cli
