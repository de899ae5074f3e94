#pragma once

// A circle on its way to being a result: the least-squares fit, and the sectors that give its score.

#include <cmath>
#include <cstdint>
#include <numbers>

#include "hough_circles/ring_points.hpp"

namespace muster::detail {

// How far, in pixels, the edge of a true circle may stray from it.
inline constexpr float tight_tolerance = 1.5F;

// The edge of a circle's outline faces its centre to about 16°.
inline constexpr float outline_sine = 0.28F;

MUSTER_HOST_DEVICE inline float circumference(float radius) {
  return times(radius, 2 * std::numbers::pi_v<float>);
}

struct outline {
  float x;
  float y;
  float radius;

  // A drawn line has two edges: that of polarity 1 is this much outside the radius, and the other as much
  // inside. It is 0 for the rim of a disc.
  float edge_offset;

  float tolerance;

  // How far outside its edge a point is.
  [[nodiscard]] MUSTER_HOST_DEVICE float error_of(const spoke& point) const {
    return point.length - (point.polarity == 1 ? radius + edge_offset : radius - edge_offset);
  }

  // Holds the points whose error is within the tolerance.
  [[nodiscard]] MUSTER_HOST_DEVICE ring surroundings() const {
    return {x, y, radius, std::abs(edge_offset) + tolerance, outline_sine};
  }
};

// The normal equations of one Gauss-Newton step. They are integers, so the order of the points is free.
struct fit_sums {
  enum term { xx, xy, yy, x, y, points, x_error, y_error, error, terms };

  static constexpr float direction_scale = 1024;
  static constexpr float error_scale = 64;

  std::int64_t sum[terms];

  // A step of the centre takes its part along `unit` off the error.
  MUSTER_HOST_DEVICE void add(offset unit, float point_error) {
    const int whole_x = nearest_int(times(unit.x, direction_scale));
    const int whole_y = nearest_int(times(unit.y, direction_scale));
    const int whole_error = nearest_int(times(point_error, error_scale));
    sum[xx] += whole_x * whole_x;
    sum[xy] += whole_x * whole_y;
    sum[yy] += whole_y * whole_y;
    sum[x] += whole_x;
    sum[y] += whole_y;
    sum[points] += 1;
    sum[x_error] += whole_x * whole_error;
    sum[y_error] += whole_y * whole_error;
    sum[error] += whole_error;
  }

  // The mean of a term, and the covariance of two whose product is a third.
  [[nodiscard]] MUSTER_HOST_DEVICE double mean(term of) const {
    return static_cast<double>(sum[of]) / static_cast<double>(sum[points]);
  }
  [[nodiscard]] MUSTER_HOST_DEVICE double covariance(term a, term b, term product) const {
    return mean(product) - times(mean(a), mean(b));
  }
};

struct fit_step {
  float x = 0;
  float y = 0;
  float radius = 0;
  bool is_sound = false;
};

// Unsound if the points' directions vary too little to fix a centre, as on an arc of under about 45°.
MUSTER_HOST_DEVICE inline fit_step solve(const fit_sums& sums) {
  using enum fit_sums::term;
  constexpr double scale = fit_sums::direction_scale;
  constexpr double least_determinant = 2e-5 * scale * scale * scale * scale;
  if (sums.sum[points] < 3) return {};
  const double spread_x = sums.covariance(x, x, xx);
  const double spread_y = sums.covariance(y, y, yy);
  const double skew = sums.covariance(x, y, xy);
  const double determinant = times(spread_x, spread_y) - times(skew, skew);
  if (determinant < least_determinant) return {};
  const double pull_x = sums.covariance(x, error, x_error);
  const double pull_y = sums.covariance(y, error, y_error);
  const double step_x = (times(spread_y, pull_x) - times(skew, pull_y)) / determinant;
  const double step_y = (times(spread_x, pull_y) - times(skew, pull_x)) / determinant;
  const double growth = sums.mean(error) - times(step_x, sums.mean(x)) - times(step_y, sums.mean(y));
  return {static_cast<float>(times(step_x, scale / fit_sums::error_scale)),
          static_cast<float>(times(step_y, scale / fit_sums::error_scale)),
          static_cast<float>(times(growth, 1.0 / fit_sums::error_scale)), true};
}

// The score cuts an outline into sectors, two pixels long at the tight tolerance. A point on the outline
// counts for its sector, and one that is near it but doesn't face the centre counts against. Texture has five
// of those to each that faces, so however dense it is, it covers next to nothing.
inline constexpr int fewest_sectors = 12;
inline constexpr int most_sectors = 512;
inline constexpr int facing_weight = 3;
inline constexpr int astray_weight = -1;

MUSTER_HOST_DEVICE inline int sector_count(float radius, float tolerance) {
  const int sectors = nearest_int(circumference(radius) / times(tolerance, 2 / tight_tolerance));
  return smaller(larger(sectors, fewest_sectors), most_sectors);
}

// The arc tangent is a parabola in each octant, which is a quarter of a degree off at most.
MUSTER_HOST_DEVICE inline int sector_of(offset at, int sectors) {
  const float slope = smaller(std::abs(at.x), std::abs(at.y)) / larger(std::abs(at.x), std::abs(at.y));
  const float in_octant = times(slope, 0.125F + times(0.0435F, 1 - slope));
  // Each step mirrors or doesn't, with no branch.
  const float in_quadrant =
      std::abs(times(0.25F, static_cast<float>(std::abs(at.y) > std::abs(at.x))) - in_octant);
  const float in_half = std::abs(times(0.5F, static_cast<float>(at.x < 0)) - in_quadrant);
  const float turns = std::abs(static_cast<float>(at.y < 0) - in_half);
  return smaller(static_cast<int>(times(turns, static_cast<float>(sectors))), sectors - 1);
}

// A sector is covered if it and its two neighbours net a point for every two pixels of their length.
MUSTER_HOST_DEVICE inline bool is_covered(const int* weights, int sector, int sectors, float radius) {
  const int net = weights[(sector == 0 ? sectors : sector) - 1] + weights[sector] +
                  weights[sector + 1 == sectors ? 0 : sector + 1];
  return static_cast<float>(net * sectors) >= times(circumference(radius), 0.5F * 3 * facing_weight);
}

}  // namespace muster::detail
