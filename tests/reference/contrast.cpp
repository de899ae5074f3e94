#include "reference/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

namespace muster::tests::reference {
namespace {

bool admits(const picture<std::uint8_t>& mask, int x, int y) {
  return mask.pixels.empty() || mask.at(x, y) != 0;
}

std::int64_t sum_of(const level_counts& counts) {
  std::int64_t sum = 0;
  for (const auto& [level, count] : counts) sum += count;
  return sum;
}

// Each level's count with those of the levels below it, none counting for more than `limit`.
level_counts running_sums(level_counts counts, std::int64_t limit) {
  std::int64_t sum = 0;
  for (auto& [level, count] : counts) count = sum += std::min(count, limit);
  return counts;
}

std::int64_t sum_through(const level_counts& sums, int level) {
  const auto after = sums.upper_bound(level);
  return after == sums.begin() ? 0 : std::prev(after)->second;
}

int reflect(int position, int size) {
  if (size == 1) return 0;
  while (position < 0 || position >= size) position = position < 0 ? -position : 2 * (size - 1) - position;
  return position;
}

class tile_table {
 public:
  tile_table(const level_counts& counts, int top, double clip_limit) : top_(top), area_(sum_of(counts)) {
    const double limit = std::max(std::trunc(clip_limit * static_cast<double>(area_) / (top + 1)), 1.0);
    const bool clips = clip_limit > 0 && limit < static_cast<double>(area_);
    sums_ = running_sums(counts, clips ? static_cast<std::int64_t>(limit) : area_);
    excess_ = area_ - sum_through(sums_, top);
  }

  float operator()(int level) const {
    if (area_ == 0) return static_cast<float>(level);
    const int levels = top_ + 1;
    std::int64_t sum = sum_through(sums_, level) + excess_ / levels * (level + 1);
    if (const std::int64_t rest = excess_ % levels; rest != 0)
      sum += std::min(rest, 1 + level / (levels / rest));
    return std::nearbyint(static_cast<float>(sum) * (static_cast<float>(top_) / static_cast<float>(area_)));
  }

 private:
  int top_;
  std::int64_t area_;
  std::int64_t excess_ = 0;
  level_counts sums_;
};

// Blends value(tile) of the two tiles round a position.
template <class Value>
float between_tiles(int position, int tile_side, int tiles, const Value& value) {
  const float place = static_cast<float>(position) * (1.0F / static_cast<float>(tile_side)) - 0.5F;
  const auto tile = static_cast<int>(std::floor(place));
  const float share = place - static_cast<float>(tile);
  // Stored, so that no compiler fuses a product with the sum.
  const volatile float first = value(std::clamp(tile, 0, tiles - 1)) * (1.0F - share);
  const volatile float second = value(std::clamp(tile + 1, 0, tiles - 1)) * share;
  return first + second;
}

long double variance_of(std::int64_t lower, std::int64_t lower_sum, std::int64_t all, std::int64_t sum) {
  const std::int64_t upper = all - lower;
  if (lower == 0 || upper == 0 || std::ldexp(std::min(lower, upper), 23) < static_cast<double>(all)) return 0;
  const long double gap =
      static_cast<long double>(sum - lower_sum) * lower - static_cast<long double>(lower_sum) * upper;
  return gap * gap / (static_cast<long double>(lower) * upper) / all / all;
}

std::int64_t sum_of_levels(const level_counts& counts) {
  std::int64_t sum = 0;
  for (const auto& [level, count] : counts) sum += level * count;
  return sum;
}

}  // namespace

level_counts count_levels(const picture<int>& image, const picture<std::uint8_t>& mask) {
  level_counts counts;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (admits(mask, x, y)) ++counts[image.at(x, y)];
    }
  }
  return counts;
}

picture<int> equalize(const picture<int>& image, const picture<std::uint8_t>& mask, int top) {
  const level_counts counts = count_levels(image, mask);
  if (counts.size() < 2) return image;
  const std::int64_t all = sum_of(counts);
  const std::int64_t lowest = counts.begin()->second;
  const level_counts sums = running_sums(counts, all);
  const float scale = static_cast<float>(top) / static_cast<float>(all - lowest);
  picture<int> result = image;
  for (int& level : result.pixels) {
    const float value = static_cast<float>(sum_through(sums, level) - lowest) * scale;
    level = std::max(static_cast<int>(std::nearbyint(value)), 0);
  }
  return result;
}

picture<int> clahe(const picture<int>& image, const picture<std::uint8_t>& mask, int top, double clip_limit,
                   int tiles_x, int tiles_y) {
  if (image.pixels.empty()) return image;
  extent padded{image.width, image.height};
  if (image.width % tiles_x != 0 || image.height % tiles_y != 0) {
    padded.width += tiles_x - image.width % tiles_x;
    padded.height += tiles_y - image.height % tiles_y;
  }
  const extent tile{padded.width / tiles_x, padded.height / tiles_y};
  picture<level_counts> counts{tiles_x, tiles_y};
  for (int y = 0; y < padded.height; ++y) {
    for (int x = 0; x < padded.width; ++x) {
      const point source{reflect(x, image.width), reflect(y, image.height)};
      if (admits(mask, source.x, source.y))
        ++counts.at(x / tile.width, y / tile.height)[image.at(source.x, source.y)];
    }
  }
  std::vector<tile_table> tables;
  tables.reserve(counts.pixels.size());
  for (const level_counts& own : counts.pixels) tables.emplace_back(own, top, clip_limit);

  picture<int> result{image.width, image.height};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const float value = between_tiles(y, tile.height, tiles_y, [&](int row) {
        return between_tiles(x, tile.width, tiles_x,
                             [&](int column) { return tables[counts.index(column, row)](image.at(x, y)); });
      });
      result.at(x, y) = static_cast<int>(std::nearbyint(value));
    }
  }
  return result;
}

long double variance_between(const level_counts& counts, int level) {
  const level_counts lower{counts.begin(), counts.upper_bound(level)};
  return variance_of(sum_of(lower), sum_of_levels(lower), sum_of(counts), sum_of_levels(counts));
}

int otsu(const level_counts& counts) {
  const std::int64_t all = sum_of(counts);
  const std::int64_t sum = sum_of_levels(counts);
  std::int64_t lower = 0;
  std::int64_t lower_sum = 0;
  long double greatest = 0;
  int best = 0;
  for (const auto& [level, count] : counts) {
    lower += count;
    lower_sum += level * count;
    if (const long double variance = variance_of(lower, lower_sum, all, sum); variance > greatest) {
      greatest = variance;
      best = level;
    }
  }
  return best;
}

double percentile(std::vector<double> samples, int hundredths) {
  std::erase_if(samples, [](double sample) { return std::isnan(sample); });
  if (samples.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(samples);
  std::size_t rank = 1;
  while (rank * 10'000 < samples.size() * static_cast<std::size_t>(hundredths)) ++rank;
  return samples[rank - 1];
}

}  // namespace muster::tests::reference
