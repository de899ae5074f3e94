#pragma once

// Gray scenes and edge maps, and the clutter that goes in both.

#include <cstdint>
#include <functional>
#include <vector>

#include "quality/geometry.hpp"

namespace muster::tests::quality {

using gray_picture = picture<std::uint8_t>;

// Up to `count` places for clutter that lie 8 pixels apart, of those that `is_free` accepts.
std::vector<disc> scatter(dice& random, int count, double least_radius, double most_radius,
                          const std::function<bool(const disc&)>& is_free);

// A curl with no straight part, and an outline about twice as long as it is wide. Each stays in its place.
path scribble(dice& random, const disc& place);
path blob(dice& random, const disc& place);

// Both differ from the ground by 42 or more.
double dark_level(dice& random);
double bright_level(dice& random);
double dark_or_bright_level(dice& random);

// Exact shapes, with partly covered pixels blended, on an unevenly lit ground.
class canvas {
 public:
  explicit canvas(dice& random);

  // `distance` is to the shape's outline, and negative inside. The shape lies within `bounds`.
  void fill(const disc& bounds, const std::function<double(position)>& distance, double level);

  void fill(const disc& shape, double level);
  void fill(const path& polygon, double level);
  void trace(const disc& shape, double width, double level);
  void trace(const path& curve, double width, double level);

  // Covers a place with dabs, like gravel.
  void roughen(dice& random, const disc& place);

  // A scribble, a blob or a rough patch in each place.
  void add_clutter(dice& random, const std::vector<disc>& places);

  // Through a soft lens, with a noisy sensor of which some pixels are stuck, though none in `spared`.
  [[nodiscard]] gray_picture photograph(dice& random, const std::vector<disc>& spared = {}) const;

 private:
  picture<double> levels_{scene_width, scene_height};
};

// Thin strokes of 255 on 0.
class edge_map {
 public:
  // The pixels nearest to a stroke, one for each step along its longer axis.
  static path pixels_of(const stroke& line);

  // Does nothing outside the frame.
  void set(position at, bool is_edge = true);

  // A scribble, a blob's outline or a patch of dense noise in each place, and speckle everywhere.
  void add_clutter(dice& random, const std::vector<disc>& places);

  [[nodiscard]] const gray_picture& pixels() const { return pixels_; }

 private:
  void trace(const path& curve);

  gray_picture pixels_{scene_width, scene_height};
};

}  // namespace muster::tests::quality
