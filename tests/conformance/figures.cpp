#include "conformance/figures.hpp"

#include <algorithm>
#include <cmath>

namespace muster::tests {
namespace {

using draw_picture = picture<std::uint32_t>;

// One near the middle of each cell of a grid, of some cells, or of the frame. The frame cuts some figures.
std::vector<point> centres_for(const draw_picture& draws, content fill, random_numbers& random) {
  constexpr int cell = 2 * most_disc_radius + 1;
  std::vector<point> centres;
  if (fill == content::one_hit) centres.push_back({draws.width / 2, draws.height / 2});
  if (fill != content::noise && fill != content::sparse) return centres;
  const auto shaken = [&](int start) { return start + cell / 2 - 2 + static_cast<int>(random.below(4)); };
  for (int y = 0; y < draws.height; y += cell) {
    for (int x = 0; x < draws.width; x += cell) {
      if (fill == content::noise || random.below(4) == 0) centres.push_back({shaken(x), shaken(y)});
    }
  }
  return centres;
}

bool contains(const draw_picture& draws, int x, int y) {
  return x >= 0 && x < draws.width && y >= 0 && y < draws.height;
}

// Any one bit of a level must make an edge.
std::uint32_t edge_draw(random_numbers& random) { return 1U << (24 + random.below(8)); }

void add_stroke(draw_picture& draws, point centre, random_numbers& random) {
  const int reach = least_stroke_pixels / 2 + static_cast<int>(random.below(8));
  const double slope = random.below(201) / 100.0 - 1;
  const bool is_steep = random.below(2) == 0;
  for (int step = -reach; step <= reach; ++step) {
    const auto aside = static_cast<int>(std::lround(step * slope));
    const int x = centre.x + (is_steep ? aside : step);
    const int y = centre.y + (is_steep ? step : aside);
    if (contains(draws, x, y)) draws.at(x, y) = edge_draw(random);
  }
}

void add_disc(draw_picture& draws, point centre, bool is_faint, random_numbers& random) {
  const double radius =
      least_disc_radius + 0.5 + random.below(100) / 100.0 * (most_disc_radius - least_disc_radius - 1);
  const double shift = random.below(100) / 100.0;
  const double level = is_faint ? 50 : 100 + random.below(100);
  for (int y = centre.y - most_disc_radius; y <= centre.y + most_disc_radius; ++y) {
    for (int x = centre.x - most_disc_radius; x <= centre.x + most_disc_radius; ++x) {
      if (!contains(draws, x, y)) continue;
      const double cover =
          std::clamp(radius + 0.5 - std::hypot(x - centre.x - shift, y - centre.y), 0.0, 1.0);
      draws.at(x, y) = std::max(draws.at(x, y), static_cast<std::uint32_t>(cover * level * 0x1p24));
    }
  }
}

}  // namespace

void paint_strokes(draw_picture& draws, content fill, random_numbers& random) {
  for (std::uint32_t& draw : draws.pixels) {
    if (fill == content::all_hit || (fill == content::noise && random.below(40) == 0))
      draw = edge_draw(random);
  }
  for (const point centre : centres_for(draws, fill, random)) add_stroke(draws, centre, random);
}

void paint_discs(draw_picture& draws, content fill, random_numbers& random) {
  for (std::uint32_t& draw : draws.pixels) {
    if (fill == content::all_hit) draw = random.next();
    if (fill == content::noise) draw = random.next() / 10;
  }
  for (const point centre : centres_for(draws, fill, random)) {
    const bool is_faint = fill == content::noise && random.below(5) == 0;
    add_disc(draws, centre, is_faint, random);
  }
}

}  // namespace muster::tests
