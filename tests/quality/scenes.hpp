#pragma once

// Seeded scenes with known answers. They are meant to be hard, but to have only one reading.

#include <cstdint>
#include <vector>

#include "quality/drawing.hpp"

namespace muster::tests::quality {

template <class Shape>
struct drawn_scene {
  gray_picture image;
  std::vector<Shape> truth;
};

// Lines run from border to border for 450 pixels or more, and any two part by 25 somewhere. One is nearly
// upright, where theta wraps. Clutter lies over them.

// An edge map of lines that lack a fifth of their pixels.
drawn_scene<stroke> thin_lines(std::uint64_t seed);

// A gray scene of fields, dark and light by turns.
drawn_scene<stroke> fields(std::uint64_t seed);

// Segments are 50 pixels long or more, and no piece of clutter is over 28 across.

// An edge map of strokes that lack a tenth of their pixels, and at most 4 in a row. Some are dashed, some
// cross at 20° or more, some run side by side 5 to 8 pixels apart, and some follow each other after gaps of
// 16 to
// 30. Clutter lies over them, but nothing lies on the 10 pixels that would prolong one.
drawn_scene<stroke> strokes(std::uint64_t seed);

// A gray scene of polygons with corners of 75° to 125°, and clutter inside and between them, though not
// within 10 pixels of a corner.
drawn_scene<stroke> polygons(std::uint64_t seed);

// Circles have radii of 11 to 48 pixels. They lie among polygons and long blobs, over rough patches and under
// scribbles.

// Dark and bright discs: alone, touching, and with up to 30% of the outline hidden by another disc, a polygon
// or the frame.
drawn_scene<disc> discs(std::uint64_t seed);

// Bands and targets, whose every rim is a circle, 6 pixels or more from the next. Some are off centre.
drawn_scene<disc> rings(std::uint64_t seed);

// Circles drawn with a pen 1.5 to 2.5 pixels wide: alone, concentric and crossing. Each is one circle, along
// the middle of its stroke.
drawn_scene<disc> outlines(std::uint64_t seed);

}  // namespace muster::tests::quality
