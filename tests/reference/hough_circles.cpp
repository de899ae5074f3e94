#include "reference/hough_circles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <tuple>

#include "reference/edges.hpp"

namespace muster::tests::reference {
namespace {

constexpr float tight = 1.5F;

int nearest(float value) { return static_cast<int>(std::lrint(value)); }
float real(std::int64_t value) { return static_cast<float>(value); }
float perimeter(float radius) { return radius * (2 * std::numbers::pi_v<float>); }

// Its place is in quarters of a pixel from (-1, -1), and its normal is 127 long.
struct edge {
  int x, y, normal_x, normal_y;
};

edge edge_at(const picture<int>& image, int x, int y) {
  constexpr std::array smooth{1, 4, 6, 4, 1};
  std::array<int, 5> columns{};
  std::array<int, 5> rows{};
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      const int value =
          image.at(std::clamp(x + i - 2, 0, image.width - 1), std::clamp(y + j - 2, 0, image.height - 1));
      columns[i] += smooth[j] * value;
      rows[j] += smooth[i] * value;
    }
  }
  const auto slope = [](const std::array<int, 5>& sums) {
    return sums[4] + 2 * sums[3] - 2 * sums[1] - sums[0];
  };
  const float gy = real(slope(rows));
  const float gx = slope(columns) == 0 && gy == 0 ? 1 : real(slope(columns));
  const bool in_x = std::abs(gx) >= std::abs(gy);
  const std::array<int, 5>& sums = in_x ? columns : rows;
  const auto rise = [&](int at) { return (slope(sums) < 0 ? -1 : 1) * (sums[at + 1] - sums[at - 1]); };
  const int bend = 2 * rise(2) - rise(1) - rise(3);
  const int shift = bend > 0 ? std::clamp(nearest(real(2 * (rise(3) - rise(1))) / real(bend)), -4, 4) : 0;
  const float scale = 127 / std::sqrt(gx * gx + gy * gy);
  return {4 * x + 4 + (in_x ? shift : 0), 4 * y + 4 + (in_x ? 0 : shift), nearest(gx * scale),
          nearest(gy * scale)};
}

struct shape {
  float x, y, radius, edge_offset, tolerance;
};

// An edge as seen from a centre.
struct sighting {
  std::size_t index;
  bool faces;
  int polarity;
  float dx, dy, length, unit_x, unit_y, error, miss;
};

std::vector<sighting> near(const std::vector<edge>& edges, const shape& from, float half_width, float sine) {
  const auto square = [](float value) { return value * value; };
  const float x = real(nearest(from.x * 64)) / 64;
  const float y = real(nearest(from.y * 64)) / 64;
  std::vector<sighting> result;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    const float dx = real(edges[index].x - 4) / 4 - x;
    const float dy = real(edges[index].y - 4) / 4 - y;
    const float squared = dx * dx + dy * dy;
    if (squared < square(std::max(from.radius - half_width, 0.5F)) ||
        squared > square(from.radius + half_width))
      continue;
    const float normal_x = real(edges[index].normal_x);
    const float normal_y = real(edges[index].normal_y);
    const int polarity = dx * normal_x + dy * normal_y > 0 ? 1 : 0;
    const float length = std::sqrt(squared);
    result.push_back({index, square(dx * normal_y - dy * normal_x) <= square(sine * 127) * squared, polarity,
                      dx, dy, length, dx * (1 / length), dy * (1 / length),
                      length - (from.radius + real(2 * polarity - 1) * from.edge_offset),
                      (dx * normal_y - dy * normal_x) * (real(2 * polarity - 1) / 127)});
  }
  return result;
}

// The circle's own edges, and those beside it that don't face its centre.
std::vector<sighting> along(const std::vector<edge>& edges, const shape& circle) {
  std::vector<sighting> result = near(edges, circle, std::abs(circle.edge_offset) + circle.tolerance, 0.28F);
  std::erase_if(result,
                [&](const sighting& seen) { return seen.faces && std::abs(seen.error) > circle.tolerance; });
  return result;
}

int sector(float x, float y, int sectors) {
  const float slope = std::min(std::abs(x), std::abs(y)) / std::max(std::abs(x), std::abs(y));
  float turns = slope * (0.125F + 0.0435F * (1 - slope));
  if (std::abs(y) > std::abs(x)) turns = 0.25F - turns;
  if (x < 0) turns = 0.5F - turns;
  if (y < 0) turns = 1 - turns;
  return std::min(static_cast<int>(turns * real(sectors)), sectors - 1);
}

