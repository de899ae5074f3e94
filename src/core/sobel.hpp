#pragma once

// The 3×3 Sobel gradient, which points from dark to bright. A step of height h has length 4h, so a component
// is at most 1,020 at 8 bits and 262,140 at 16.

#include "muster/detail/config.hpp"
#include "muster/image.hpp"

namespace muster::detail {

struct gradient {
  int x;
  int y;
};

// At a pixel of the image. The border pixel repeats, as in OpenCV's Canny.
template <class Pixel>
MUSTER_HOST_DEVICE gradient sobel_at(const image_view<const Pixel>& image, int x, int y, int frame) {
  const Pixel* above = image.row(larger(y - 1, 0), frame);
  const Pixel* middle = image.row(y, frame);
  const Pixel* below = image.row(smaller(y + 1, image.height() - 1), frame);
  const int left = larger(x - 1, 0);
  const int right = smaller(x + 1, image.width() - 1);
  const int falling = below[right] - above[left];
  const int rising = above[right] - below[left];
  return {falling + rising + 2 * (middle[right] - middle[left]),
          falling - rising + 2 * (below[x] - above[x])};
}

}  // namespace muster::detail
