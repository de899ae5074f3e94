// The scenes of lines and of segments.

#include <limits>

#include "quality/scenes.hpp"

namespace muster::tests::quality {
namespace {

constexpr double least_segment = 50;
constexpr double least_clutter_radius = 6;
constexpr double most_clutter_radius = 14;
constexpr double clear_past_ends = 10;

bool anywhere(const disc& /*place*/) { return true; }

// The part of a line that is in the frame.
stroke chord(position through, position direction) {
  stroke line{through, through};
  while (is_in_frame(line.from - direction, 0)) line.from -= direction;
  while (is_in_frame(line.to + direction, 0)) line.to += direction;
  return line;
}

std::vector<stroke> chords(dice& random, int count) {
  const position upright = std::polar(1.0, random.between(89.5, 90.5) * degree);
  std::vector<stroke> lines{chord(random.in_frame(20), upright)};
  while (std::ssize(lines) < count) {
    const position through = random.in_frame(20);
    const stroke line = chord(through, random.direction());
    const auto parts_from = [&](const stroke& other) {
      return std::max(other.distance_to(line.from), other.distance_to(line.to)) >= 25;
    };
    if (line.length() >= 450 && std::ranges::all_of(lines, parts_from)) lines.push_back(line);
  }
  return lines;
}

bool cross(const stroke& a, const stroke& b) {
  const auto straddles = [](const stroke& one, const stroke& other) {
    return other.along_and_across(one.from).imag() * other.along_and_across(one.to).imag() < 0;
  };
  return straddles(a, b) && straddles(b, a);
}

// Neither could be taken for a part of the other, and no end could be taken for a crossing.
bool are_distinct(const stroke& a, const stroke& b) {
  const double nearest_end =
      std::min({a.distance_to(b.from), a.distance_to(b.to), b.distance_to(a.from), b.distance_to(a.to)});
  const double sine = std::abs((a.direction() * std::conj(b.direction())).imag());
  return nearest_end > clear_past_ends + 2 && (!cross(a, b) || sine >= std::sin(20 * degree));
}

enum class stroke_group { plain, dashed, on_an_axis, side_by_side, in_a_row, crossing };
constexpr int stroke_group_count = 6;

std::vector<stroke> any_strokes(dice& random, stroke_group kind) {
  const position start = random.in_frame(0);
  const position direction =
      kind == stroke_group::on_an_axis ? std::polar(1.0, random.below(4) * 45 * degree) : random.direction();
  const auto part = [&](double from, double length, double aside = 0) {
    return stroke{start + direction * position{from, aside},
                  start + direction * position{from + length, aside}};
  };
  if (kind == stroke_group::side_by_side) {
    const double length = random.between(least_segment, 200);
    return {part(0, length), part(0, length, random.between(5, 8))};
  }
  if (kind == stroke_group::in_a_row) {
    const double length = random.between(least_segment, 80);
    const double period = length + random.between(16, 30);
    return {part(0, length), part(period, length), part(2 * period, length)};
  }
  if (kind == stroke_group::crossing) {
    const stroke first = part(-50, random.between(90, 200));
    const position other = direction * std::polar(1.0, random.between(20, 90) * degree);
    return {first, {start - random.between(40, 90) * other, start + random.between(40, 90) * other}};
  }
  const double least = kind == stroke_group::dashed ? 80 : least_segment;
  const double most = random.chance(0.3) ? 450 : 150;
  return {part(0, random.between(least, most))};
}

// The three pixels at each end are always there.
void draw_with_gaps(edge_map& edges, dice& random, const stroke& line, double dropout_share, bool is_dashed) {
  constexpr int longest_gap = 4;
  constexpr std::size_t dash_gap = 3;
  const path pixels = edge_map::pixels_of(line);
  const std::size_t period = 11 + random.below(6);
  int gap = 0;
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    const bool is_end = index < 3 || index + 3 >= pixels.size();
    const bool drops = random.chance(dropout_share) || (is_dashed && index % period >= period - dash_gap);
    gap = drops && !is_end && gap < longest_gap ? gap + 1 : 0;
    if (gap == 0) edges.set(pixels[index]);
  }
}

// Speckle there would be as good an end as the true one.
void clear_past(edge_map& edges, position end, position outward) {
  for (int along = 0; along <= 2 * clear_past_ends; ++along) {
    for (int across = -4; across <= 4; ++across)
      edges.set(end + outward * position(along, across) / 2.0, false);
  }
}

bool is_plain_polygon(const path& corners) {
  const std::vector<stroke> sides = sides_of(corners);
  position previous = sides.back().direction();
  for (const stroke& side : sides) {
    const double corner = pi - std::arg(side.direction() * std::conj(previous));
    if (side.length() < least_segment || corner < 75 * degree || corner > 125 * degree) return false;
    previous = side.direction();
  }
  return true;
}

path any_polygon(dice& random, const disc& place) {
  while (true) {
    const int count = 4 + static_cast<int>(random.below(3));
    const position turn = random.direction();
    path corners;
    for (int corner = 0; corner < count; ++corner) {
      const double angle = 2 * pi * (corner + random.between(-0.2, 0.2)) / count;
      corners.push_back(place.centre + turn * std::polar(place.radius, angle));
    }
    if (is_plain_polygon(corners)) return corners;
  }
}

}  // namespace