struct histogram {
  std::vector<int> bins;

  [[nodiscard]] int at(int bin) const { return bin >= 0 && bin < std::ssize(bins) ? bins[bin] : 0; }
  [[nodiscard]] int points(int bin) const {
    return at(bin - 2) + at(bin - 1) + at(bin) + at(bin + 1) + at(bin + 2);
  }
  [[nodiscard]] int height(int bin) const { return points(bin) + at(bin - 1) + 2 * at(bin) + at(bin + 1); }
  [[nodiscard]] bool peaks_at(int bin) const {
    return height(bin) > std::max({height(bin - 3), height(bin - 2), height(bin - 1)}) &&
           height(bin) >= std::max({height(bin + 1), height(bin + 2), height(bin + 3)});
  }
};

using two_histograms = std::array<histogram, 2>;

two_histograms zeros(int bins) { return {{{std::vector<int>(bins)}, {std::vector<int>(bins)}}}; }

struct level {
  float radius, half_width, cell;
};

struct contender {
  circle result;
  std::vector<std::size_t> edges;
  std::array<std::int64_t, 6> rank;  // merit, closeness, then what only breaks ties
};

// The steps from a candidate centre to its circles.
struct candidate {
  const std::vector<edge>& edges;
  const hough_circles_options& options;
  level band;
  std::array<int, 3> name;
  float step = band.cell / 2;
  float min_score = static_cast<float>(options.min_score);

  [[nodiscard]] bool is_surrounded(const shape& circle) const {
    std::array<int, 32> points{};
    for (const sighting& seen : near(edges, circle, band.cell * 1.25F, 0.34F))
      points[sector(seen.unit_x, seen.unit_y, 32)] += seen.faces ? 1 : 0;
    const auto is_covered = [&](int count) {
      return count >= static_cast<int>(perimeter(circle.radius) / 64);
    };
    return std::ranges::count_if(points, is_covered) >= static_cast<int>(min_score * 32);
  }

  // Whether the centre moved, or nothing if too few edges agree.
  [[nodiscard]] std::optional<bool> move(shape& circle) const {
    const std::vector<sighting> ring = near(edges, circle, step * 4, 0.34F);
    int best_height = -1;
    std::array<int, 4> best{};
    for (const int dy : {0, 1, -1}) {
      for (const int dx : {0, 1, -1}) {
        two_histograms lengths = zeros(26);
        for (const sighting& seen : ring) {
          const int place = 13 * 256 + static_cast<int>((seen.length - circle.radius) * (512 / step)) -
                            dx * static_cast<int>(seen.unit_x * 512) -
                            dy * static_cast<int>(seen.unit_y * 512);
          lengths[seen.polarity].bins[place / 256] += seen.faces ? 1 : 0;
        }
        for (int index = 0; index < 2 * 22; ++index) {
          const int bin = 2 + index % 22;
          if (lengths[index / 22].height(bin) <= best_height) continue;
          best_height = lengths[index / 22].height(bin);
          best = {dx, dy, bin, lengths[0].points(bin) + lengths[1].points(bin)};
        }
      }
    }
    const auto [dx, dy, bin, points] = best;
    circle.x += step * real(dx);
    circle.y += step * real(dy);
    circle.radius += real(2 * bin - 25) * (step / 4);
    const float chance = real(std::ranges::count(ring, false, &sighting::faces)) * 0.1F;
    if (circle.radius < 1 || real(points) - chance < perimeter(circle.radius) * (min_score * 0.75F))
      return {};
    return dx != 0 || dy != 0;
  }

