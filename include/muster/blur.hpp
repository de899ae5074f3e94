#pragma once

#include <cstdint>

#include "muster/image.hpp"

namespace muster {

inline constexpr double max_blur_sigma = 100;

struct gaussian_blur_options {
  /// In pixels, from 0, which copies, to max_blur_sigma.
  double sigma = 1.4;
};

/// A Gaussian blur in integers, so that every back end gives the same bytes. The image is mirrored at its
/// border, without repeating the border pixel. `blurred` has the image's extent, and lies apart from it.
void gaussian_blur(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> blurred,
                   const gaussian_blur_options& options = {});
void gaussian_blur(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> blurred,
                   const gaussian_blur_options& options = {});

}  // namespace muster
