#include "quality/drawing.hpp"

#include <limits>

namespace muster::tests::quality {
namespace {

constexpr double ground_level = 128;
constexpr double ground_swell = 20;
constexpr double lens_sigma = 0.8;
constexpr double noise_sigma = 7;
constexpr double stuck_share = 0.001;
constexpr double speckle_share = 0.01;
constexpr double patch_share = 0.25;

disc bounds_of(const path& points, double margin) {
  position centre;
  for (const position at : points) centre += at / static_cast<double>(points.size());
  double radius = 0;
  for (const position at : points) radius = std::max(radius, length_of(at - centre));
  return {centre, radius + margin};
}

double distance_to_any(const std::vector<stroke>& strokes, position at) {
  double least = std::numeric_limits<double>::infinity();
  for (const stroke& each : strokes) least = std::min(least, each.distance_to(at));
  return least;
}

// By the number of sides that a ray to the right crosses.
bool encloses(const std::vector<stroke>& sides, position at) {
  const auto is_crossed = [&](const stroke& side) {
    const position from = side.from - at;
    const position to = side.to - at;
    return (from.imag() > 0) != (to.imag() > 0) && ((std::conj(from) * to).imag() > 0) == (to.imag() > 0);
  };
  return std::ranges::count_if(sides, is_crossed) % 2 == 1;
}

// Blurs the rows and turns them into columns, so twice blurs both ways.
picture<double> blurred_and_transposed(const picture<double>& image) {
  constexpr int reach = 3;
  std::vector<double> weights;
  double total = 0;
  for (int step = -reach; step <= reach; ++step) {
    total += weights.emplace_back(std::exp(-step * step / (2 * lens_sigma * lens_sigma)));
  }
  picture<double> result{image.height, image.width};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      int source = x - reach;
      double sum = 0;
      for (const double weight : weights)
        sum += weight * image.at(std::clamp(source++, 0, image.width - 1), y);
      result.at(y, x) = sum / total;
    }
  }
  return result;
}

std::uint8_t& nearest_pixel(gray_picture& image, position at) {
  return image.at(static_cast<int>(std::lround(at.real())), static_cast<int>(std::lround(at.imag())));
}

// Close to normal, with a deviation of 1.
double bell_noise(dice& random) {
  double sum = 0;
  for (int term = 0; term < 3; ++term) sum += random.between(-1, 1);
  return sum;
}

}  // namespace

std::vector<disc> scatter(dice& random, int count, double least_radius, double most_radius,
                          const std::function<bool(const disc&)>& is_free) {
  std::vector<disc> places;
  for (int attempt = 0; attempt < 50 * count && std::ssize(places) < count; ++attempt) {
    const disc place{random.in_frame(0), random.between(least_radius, most_radius)};
    const auto is_apart = [&](const disc& other) {
      return other.distance_to(place.centre) > place.radius + 8;
    };
    if (std::ranges::all_of(places, is_apart) && is_free(place)) places.push_back(place);
  }
  return places;
}

path scribble(dice& random, const disc& place) {
  const position turn = random.direction();
  const double phase = random.between(0, 2 * pi);
  const double waves = random.between(2, 3.5);
  path curve;
  for (int step = -16; step <= 16; ++step) {
    const double time = step / 16.0;
    const position wave{0.7 * time + 0.2 * std::cos(pi * waves * time),
                        0.4 * std::sin(pi * waves * time + phase)};
    curve.push_back(place.centre + place.radius * turn * wave);
  }
  return curve;
}

path blob(dice& random, const disc& place) {
  const position turn = random.direction();
  const double phase = random.between(0, 2 * pi);
  const double narrowness = random.between(1.8, 2.6);
  path outline;
  for (int step = 0; step < 24; ++step) {
    const double angle = step * 15 * degree;
    const double reach = place.radius * (0.92 + 0.08 * std::sin(3 * angle + phase));
    outline.push_back(place.centre + reach * turn * position{std::cos(angle), std::sin(angle) / narrowness});
  }
  return outline;
}

double dark_level(dice& random) { return ground_level - ground_swell - random.between(42, 85); }
double bright_level(dice& random) { return 2 * ground_level - dark_level(random); }
double dark_or_bright_level(dice& random) {
  return random.chance(0.5) ? dark_level(random) : bright_level(random);
}

canvas::canvas(dice& random) {
  const position slope = random.direction() / 120.0;
  const double phase = random.between(0, 2 * pi);
  for (int y = 0; y < scene_height; ++y) {
    for (int x = 0; x < scene_width; ++x) {
      levels_.at(x, y) = ground_level + ground_swell * std::sin(x * slope.real() + y * slope.imag() + phase);
    }
  }
}