  bool close_in(shape& circle) {
    for (bool last = false; !last; step /= 2) {
      last = step <= circle.tolerance / tight * 1.25F;
      step = std::max(step, circle.tolerance / tight);
      std::optional<bool> moved = true;
      for (int turn = 0; turn < 3 && moved.value_or(false); ++turn) moved = move(circle);
      if (!moved) return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<shape> radii(const shape& centre) const {
    constexpr int padding = 23;
    const float width = centre.tolerance / 3;
    const int middle = static_cast<int>((band.half_width + band.cell / 2) / width) + 1 + padding;
    const auto offset = [&](int bin) { return real(bin - middle) * width; };
    two_histograms lengths = zeros(2 * middle + 1);
    for (const sighting& seen : near(edges, {centre.x, centre.y, band.radius, 0, 0},
                                     offset(2 * middle - (centre.tolerance > tight ? 12 : 4)), 0.28F))
      lengths[seen.polarity].bins[middle + nearest((seen.length - band.radius) / width)] +=
          seen.faces ? 1 : 0;
    const auto partner = [&](int polarity, int bin) {
      for (int distance = 0; distance <= 9; ++distance) {
        for (const int other : {bin - distance, bin + distance}) {
          if (lengths[1 - polarity].peaks_at(other) &&
              real(2 * lengths[1 - polarity].points(other)) * (band.radius + offset(bin)) >=
                  real(lengths[polarity].points(bin)) * (band.radius + offset(other)))
            return other;
        }
      }
      return -1;
    };
    std::vector<shape> result;
    for (int peak = 2 * padding; peak <= 2 * (2 * middle - padding) + 1; ++peak) {
      const int bin = peak / 2;
      const int polarity = peak % 2;
      const float needed = perimeter(band.radius + offset(bin)) * (min_score * 0.75F);
      const int own = lengths[polarity].points(bin);
      const int found = partner(polarity, bin);
      const bool is_pair = found >= 0 && partner(1 - polarity, found) == bin;
      const int other = is_pair ? found : bin;
      const int opposite = lengths[1 - polarity].points(other);
      const bool is_repeat =
          is_pair && polarity == 1 && std::abs(other - middle) <= middle - padding && opposite >= own;
      if (!lengths[polarity].peaks_at(bin) || real(2 * own) < needed || real(own + opposite) < needed ||
          is_repeat)
        continue;
      result.push_back(
          {centre.x, centre.y, band.radius + (offset(bin) + offset(other)) / 2,
           real(std::abs(bin - other) > 2 ? (2 * polarity - 1) * (bin - other) : 0) * (width / 2),
           centre.tolerance});
    }
    return result;
  }

  // The least-squares change of x, y and the radius.
  static std::optional<std::array<float, 3>> correction(const std::vector<sighting>& sightings) {
    std::vector<std::array<std::int64_t, 4>> rows;
    for (const sighting& seen : sightings) {
      if (seen.faces)
        rows.push_back(
            {nearest(seen.unit_x * 1024), nearest(seen.unit_y * 1024), nearest(seen.error * 64), 1});
    }
    if (rows.size() < 3) return {};
    const auto mean = [&](int a, int b = 3) {
      std::int64_t sum = 0;
      for (const auto& row : rows) sum += row[a] * row[b];
      return static_cast<double>(sum) / static_cast<double>(rows.size());
    };
    const auto cov = [&](int a, int b) { return mean(a, b) - mean(a) * mean(b); };
    const double determinant = cov(0, 0) * cov(1, 1) - cov(0, 1) * cov(0, 1);
    if (determinant < std::ldexp(2e-5, 40)) return {};
    const double x = (cov(1, 1) * cov(0, 2) - cov(0, 1) * cov(1, 2)) / determinant;
    const double y = (cov(0, 0) * cov(1, 2) - cov(0, 1) * cov(0, 2)) / determinant;
    return {{static_cast<float>(x * 16), static_cast<float>(y * 16),
             static_cast<float>((mean(2) - x * mean(0) - y * mean(1)) / 64)}};
  }

  // To where the normals cross.
  void aim(shape& circle) const {
    std::vector<sighting> turned = near(edges, circle, band.cell * 1.25F, 0.34F);
    for (sighting& seen : turned)
      std::tie(seen.unit_x, seen.unit_y, seen.error) = std::tuple{seen.unit_y, -seen.unit_x, seen.miss};
    const auto [dx, dy, swirl] = correction(turned).value_or(std::array<float, 3>{});
    if (band.cell < 4 || std::abs(dx) + std::abs(dy) > band.cell) return;
    circle.x += dx;
    circle.y += dy;
  }

  [[nodiscard]] bool fit(shape& circle, bool is_rough) const {
    for (int round = 0; round < 4; ++round) {
      const bool is_wide = is_rough && round == 0;
      const auto change = correction(along(edges, {circle.x, circle.y, circle.radius, circle.edge_offset,
                                                   circle.tolerance * (is_wide ? 1.75F : 1)}));
      if (!change) return false;
      const auto [dx, dy, growth] = *change;
      const float distance = std::abs(dx) + std::abs(dy) + std::abs(growth);
      if (distance > circle.radius / 2) return false;
      circle = {circle.x + dx, circle.y + dy, circle.radius + growth, circle.edge_offset, circle.tolerance};
      if (!is_wide && distance < circle.tolerance / 8) break;
    }
    if (circle.tolerance == tight) circle.tolerance = std::min(tight, (circle.radius + 2) / 8);
    return circle.radius >= static_cast<float>(options.min_radius) - 0.5F &&
           circle.radius <= static_cast<float>(options.max_radius) + 0.5F;
  }

  // Adds the circle if it scores enough, and then returns its merit.
  float enter(const shape& circle, std::vector<contender>& all) const {
    const float length = perimeter(circle.radius);
    const int sectors =
        std::clamp(nearest(length / (std::max(circle.tolerance, tight) * (2 / tight))), 12, 512);
    std::vector<int> weights(sectors);
    std::vector<std::size_t> own;
    std::int64_t closeness = 0;
    for (const sighting& seen : along(edges, circle)) {
      if (seen.faces) {
        weights[sector(seen.unit_x, seen.unit_y, sectors)] += 3;
        own.push_back(seen.index);
        closeness += 16 - nearest(std::abs(seen.error) * (12 / circle.tolerance));
      } else {
        weights[sector(seen.dx, seen.dy, sectors)] -= 1;
      }
    }
    int covered = 0;
    for (int first = 0; first < sectors; ++first) {
      const int net = weights[first] + weights[(first + 1) % sectors] + weights[(first + 2) % sectors];
      covered += real(net * sectors) >= length * 4.5F ? 1 : 0;
    }
    const float score = real(covered) / real(sectors);
    if (score < min_score || std::ssize(own) < std::max(static_cast<int>(length * (min_score / 2)), 8))
      return 0;
    const float bonus = closeness >= 13 * std::ssize(own) ? 0.3125F : 0.0625F;
    const float discount = std::abs(circle.edge_offset) > circle.tolerance / 2 ? 0.75F : 1;
    const float merit = circle.tolerance > tight ? score * discount : score + bonus;
    const int lost_bits = std::max(std::ilogb(closeness) - 6, 0);
    const float radius = std::clamp(circle.radius, static_cast<float>(options.min_radius),
                                    static_cast<float>(options.max_radius));
    all.push_back({{circle.x, circle.y, radius, score},
                   own,
                   {nearest(merit * 16), closeness >> lost_bits << lost_bits, name[0], name[1], name[2],
                    std::ssize(all)}});
    return merit;
  }

  void examine(float x, float y, std::vector<contender>& all) {
    const auto try_radii = [&](const shape& centre, bool is_rough) {
      float best = 0;
      for (shape circle : radii(centre))
        best = fit(circle, is_rough) ? std::max(best, enter(circle, all)) : best;
      return best;
    };
    shape rough{x, y, band.radius, 0, std::max(band.radius * static_cast<float>(options.tolerance), tight)};
    if (!is_surrounded(rough)) return;
    aim(rough);
    if (!close_in(rough)) return;
    shape exact{rough.x, rough.y, rough.radius, 0, tight};
    if (rough.tolerance > tight && close_in(exact) && try_radii(exact, false) >= 1) return;
    try_radii(rough, true);
  }
};

// The votes of one level, in a grid with a border of 6 cells.
struct accumulator {
  picture<int> votes;

  [[nodiscard]] int box(int column, int row) const {
    int sum = 0;
    for (int cell = 0; cell < 9; ++cell) sum += votes.at(column + 5 + cell % 3, row + 5 + cell / 3);
    return sum;
  }

  [[nodiscard]] int excess(int column, int row) const {
    int sum = 0;
    for (int cell = 0; cell < 9; ++cell)
      sum += box(column, row) - box(column - 3 + cell % 3 * 3, row - 3 + cell / 3 * 3);
    return sum;
  }

  [[nodiscard]] bool stands_out(int column, int row, int min_votes) const {
    if (box(column, row) < min_votes || excess(column, row) < 8 * min_votes) return false;
    for (int cell = 0; cell < 25; ++cell) {
      const int x = column - 2 + cell % 5;
      const int y = row - 2 + cell / 5;
      if (box(x, y) >= min_votes && excess(x, y) + (cell < 12 ? 1 : 0) > excess(column, row)) return false;
    }
    return true;
  }
};

// Searches the level that starts at the radius `low`, and returns where it ends.
double search_level(const std::vector<edge>& edges, const picture<int>& image,
                    const hough_circles_options& options, double low, int number,
                    std::vector<contender>& all) {
  const std::int64_t per_step = std::llround((1 << 18) / std::max(low / 9.25, 1.0));
  const double cell = (1 << 18) / static_cast<double>(per_step);
  const double half_width = std::min(1.5 * cell, options.max_radius - low) / 2;
  const double radius = low + half_width;
  const std::int64_t per_normal = std::llround((1 << 20) * radius / cell / 127);
  const int margin = options.min_score < 0.5 ? static_cast<int>(radius / cell) + 1 : 1;
  const int columns = static_cast<int>((image.width + 1) / cell) + 1 + 2 * margin;
  const int rows = static_cast<int>((image.height + 1) / cell) + 1 + 2 * margin;
  const int min_votes =
      std::max(static_cast<int>(2 * std::numbers::pi * radius * options.min_score * 0.55), 4);
  const level band{static_cast<float>(radius), static_cast<float>(half_width), static_cast<float>(cell)};

  accumulator grid{{columns + 12, rows + 12}};
  for (const edge& voter : edges) {
    for (const int sign : {1, -1}) {
      const auto x =
          static_cast<int>((voter.x * per_step + sign * voter.normal_x * per_normal) >> 20) + margin + 6;
      const auto y =
          static_cast<int>((voter.y * per_step + sign * voter.normal_y * per_normal) >> 20) + margin + 6;
      if (x >= 0 && x < grid.votes.width && y >= 0 && y < grid.votes.height) ++grid.votes.at(x, y);
    }
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (!grid.stands_out(column, row, min_votes)) continue;
      const auto place = [&](int index, int dx, int dy) {
        const int lean = 4 * (grid.box(column + dx, row + dy) - grid.box(column - dx, row - dy)) /
                         (grid.excess(column, row) / 8);
        return (real(index - margin) + 0.5F + real(std::clamp(lean, -4, 4)) / 4) * band.cell - 1;
      };
      candidate{edges, options, band, {-number, row / 3, column / 3}}.examine(place(column, 1, 0),
                                                                              place(row, 0, 1), all);
    }
  }
  return low + 2 * band.half_width;
}

std::vector<circle> winners(std::vector<contender> all, std::size_t edges) {
  std::ranges::sort(all, std::greater{}, &contender::rank);
  std::vector<bool> taken(edges);
  std::vector<circle> result;
  for (const contender& next : all) {
    const auto free = std::ranges::count_if(next.edges, [&](std::size_t index) { return !taken[index]; });
    if (3 * free > 2 * std::ssize(next.edges)) result.push_back(next.result);
    for (const std::size_t index : next.edges) taken[index] = true;
  }
  std::ranges::sort(result, {},
                    [](const circle& item) { return std::tuple{-item.score, -item.radius, item.y, item.x}; });
  return result;
}

}  // namespace

