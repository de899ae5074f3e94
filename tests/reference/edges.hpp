#pragma once

// Plain statements of canny and gaussian_blur, for pixels of 8 or 16 bits.

#include <cstdint>
#include <vector>

#include "muster/canny.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

// 255 on 0, with no mask.
picture<std::uint8_t> canny(const picture<int>& image, double low, double high, gradient_norm norm);

template <class Pixel>
picture<std::uint8_t> canny(const picture<Pixel>& image, double low, double high, gradient_norm norm) {
  return canny(picture<int>{image.width, image.height, {image.pixels.begin(), image.pixels.end()}}, low, high,
               norm);
}

// The integer rule that blur.hpp states.
picture<std::uint8_t> gaussian_blur(const picture<std::uint8_t>& image, double sigma);
picture<std::uint16_t> gaussian_blur(const picture<std::uint16_t>& image, double sigma);

// The Gaussian of the same radius and border, with nothing rounded.
picture<double> exact_blur(const picture<double>& image, double sigma);

}  // namespace muster::tests::reference
