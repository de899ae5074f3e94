#pragma once

#include <cstdint>

#include "muster/image.hpp"

namespace muster {

/// The most pixels in one frame. A batch may hold more.
inline constexpr std::int64_t max_canny_pixels = 2'000'000'000;

/// How the length of a gradient is measured.
enum class gradient_norm {
  l1,  ///< |gx| + |gy|
  l2,  ///< √(gx² + gy²)
};

struct canny_options {
  /// Lengths of the 3×3 Sobel gradient, in the image's own units: a step of height h has length 4h. An edge
  /// is above `low` all along, and above `high` somewhere. Both are finite and not negative, and are
  /// swapped if reversed.
  double low = 50;
  double high = 150;

  gradient_norm norm = gradient_norm::l1;

  /// Applies last: an edge outside the mask still sustains the weak pixels that it leads to.
  mask_view mask = {};
};

/// Canny's edges, as 255 on 0, with hysteresis followed to any distance. At 8 bits they equal OpenCV's. 16
/// bits follow the same rules, with no cap on gradients or thresholds. The border pixel repeats, and can be
/// an edge. There is no blur; see gaussian_blur. `edges` has the image's extent, and lies apart from it and
/// the mask.
void canny(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> edges,
           const canny_options& options = {});
void canny(context& context, image_view<const std::uint16_t> image, image_view<std::uint8_t> edges,
           const canny_options& options = {});

}  // namespace muster
