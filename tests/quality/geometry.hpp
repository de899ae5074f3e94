#pragma once

// The shapes that scenes are drawn from. Pixel centres are at integers.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "support/picture.hpp"

namespace muster::tests::quality {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;

inline constexpr int scene_width = 640;
inline constexpr int scene_height = 480;

// x + iy, so that a product turns it.
using position = std::complex<double>;
using path = std::vector<position>;

inline constexpr position quarter_turn{0, 1};

inline double length_of(position offset) { return std::sqrt(std::norm(offset)); }

// A negative margin admits positions outside.
inline bool is_in_frame(position at, double margin) {
  return at.real() >= margin && at.real() <= scene_width - 1 - margin && at.imag() >= margin &&
         at.imag() <= scene_height - 1 - margin;
}

struct stroke {
  position from;
  position to;

  [[nodiscard]] double length() const { return length_of(to - from); }
  [[nodiscard]] position direction() const { return (to - from) / length(); }

  // How far a position is along the stroke's line, and how far to its side.
  [[nodiscard]] position along_and_across(position at) const { return (at - from) * std::conj(direction()); }

  [[nodiscard]] double distance_to(position at) const {
    const position local = along_and_across(at);
    return length_of(local - std::clamp(local.real(), 0.0, length()));
  }
};

struct disc {
  position centre;
  double radius;

  // Negative inside.
  [[nodiscard]] double distance_to(position at) const { return length_of(at - centre) - radius; }
};

inline std::vector<stroke> sides_of(const path& polygon) {
  std::vector<stroke> sides;
  sides.reserve(polygon.size());
  for (std::size_t index = 0; index < polygon.size(); ++index) {
    sides.push_back({polygon[index], polygon[(index + 1) % polygon.size()]});
  }
  return sides;
}

// Throw at most once in an expression, outside braces: the order of operands is the compiler's choice.
class dice : public random_numbers {
 public:
  using random_numbers::random_numbers;

  double between(double low, double high) { return low + (high - low) * next() / 0x1p32; }
  bool chance(double share) { return between(0, 1) < share; }
  position direction() { return std::polar(1.0, between(0, 2 * pi)); }

  position in_frame(double margin) {
    return {between(margin, scene_width - 1 - margin), between(margin, scene_height - 1 - margin)};
  }

  position in_disc(const disc& area) {
    const double distance = area.radius * std::sqrt(between(0, 1));
    return area.centre + distance * direction();
  }
};

}  // namespace muster::tests::quality
