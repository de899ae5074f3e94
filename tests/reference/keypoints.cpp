#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <tuple>

#include "reference/reference.hpp"

namespace muster::tests::reference {
namespace {

constexpr int border = 3;
constexpr std::size_t ring_size = 16;
constexpr std::size_t arc_size = 9;
constexpr std::array<int, ring_size> ring_x{0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
constexpr std::array<int, ring_size> ring_y{-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3};

// The most by which a whole arc is brighter, or darker, than the centre.
int contrast(const picture<int>& image, int x, int y) {
  std::array<int, 2 * ring_size> twice_round{};
  for (std::size_t step = 0; step < ring_size; ++step) {
    twice_round[step] = twice_round[step + ring_size] =
        image.at(x + ring_x[step], y + ring_y[step]) - image.at(x, y);
  }
  int best = INT_MIN;
  for (std::size_t start = 0; start < ring_size; ++start) {
    int brighter = INT_MAX;
    int darker = INT_MAX;
    for (std::size_t step = start; step < start + arc_size; ++step) {
      brighter = std::min(brighter, twice_round[step]);
      darker = std::min(darker, -twice_round[step]);
    }
    best = std::max({best, brighter, darker});
  }
  return best;
}

bool beats_neighbours(const picture<int>& scores, int x, int y) {
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      if ((row != y || column != x) && scores.at(column, row) >= scores.at(x, y)) return false;
    }
  }
  return true;
}

// Smaller is stronger.
auto rank_of(const keypoint& item) {
  const bool is_nan = std::isnan(item.score);
  return std::tuple{is_nan, is_nan ? 0 : -item.score, std::signbit(item.score), item.y, item.x};
}

}  // namespace

std::vector<keypoint> fast(const picture<int>& image, int threshold, bool suppress) {
  picture<int> scores{image.width, image.height};
  std::vector<keypoint> corners;
  for (int y = border; y < image.height - border; ++y) {
    for (int x = border; x < image.width - border; ++x) {
      const int most = contrast(image, x, y);
      if (most <= threshold) continue;
      scores.at(x, y) = most - 1;
      corners.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(most - 1)});
    }
  }
  std::erase_if(corners, [&](const keypoint& corner) {
    return suppress && !beats_neighbours(scores, static_cast<int>(corner.x), static_cast<int>(corner.y));
  });
  return corners;
}

std::vector<keypoint> inside(const picture<std::uint8_t>& mask, std::vector<keypoint> corners) {
  std::erase_if(corners, [&](const keypoint& corner) {
    return mask.at(static_cast<int>(corner.x), static_cast<int>(corner.y)) == 0;
  });
  return corners;
}

std::vector<keypoint> strongest(std::vector<keypoint> items, std::size_t count) {
  std::ranges::sort(items, [](const keypoint& a, const keypoint& b) { return rank_of(a) < rank_of(b); });
  items.resize(std::min(count, items.size()));
  return items;
}

}  // namespace muster::tests::reference
