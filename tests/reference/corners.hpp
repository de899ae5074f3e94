#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "muster/corners.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

// `white` is the largest value of the image's type.
picture<float> corner_response(const picture<int>& image, int white, const corner_response_options& options);

template <class Pixel>
picture<float> corner_response(const picture<Pixel>& image, const corner_response_options& options) {
  return corner_response({image.width, image.height, {image.pixels.begin(), image.pixels.end()}},
                         std::numeric_limits<Pixel>::max(), options);
}

// The mask of `options` is a host view.
std::vector<keypoint> choose_corners(const picture<float>& response, const find_corners_options& options);

template <class Pixel>
std::vector<keypoint> find_corners(const picture<Pixel>& image, const find_corners_options& options) {
  return choose_corners(
      corner_response(image, {options.measure, options.harris_k, options.window, options.aperture}), options);
}

}  // namespace muster::tests::reference