drawn_scene<stroke> thin_lines(std::uint64_t seed) {
  dice random{seed};
  const std::vector<stroke> truth = chords(random, 14);
  edge_map edges;
  edges.add_clutter(random, scatter(random, 60, least_clutter_radius, 25, anywhere));
  for (const stroke& line : truth) draw_with_gaps(edges, random, line, 0.2, false);
  return {edges.pixels(), truth};
}

drawn_scene<stroke> fields(std::uint64_t seed) {
  dice random{seed};
  const std::vector<stroke> truth = chords(random, 10);
  path normals;
  for (const stroke& line : truth) normals.push_back(line.direction() * quarter_turn);
  const auto distance = [&](position at) {
    double least = std::numeric_limits<double>::infinity();
    bool is_inside = false;
    for (std::size_t index = 0; index < truth.size(); ++index) {
      const double aside = ((at - truth[index].from) * std::conj(normals[index])).real();
      least = std::min(least, std::abs(aside));
      is_inside = is_inside != (aside < 0);
    }
    return is_inside ? -least : least;
  };
  canvas scene{random};
  scene.fill({{}, scene_width}, distance, dark_level(random));
  scene.add_clutter(random, scatter(random, 50, least_clutter_radius, 22, anywhere));
  return {scene.photograph(random), truth};
}

drawn_scene<stroke> strokes(std::uint64_t seed) {
  dice random{seed};
  std::vector<stroke> truth;
  std::vector<bool> is_dashed;
  const auto fits = [&](const stroke& line) {
    return is_in_frame(line.from, 1) && is_in_frame(line.to, 1) &&
           std::ranges::all_of(truth, [&](const stroke& other) { return are_distinct(line, other); });
  };
  for (int group = 0; group < 4 * stroke_group_count;) {
    const auto kind = static_cast<stroke_group>(group % stroke_group_count);
    const std::vector<stroke> lines = any_strokes(random, kind);
    if (!std::ranges::all_of(lines, fits)) continue;
    truth.insert(truth.end(), lines.begin(), lines.end());
    is_dashed.resize(truth.size(), kind == stroke_group::dashed);
    ++group;
  }

  const auto spares_the_ends = [&](const disc& place) {
    return std::ranges::all_of(truth, [&](const stroke& line) {
      return std::min(place.distance_to(line.from), place.distance_to(line.to)) > clear_past_ends;
    });
  };
  edge_map edges;
  edges.add_clutter(random, scatter(random, 60, least_clutter_radius, most_clutter_radius, spares_the_ends));
  for (const stroke& line : truth) {
    clear_past(edges, line.from, -line.direction());
    clear_past(edges, line.to, line.direction());
  }
  for (std::size_t index = 0; index < truth.size(); ++index) {
    draw_with_gaps(edges, random, truth[index], 0.1, is_dashed[index]);
  }
  return {edges.pixels(), truth};
}

drawn_scene<stroke> polygons(std::uint64_t seed) {
  dice random{seed};
  canvas scene{random};
  std::vector<stroke> truth;
  const auto is_whole = [](const disc& place) { return is_in_frame(place.centre, place.radius + 4); };
  // Circles round the polygons lie 8 pixels apart, so shrinking them parts the corners by more than a gap.
  for (const disc& place : scatter(random, 9, 50, 110, is_whole)) {
    const path corners = any_polygon(random, {place.centre, place.radius - 3});
    scene.fill(corners, dark_or_bright_level(random));
    for (const stroke& side : sides_of(corners)) truth.push_back(side);
  }
  const auto spares_the_sides = [&](const disc& place) {
    return std::ranges::all_of(truth, [&](const stroke& side) {
      return side.distance_to(place.centre) > place.radius + 5 &&
             place.distance_to(side.from) > clear_past_ends + 2;
    });
  };
  scene.add_clutter(random,
                    scatter(random, 70, least_clutter_radius, most_clutter_radius - 2, spares_the_sides));
  std::vector<disc> corners;
  corners.reserve(truth.size());
  for (const stroke& side : truth) corners.push_back({side.from, clear_past_ends});
  return {scene.photograph(random, corners), truth};
}

}  // namespace muster::tests::quality
