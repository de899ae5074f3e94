#pragma once

#include <cstdint>

#include "muster/image.hpp"
#include "muster/list.hpp"

namespace muster {

struct fast_options {
  /// In the image's own units, from 0 to the largest value of its type.
  int threshold = 20;

  /// Keep only corners that score strictly above all 8 neighbours, so that tied neighbours both go.
  bool suppress = true;

  /// Applies after suppression: a corner outside the mask still suppresses its neighbours.
  mask_view mask = {};
};

/// FAST-9/16 corners in raster order, equal to OpenCV's. A pixel 3 or more from the border is a corner if 9
/// consecutive pixels of the 16 around it are all brighter, or all darker, by more than the threshold. Its
/// score is the largest threshold at which that still holds.
void fast(context& context, image_view<const std::uint8_t> image, list_view<keypoint> corners,
          const fast_options& options = {});
void fast(context& context, image_view<const std::uint16_t> image, list_view<keypoint> corners,
          const fast_options& options = {});

}  // namespace muster
