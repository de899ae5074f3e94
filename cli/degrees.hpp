#pragma once

// The command line speaks in degrees.

#include <numbers>

namespace muster::cli {

inline constexpr double right_angle = 90;
inline constexpr double half_turn = 180;
inline constexpr double full_turn = 360;

// Dividing first makes 180 exactly pi, and back.
constexpr double to_radians(double degrees) { return degrees / half_turn * std::numbers::pi; }
constexpr double to_degrees(double radians) { return radians / std::numbers::pi * half_turn; }

}  // namespace muster::cli
