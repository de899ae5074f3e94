#include "reference/keypoint_lists.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "reference/reference.hpp"

namespace muster::tests::reference {
namespace {

bool is_peak(const picture<double>& scores, int x, int y, const local_maxima_options& options) {
  const double own = scores.at(x, y);
  if (std::isnan(own) || (options.threshold && own <= *options.threshold)) return false;
  for (int row = std::max(y - options.radius, 0); row <= std::min(y + options.radius, scores.height - 1);
       ++row) {
    for (int column = std::max(x - options.radius, 0);
         column <= std::min(x + options.radius, scores.width - 1); ++column) {
      const double other = scores.at(column, row);
      if (other > own) return false;
      if (other != own || (row == y && column == x)) continue;
      if (options.ties == peak_ties::none) return false;
      if (options.ties == peak_ties::first && std::pair{row, column} < std::pair{y, x}) return false;
    }
  }
  return true;
}

double nearest_pixel(double coordinate) { return std::floor(coordinate + 0.5); }

bool is_inside(const picture<double>& image, double x, double y) {
  return nearest_pixel(x) >= 0 && nearest_pixel(x) < image.width && nearest_pixel(y) >= 0 &&
         nearest_pixel(y) < image.height;
}

// The image at (x + dx, y + dy), between its pixels.
float sample(const picture<double>& image, double x, double y, int dx, int dy) {
  const auto pixel = [&](int right, int down) {
    return static_cast<float>(
        image.at(std::clamp(static_cast<int>(std::floor(x)) + dx + right, 0, image.width - 1),
                 std::clamp(static_cast<int>(std::floor(y)) + dy + down, 0, image.height - 1)));
  };
  const auto across = static_cast<float>(x - std::floor(x));
  const float upper = pixel(0, 0) + across * (pixel(1, 0) - pixel(0, 0));
  const float lower = pixel(0, 1) + across * (pixel(1, 1) - pixel(0, 1));
  return upper + static_cast<float>(y - std::floor(y)) * (lower - upper);
}

// The matrix and the right-hand side of the least squares, summed in the order that the library fixes.
std::array<double, 5> normal_equations(const picture<double>& image, double x, double y, int radius) {
  const auto bell = [&](int offset) {
    return static_cast<float>(std::exp(-std::pow(1.0 * offset / radius, 2)));
  };
  std::array<std::array<float, 32>, 5> parts{};
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const float gx = sample(image, x, y, dx + 1, dy) - sample(image, x, y, dx - 1, dy);
      const float gy = sample(image, x, y, dx, dy + 1) - sample(image, x, y, dx, dy - 1);
      const float weight = bell(dy) * bell(dx) / (std::abs(gx) + std::abs(gy) + 1.0F / 1024);
      const std::array<float, 3> tensor{weight * gx * gx, weight * gx * gy, weight * gy * gy};
      const auto moment = [&](float of_x, float of_y) {
        return of_x * static_cast<float>(dx) + of_y * static_cast<float>(dy);
      };
      const std::array terms{tensor[0], tensor[1], tensor[2], moment(tensor[0], tensor[1]),
                             moment(tensor[1], tensor[2])};
      for (std::size_t term = 0; term < terms.size(); ++term)
        parts[term][((dy + radius) * (2 * radius + 4) + dx + radius) % 32] += terms[term];
    }
  }
  std::array<double, 5> sums{};
  for (std::size_t term = 0; term < sums.size(); ++term) {
    for (std::size_t left = 16; left != 0; left /= 2) {
      for (std::size_t part = 0; part < left; ++part) parts[term][part] += parts[term][part + left];
    }
    sums[term] = parts[term][0];
  }
  return sums;
}

keypoint refined_corner(const picture<double>& image, keypoint start, const refine_corners_options& options) {
  double x = start.x;
  double y = start.y;
  if (!is_inside(image, x, y)) return start;
  for (int steps = 0; steps < options.iterations; ++steps) {
    const auto [a, b, c, first, second] = normal_equations(image, x, y, options.radius);
    const double determinant = a * c - b * b;
    if (determinant * 4096 <= (a + c) * (a + c)) return start;
    const double dx = (c * first - b * second) / determinant;
    const double dy = (a * second - b * first) / determinant;
    x += dx;
    y += dy;
    if (!is_inside(image, x, y) || std::max(std::abs(x - start.x), std::abs(y - start.y)) > options.radius)
      return start;
    if (dx * dx + dy * dy <= options.epsilon * options.epsilon) break;
  }
  return {static_cast<float>(x), static_cast<float>(y), start.score};
}

void move_to_top(float& coordinate, double before, double own, double after) {
  if (!std::isfinite(before + own + after) || before > own || after > own || (before == own && after == own))
    return;
  const double offset = ((own - before) - (own - after)) / (2 * ((own - before) + (own - after)));
  coordinate = static_cast<float>(nearest_pixel(coordinate) + offset);
}

}  // namespace

std::vector<keypoint> peaks(const picture<double>& scores, const local_maxima_options& options) {
  std::vector<keypoint> found;
  for (int y = 0; y < scores.height; ++y) {
    for (int x = 0; x < scores.width; ++x) {
      if (is_peak(scores, x, y, options))
        found.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(scores.at(x, y))});
    }
  }
  return found;
}

std::vector<keypoint> spaced(const std::vector<keypoint>& items, double min_distance, std::size_t count) {
  std::vector<keypoint> kept;
  for (const keypoint& item : strongest(items, items.size())) {
    const auto is_close = [&](const keypoint& other) {
      const double dx = static_cast<double>(item.x) - other.x;
      const double dy = static_cast<double>(item.y) - other.y;
      return (dx == 0 && dy == 0) || dx * dx + dy * dy < min_distance * min_distance;
    };
    if (kept.size() < count && std::ranges::none_of(kept, is_close)) kept.push_back(item);
  }
  return kept;
}

std::vector<keypoint> best_of_cells(const std::vector<keypoint>& items, int cell_size, std::size_t count) {
  const auto cell_of = [&](double coordinate) {
    if (std::isnan(coordinate)) return HUGE_VAL;
    return std::floor(nearest_pixel(std::clamp<double>(coordinate, -max_side, max_side)) / cell_size);
  };
  std::map<std::pair<double, double>, std::vector<keypoint>> cells;
  for (const keypoint& item : items) cells[{cell_of(item.y), cell_of(item.x)}].push_back(item);
  std::vector<keypoint> kept;
  for (const auto& [cell, members] : cells)
    std::ranges::copy(strongest(members, count), std::back_inserter(kept));
  return kept;
}

std::vector<keypoint> refined_corners(const picture<double>& image, std::vector<keypoint> corners,
                                      const refine_corners_options& options) {
  for (keypoint& corner : corners) corner = refined_corner(image, corner, options);
  return corners;
}

std::vector<keypoint> refined_peaks(const picture<double>& scores, std::vector<keypoint> items) {
  for (keypoint& item : items) {
    if (!is_inside(scores, item.x, item.y)) continue;
    const auto x = static_cast<int>(nearest_pixel(item.x));
    const auto y = static_cast<int>(nearest_pixel(item.y));
    if (x > 0 && x + 1 < scores.width)
      move_to_top(item.x, scores.at(x - 1, y), scores.at(x, y), scores.at(x + 1, y));
    if (y > 0 && y + 1 < scores.height)
      move_to_top(item.y, scores.at(x, y - 1), scores.at(x, y), scores.at(x, y + 1));
  }
  return items;
}

}  // namespace muster::tests::reference
