#include "reference/corners.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace muster::tests::reference {
namespace {

int bounced(int position, int size) {
  if (size == 1) return 0;
  while (position < 0 || position >= size) position = position < 0 ? -position : 2 * (size - 1) - position;
  return position;
}

// Weighs the pixels from `before` back on, along each row and then down each column.
picture<std::int64_t> filtered(const picture<std::int64_t>& image, const std::vector<int>& along,
                               const std::vector<int>& down) {
  const auto before = static_cast<int>(along.size() / 2);
  picture<std::int64_t> rows{image.width, image.height};
  picture<std::int64_t> result = rows;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (int tap = 0; tap < std::ssize(along); ++tap)
        rows.at(x, y) += along[tap] * image.at(bounced(x + tap - before, image.width), y);
    }
  }
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (int tap = 0; tap < std::ssize(down); ++tap)
        result.at(x, y) += down[tap] * rows.at(x, bounced(y + tap - before, image.height));
    }
  }
  return result;
}

picture<std::int64_t> summed_products(picture<std::int64_t> first, const picture<std::int64_t>& second,
                                      int window) {
  for (std::size_t index = 0; index < first.pixels.size(); ++index)
    first.pixels[index] *= second.pixels[index];
  const std::vector<int> ones(window, 1);
  return filtered(first, ones, ones);
}

// Through memory, so that no compiler fuses it with a sum.
float product(float a, float b) {
  const volatile float rounded = a * b;
  return rounded;
}

bool is_highest_around(const picture<float>& response, int x, int y) {
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      if (response.at(column, row) > response.at(x, y)) return false;
    }
  }
  return true;
}

}  // namespace

picture<float> corner_response(const picture<int>& image, int white, const corner_response_options& options) {
  const std::map<int, std::vector<int>> smoothings{
      {3, {1, 2, 1}}, {5, {1, 4, 6, 4, 1}}, {7, {1, 6, 15, 20, 15, 6, 1}}};
  const std::map<int, std::vector<int>> changes{
      {3, {-1, 0, 1}}, {5, {-1, -2, 0, 2, 1}}, {7, {-1, -4, -5, 0, 5, 4, 1}}};
  const picture<std::int64_t> wide{image.width, image.height, {image.pixels.begin(), image.pixels.end()}};
  const auto along_x = filtered(wide, changes.at(options.aperture), smoothings.at(options.aperture));
  const auto along_y = filtered(wide, smoothings.at(options.aperture), changes.at(options.aperture));
  const auto xx = summed_products(along_x, along_x, options.window);
  const auto xy = summed_products(along_x, along_y, options.window);
  const auto yy = summed_products(along_y, along_y, options.window);

  const double unit = std::ldexp(options.window * white, options.aperture - 1);
  const double scale = 1 / (unit * unit);
  picture<float> response{image.width, image.height};
  for (std::size_t index = 0; index < response.pixels.size(); ++index) {
    const auto a = static_cast<float>(xx.pixels[index]);
    const auto b = static_cast<float>(xy.pixels[index]);
    const auto c = static_cast<float>(yy.pixels[index]);
    const float penalty = product(product(static_cast<float>(options.harris_k), a + c), a + c);
    const float spread = std::sqrt(product(a - c, a - c) + (4 * product(b, b)));
    response.pixels[index] =
        options.measure == corner_measure::harris
            ? (product(a, c) - product(b, b) - penalty) * static_cast<float>(scale * scale)
            : (a + c - spread) * static_cast<float>(scale / 2);
  }
  return response;
}

std::vector<keypoint> choose_corners(const picture<float>& response, const find_corners_options& options) {
  float highest = 0;
  std::vector<keypoint> candidates;
  for (int y = response.height - 1; y >= 0; --y) {
    for (int x = response.width - 1; x >= 0; --x) {
      if (options.mask.data() != nullptr && options.mask(x, y) == 0) continue;
      highest = std::max(highest, response.at(x, y));
      if (x > 0 && y > 0 && x < response.width - 1 && y < response.height - 1 &&
          is_highest_around(response, x, y))
        candidates.push_back({static_cast<float>(x), static_cast<float>(y), response.at(x, y)});
    }
  }
  const auto threshold = static_cast<float>(highest * options.quality);
  std::erase_if(candidates, [&](const keypoint& candidate) { return candidate.score <= threshold; });
  std::ranges::stable_sort(candidates, std::ranges::greater{}, &keypoint::score);

  std::vector<keypoint> corners;
  for (const keypoint& candidate : candidates) {
    if (std::ssize(corners) == options.count) break;
    const auto is_near = [&](const keypoint& kept) {
      const double x = kept.x - candidate.x;
      const double y = kept.y - candidate.y;
      return x * x + y * y < options.min_distance * options.min_distance;
    };
    if (options.min_distance == 0 || std::ranges::none_of(corners, is_near)) corners.push_back(candidate);
  }
  return corners;
}

}  // namespace muster::tests::reference
