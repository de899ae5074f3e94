#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "muster/corners.hpp"
#include "muster/image.hpp"
#include "muster/list.hpp"
#include "support/picture.hpp"

namespace muster::tests {

template <class Pixel>
std::vector<float> response_of(context& context, const picture<Pixel>& pixels,
                               const corner_response_options& options) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<float> response{context, input.extent()};
  corner_response(context, input, response, options);
  return download_sync(context, response.view());
}

// The mask of `options` is a host view.
template <class Pixel>
partial_list<keypoint> corners_of(context& context, const picture<Pixel>& pixels,
                                  find_corners_options options, std::int64_t capacity = 100'000) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<std::uint8_t> mask = upload(context, options.mask);
  if (options.mask.data() != nullptr) options.mask = mask;
  const list<keypoint> corners{context, capacity};
  find_corners(context, input, corners, options);
  return corners.fetch_partial_sync(context);
}

template <class Pixel = std::uint8_t>
picture<Pixel> checkerboard(int width, int height, int cell,
                            Pixel white = std::numeric_limits<Pixel>::max()) {
  picture<Pixel> board{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) board.at(x, y) = (x / cell + y / cell) % 2 == 0 ? 0 : white;
  }
  return board;
}

}  // namespace muster::tests
