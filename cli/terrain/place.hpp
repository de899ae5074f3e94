#pragma once

#include <fmt/core.h>

#include <cmath>
#include <opencv2/core.hpp>
#include <string>

#include "degrees.hpp"

namespace muster::cli {

// In degrees north, and east of Greenwich.
struct place {
  double latitude = 0;
  double longitude = 0;
};

inline std::string name_of(place where) {
  return fmt::format("{:.4f} {}, {:.4f} {}", std::abs(where.latitude), where.latitude < 0 ? 'S' : 'N',
                     std::abs(where.longitude), where.longitude < 0 ? 'W' : 'E');
}

// Takes a vector from axes fixed in the earth, with z to the north pole, to east, north and up at `where`.
inline cv::Matx33d to_horizon(place where) {
  const double latitude = to_radians(where.latitude);
  const double longitude = to_radians(where.longitude);
  const cv::Vec3d east{-std::sin(longitude), std::cos(longitude), 0};
  const cv::Vec3d up{std::cos(latitude) * east[1], -std::cos(latitude) * east[0], std::sin(latitude)};
  const cv::Vec3d north = up.cross(east);
  return {east[0], east[1], east[2], north[0], north[1], north[2], up[0], up[1], up[2]};
}

// The same direction, from 0 to 360.
inline double within_a_turn(double degrees) { return degrees - full_turn * std::floor(degrees / full_turn); }

// In degrees clockwise from north, from −180 to 180.
inline double azimuth_of(double east, double north) { return to_degrees(std::atan2(east, north)); }

}  // namespace muster::cli
