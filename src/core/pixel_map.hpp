#pragma once

#include "muster/detail/call.hpp"

namespace muster::detail {

// Checks the arguments of an operation that writes each pixel from the input's at the same place, and so can
// work in place. The image is checked already. Returns what call::check_mask does.
inline mask_view check_pixel_map(const call& call, const region& image, const region& output,
                                 const mask_view& given_mask) {
  call.check_output_image("output", output, {static_cast<int>(image.width), image.height, image.batch});
  const mask_view mask = call.check_mask(given_mask, image, true);
  const bool in_place = output.data == image.data && output.item_size == image.item_size &&
                        (image.height == 1 || output.row_stride == image.row_stride) &&
                        (image.batch == 1 || output.frame_stride == image.frame_stride);
  if (!in_place) call.check_apart("output", output, "image", image);
  call.check_apart("output", output, "options.mask", region_of(mask));
  return mask;
}

// An image, its output and its mask, whose data is null if there is none, with rows as long as all allow.
struct mapped_regions {
  region image;
  region output;
  region mask;

  static mapped_regions of(const region& image, const region& output, const mask_view& mask = {}) {
    const region bytes = region_of(mask);
    if (image.rows_touch() && output.rows_touch() && bytes.rows_touch())
      return {image.flattened(), output.flattened(), bytes.flattened()};
    return {image, output, bytes};
  }
};

}  // namespace muster::detail