void canvas::fill(const disc& bounds, const std::function<double(position)>& distance, double level) {
  const auto first = [&](double centre) { return std::max(static_cast<int>(centre - bounds.radius) - 1, 0); };
  const auto end = [&](double centre, int side) {
    return std::min(static_cast<int>(centre + bounds.radius) + 2, side);
  };
  for (int y = first(bounds.centre.imag()); y < end(bounds.centre.imag(), scene_height); ++y) {
    for (int x = first(bounds.centre.real()); x < end(bounds.centre.real(), scene_width); ++x) {
      const double cover = std::clamp(0.5 - distance(position(x, y)), 0.0, 1.0);
      levels_.at(x, y) += cover * (level - levels_.at(x, y));
    }
  }
}

void canvas::fill(const disc& shape, double level) {
  fill(shape, [&](position at) { return shape.distance_to(at); }, level);
}

void canvas::fill(const path& polygon, double level) {
  const std::vector<stroke> sides = sides_of(polygon);
  const auto distance = [&](position at) {
    return distance_to_any(sides, at) * (encloses(sides, at) ? -1 : 1);
  };
  fill(bounds_of(polygon, 0), distance, level);
}

void canvas::trace(const disc& shape, double width, double level) {
  const auto distance = [&](position at) { return std::abs(shape.distance_to(at)) - width / 2; };
  fill({shape.centre, shape.radius + width}, distance, level);
}

void canvas::trace(const path& curve, double width, double level) {
  for (std::size_t index = 1; index < curve.size(); ++index) {
    const stroke piece{curve[index - 1], curve[index]};
    const auto distance = [&](position at) { return piece.distance_to(at) - width / 2; };
    fill(bounds_of({piece.from, piece.to}, width), distance, level);
  }
}

void canvas::roughen(dice& random, const disc& place) {
  constexpr double widest_dab = 3;
  for (int dab = 0; dab < place.radius * place.radius / 4; ++dab) {
    const disc shape{random.in_disc({place.centre, place.radius - widest_dab}),
                     random.between(1.5, widest_dab)};
    fill(shape, ground_level + random.between(-55, 55));
  }
}

void canvas::add_clutter(dice& random, const std::vector<disc>& places) {
  for (std::size_t index = 0; index < places.size(); ++index) {
    const double level = dark_or_bright_level(random);
    if (index % 3 == 0) trace(scribble(random, places[index]), 2, level);
    if (index % 3 == 1) fill(blob(random, places[index]), level);
    if (index % 3 == 2) roughen(random, places[index]);
  }
}

gray_picture canvas::photograph(dice& random, const std::vector<disc>& spared) const {
  gray_picture result{scene_width, scene_height, {}};
  for (const double level : blurred_and_transposed(blurred_and_transposed(levels_)).pixels) {
    const double read = level + noise_sigma * bell_noise(random);
    result.pixels.push_back(static_cast<std::uint8_t>(std::lround(std::clamp(read, 0.0, 255.0))));
  }
  for (int stuck = 0; stuck < stuck_share * scene_width * scene_height; ++stuck) {
    const position at = random.in_frame(0);
    if (std::ranges::any_of(spared, [&](const disc& place) { return place.distance_to(at) < 0; })) continue;
    nearest_pixel(result, at) = stuck % 2 == 0 ? 0 : 255;
  }
  return result;
}

path edge_map::pixels_of(const stroke& line) {
  const position span = line.to - line.from;
  const bool is_flat = std::abs(span.real()) >= std::abs(span.imag());
  const double start = is_flat ? line.from.real() : line.from.imag();
  const double run = is_flat ? span.real() : span.imag();
  const double steps = std::abs(std::round(start + run) - std::round(start));
  path pixels;
  for (int step = 0; step <= steps; ++step) {
    const double share = steps == 0 ? 0 : (std::round(start) + std::copysign(step, run) - start) / run;
    const position at = line.from + share * span;
    pixels.emplace_back(std::round(at.real()), std::round(at.imag()));
  }
  return pixels;
}

void edge_map::set(position at, bool is_edge) {
  if (is_in_frame(at, 0)) nearest_pixel(pixels_, at) = is_edge ? 255 : 0;
}

void edge_map::trace(const path& curve) {
  for (std::size_t index = 1; index < curve.size(); ++index) {
    for (const position at : pixels_of({curve[index - 1], curve[index]})) set(at);
  }
}

void edge_map::add_clutter(dice& random, const std::vector<disc>& places) {
  for (std::size_t index = 0; index < places.size(); ++index) {
    const disc& place = places[index];
    if (index % 3 == 0) {
      trace(scribble(random, place));
    } else if (index % 3 == 1) {
      path outline = blob(random, place);
      outline.push_back(outline.front());
      trace(outline);
    } else {
      for (int dot = 0; dot < patch_share * pi * place.radius * place.radius; ++dot)
        set(random.in_disc(place));
    }
  }
  for (int dot = 0; dot < speckle_share * scene_width * scene_height; ++dot) set(random.in_frame(0));
}

}  // namespace muster::tests::quality
