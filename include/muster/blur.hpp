#pragma once

#include <cstdint>

#include "muster/image.hpp"

namespace muster {

inline constexpr double max_blur_sigma = 100;

struct gaussian_blur_options {
  /// In pixels, from 0, which copies, to max_blur_sigma.
  double sigma = 1.4;
};

/// A Gaussian blur in integers, so that every back end gives the same bytes. It is within 1 level of the
/// exact Gaussian of radius ⌈3 sigma⌉, and leaves a constant image as it is. The image is mirrored at its
/// border, as often as needed and without repeating the border pixel. `blurred` has the image's extent, and
/// lies apart from it.
///
/// The weights are exp(−i² / (2 sigma²)), scaled to a sum of 2ⁿ and rounded, with the centre's making up the
/// difference. At 16 bits n is 28. At 8 bits it is the largest, up to 18, that scales no weight past 32,000.
/// Columns are filtered first, to the nearest 1/32 of a level, and then rows. Halves round up.
void gaussian_blur(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> blurred,
                   const gaussian_blur_options& options = {});
void gaussian_blur(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> blurred,
                   const gaussian_blur_options& options = {});

}  // namespace muster
