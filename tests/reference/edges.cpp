#include "reference/edges.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace muster::tests::reference {
namespace {

template <class T>
bool contains(const picture<T>& image, int x, int y) {
  return x >= 0 && x < image.width && y >= 0 && y < image.height;
}

point sobel(const picture<int>& image, int x, int y) {
  point sum{0, 0};
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const int value =
          image.at(std::clamp(x + dx, 0, image.width - 1), std::clamp(y + dy, 0, image.height - 1));
      sum.x += value * dx * (dy == 0 ? 2 : 1);
      sum.y += value * dy * (dx == 0 ? 2 : 1);
    }
  }
  return sum;
}

// Whole numbers, which doubles hold exactly. L2's are squared.
picture<double> magnitudes(const picture<int>& image, gradient_norm norm) {
  picture<double> result{image.width, image.height};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const point slope = sobel(image, x, y);
      const double across = std::abs(slope.x);
      const double down = std::abs(slope.y);
      result.at(x, y) = norm == gradient_norm::l1 ? across + down : across * across + down * down;
    }
  }
  return result;
}

bool is_ridge(const picture<double>& lengths, point slope, int x, int y) {
  const auto near = [&](int dx, int dy) {
    return contains(lengths, x + dx, y + dy) ? lengths.at(x + dx, y + dy) : 0;
  };
  const double own = near(0, 0);
  const double across = std::abs(slope.x);
  const double down = std::abs(slope.y) * 32'768.0;
  if (down < 13'573 * across) return own > near(-1, 0) && own >= near(1, 0);
  if (down > 79'109 * across) return own > near(0, -1) && own >= near(0, 1);
  const int side = (slope.x < 0) == (slope.y < 0) ? 1 : -1;
  return own > near(-side, -1) && own > near(side, 1);
}

std::vector<double> gaussian(double sigma) {
  if (sigma == 0) return {1};
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> weights;
  for (int offset = -radius; offset <= radius; ++offset)
    weights.push_back(std::exp(-0.5 * (offset / sigma) * (offset / sigma)));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

// Multiples of 2^−bits that sum to 1.
std::vector<double> rounded(std::vector<double> weights, int bits) {
  for (double& weight : weights) weight = std::ldexp(std::round(std::ldexp(weight, bits)), -bits);
  weights[weights.size() / 2] += 1 - std::accumulate(weights.begin(), weights.end(), 0.0);
  return weights;
}

int reflect(int position, int size) {
  if (size == 1) return 0;
  while (position < 0 || position >= size) position = position < 0 ? -position : 2 * (size - 1) - position;
  return position;
}

// Filters down each column, and transposes.
picture<double> filter_and_turn(const picture<double>& image, const std::vector<double>& weights) {
  const int radius = static_cast<int>(weights.size() / 2);
  picture<double> turned{image.height, image.width};
  for (int y = 0; y < image.height; ++y) {
    for (int offset = -radius; offset <= radius; ++offset) {
      const int row = reflect(y + offset, image.height);
      for (int x = 0; x < image.width; ++x) turned.at(y, x) += weights[radius + offset] * image.at(x, row);
    }
  }
  return turned;
}

// No sum has more than 53 bits, so these doubles are exact.
template <class Pixel>
picture<Pixel> blur_with(const picture<Pixel>& image, const std::vector<double>& weights) {
  picture<double> values{image.width, image.height, {image.pixels.begin(), image.pixels.end()}};
  for (const double steps_per_level : {32, 1}) {
    values = filter_and_turn(values, weights);
    for (double& value : values.pixels) value = std::floor(value * steps_per_level + 0.5) / steps_per_level;
  }
  return {image.width, image.height, {values.pixels.begin(), values.pixels.end()}};
}

}  // namespace

picture<std::uint8_t> canny(const picture<int>& image, double low, double high, gradient_norm norm) {
  if (low > high) std::swap(low, high);
  if (norm == gradient_norm::l2) {
    low *= low;
    high *= high;
  }
  const picture<double> lengths = magnitudes(image, norm);
  picture<std::uint8_t> candidates{image.width, image.height};
  std::vector<point> reached;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (lengths.at(x, y) <= low || !is_ridge(lengths, sobel(image, x, y), x, y)) continue;
      candidates.at(x, y) = 1;
      if (lengths.at(x, y) > high) reached.push_back({x, y});
    }
  }
  picture<std::uint8_t> edges{image.width, image.height};
  while (!reached.empty()) {
    const auto [x, y] = reached.back();
    reached.pop_back();
    if (!contains(edges, x, y) || candidates.at(x, y) == 0 || edges.at(x, y) != 0) continue;
    edges.at(x, y) = 255;
    for (int near = 0; near < 9; ++near) reached.push_back({x + near % 3 - 1, y + near / 3 - 1});
  }
  return edges;
}

picture<std::uint8_t> gaussian_blur(const picture<std::uint8_t>& image, double sigma) {
  const std::vector<double> weights = gaussian(sigma);
  int bits = 18;
  while (std::ldexp(std::ranges::max(weights), bits) > 32'000) --bits;
  return blur_with(image, rounded(weights, bits));
}

picture<std::uint16_t> gaussian_blur(const picture<std::uint16_t>& image, double sigma) {
  return blur_with(image, rounded(gaussian(sigma), 28));
}

picture<double> exact_blur(const picture<double>& image, double sigma) {
  return filter_and_turn(filter_and_turn(image, gaussian(sigma)), gaussian(sigma));
}

}  // namespace muster::tests::reference