std::vector<circle> circles(const picture<int>& image, const hough_circles_options& options,
                            const picture<std::uint8_t>& mask) {
  const picture<std::uint8_t> marks = canny(image, options.low, options.high, options.norm);
  std::vector<edge> edges;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (marks.at(x, y) != 0 && (mask.pixels.empty() || mask.at(x, y) != 0))
        edges.push_back(edge_at(image, x, y));
    }
  }
  std::vector<contender> all;
  double low = options.min_radius;
  for (int number = 0; number == 0 || low < options.max_radius - 0.01; ++number)
    low = search_level(edges, image, options, low, number, all);

  std::vector<circle> kept;
  for (const circle& next : winners(all, edges.size())) {
    const auto crowds = [&](const circle& stronger) {
      const float squared =
          (next.x - stronger.x) * (next.x - stronger.x) + (next.y - stronger.y) * (next.y - stronger.y);
      const float concentric = std::max(2.0F, std::min(next.radius, stronger.radius) * 0.05F);
      const auto distance = static_cast<float>(options.min_distance);
      return squared < distance * distance && squared > concentric * concentric;
    };
    if (std::ssize(kept) != options.count && std::ranges::none_of(kept, crowds)) kept.push_back(next);
  }
  return kept;
}

}  // namespace muster::tests::reference
