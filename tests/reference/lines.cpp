#include "reference/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace muster::tests::reference {
namespace {

// How far `one` gets from `other`, from the places where it crosses the image's four sides.
double farthest_from(const line& one, const line& other, extent size) {
  const double cosine = std::cos(double{one.theta});
  const double sine = std::sin(double{one.theta});
  double farthest = 0;
  const auto visit = [&](double x, double y) {
    if (x < -0.5 || x > size.width - 0.5 || y < -0.5 || y > size.height - 0.5) return;
    const double distance = x * std::cos(double{other.theta}) + y * std::sin(double{other.theta}) - other.rho;
    farthest = std::max(farthest, std::abs(distance));
  };
  for (const double x : {-0.5, size.width - 0.5}) {
    if (sine != 0) visit(x, (one.rho - x * cosine) / sine);
  }
  for (const double y : {-0.5, size.height - 0.5}) visit((one.rho - y * sine) / cosine, y);
  return farthest;
}

}  // namespace

std::vector<point> points_of(const picture<std::uint8_t>& edges) {
  std::vector<point> points;
  for (int y = 0; y < edges.height; ++y) {
    for (int x = 0; x < edges.width; ++x) {
      if (edges.at(x, y) != 0) points.push_back({x, y});
    }
  }
  return points;
}

picture<std::uint64_t> line_votes(const std::vector<point>& points, extent size, const line_grid& grid) {
  const auto rho_step = static_cast<float>(grid.rho_step);
  const auto theta_step = static_cast<float>(grid.theta_step);
  const auto span = static_cast<float>(2 * (size.width + size.height) + 1);
  const int bins = std::max(static_cast<int>(std::lrint(span / rho_step)), 1);
  int angles = static_cast<int>((grid.max_theta - grid.min_theta) / theta_step) + 1;
  if (angles > 1 && std::abs((angles - 1) * double{theta_step} - std::numbers::pi) < theta_step / 2) --angles;

  picture<std::uint64_t> votes{bins + 2, angles};
  auto theta = static_cast<float>(grid.min_theta);
  for (int angle = 0; angle < angles; ++angle) {
    const auto cosine = static_cast<float>(std::cos(double{theta}) * (1 / rho_step));
    const auto sine = static_cast<float>(std::sin(double{theta}) * (1 / rho_step));
    for (const point voter : points) {
      // Volatile, so that no compiler fuses a product with the sum.
      const volatile float across = static_cast<float>(voter.x) * cosine;
      const volatile float down = static_cast<float>(voter.y) * sine;
      ++votes.at(static_cast<int>(std::lrint(across + down)) + (bins - 1) / 2 + 1, angle);
    }
    theta += theta_step;
  }
  return votes;
}

std::vector<line> line_peaks(const picture<std::uint64_t>& votes, const line_grid& grid,
                             std::uint64_t threshold) {
  const int bins = votes.width - 2;
  const auto at = [&](int bin, int angle) {
    return angle < 0 || angle >= votes.height ? 0 : votes.at(bin + 1, angle);
  };
  std::vector<line> peaks;
  for (int angle = 0; angle < votes.height; ++angle) {
    const volatile float turned = static_cast<float>(angle) * static_cast<float>(grid.theta_step);
    for (int bin = 0; bin < bins; ++bin) {
      const std::uint64_t own = at(bin, angle);
      if (own > threshold && own > at(bin - 1, angle) && own >= at(bin + 1, angle) &&
          own > at(bin, angle - 1) && own >= at(bin, angle + 1)) {
        const int steps = bin - (bins - 1) / 2;
        peaks.push_back({static_cast<float>(steps) * static_cast<float>(grid.rho_step),
                         static_cast<float>(grid.min_theta) + turned, own});
      }
    }
  }
  std::ranges::stable_sort(peaks, std::ranges::greater{}, &line::votes);
  return peaks;
}

double line_distance(const line& a, const line& b, extent size) {
  return std::max(farthest_from(a, b, size), farthest_from(b, a, size));
}

}  // namespace muster::tests::reference
