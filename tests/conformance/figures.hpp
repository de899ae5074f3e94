#pragma once

// Painters for the operations that find nothing in lone items. A hit is one figure, and noise is a crowd of
// them.

#include "conformance/operation.hpp"

namespace muster::tests {

inline constexpr int least_stroke_pixels = 8;
inline constexpr int least_disc_radius = 3;
inline constexpr int most_disc_radius = 6;

// The step from one painted level to the next.
template <class Pixel>
inline constexpr int level_step = sizeof(Pixel) == 1 ? 1 : 256;

// An edge map of straight strokes and speckle, in any value but 0. `all_hit` sets every pixel.
void paint_strokes(picture<std::uint32_t>& draws, content fill, random_numbers& random);

// A gray image of faint and bright discs on a grainy ground. `all_hit` is noise of every level.
void paint_discs(picture<std::uint32_t>& draws, content fill, random_numbers& random);

}  // namespace muster::tests
