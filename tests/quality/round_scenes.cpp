// The scenes of circles.

#include <optional>

#include "quality/scenes.hpp"

namespace muster::tests::quality {
namespace {

constexpr double least_radius = 11;
constexpr double most_radius = 48;
constexpr double most_hidden = 0.3;

// Draws groups of circles, and things that aren't circles, each in a place of its own.
class round_scene {
 public:
  explicit round_scene(std::uint64_t seed) : random_(seed), canvas_(random_) {
    for (const disc& place : scatter(random_, 7, 20, 45, [](const disc&) { return true; })) {
      canvas_.roughen(random_, place);
    }
  }

  void add_disc() {
    if (const auto place = take_place(any_radius())) fill(*place, dark_or_bright_level(random_));
  }

  void add_touching_discs() {
    const double level = dark_or_bright_level(random_);
    add_pair(0, level, dark_or_bright_level(random_));
  }

  // One pair of contrary levels, so that the upper disc's whole outline shows.
  void add_overlapping_discs() {
    const double level = dark_or_bright_level(random_);
    add_pair(random_.between(0.15, most_hidden), level, contrary(level));
  }

  void add_disc_under_a_plank() {
    const double radius = any_radius();
    const auto place = take_place(1.4 * radius + 8);
    if (!place) return;
    const double level = dark_or_bright_level(random_);
    fill({place->centre, radius}, level);
    const double near = radius * std::cos(pi * random_.between(0.15, most_hidden));
    const position turn = random_.direction();
    path plank{{near, -radius}, {radius + 8, -radius}, {radius + 8, radius}, {near, radius}};
    for (position& corner : plank) corner = place->centre + turn * corner;
    canvas_.fill(plank, contrary(level));
  }

  // Comes first, since it takes its place without looking.
  void add_disc_cut_by_the_frame() {
    const double radius = any_radius();
    const double inset = radius * std::cos(pi * random_.between(0.15, most_hidden));
    const position anywhere = random_.in_frame(most_radius);
    const position centre = random_.chance(0.5) ? position{inset, anywhere.imag()}
                                                : position{anywhere.real(), scene_height - 1 - inset};
    places_.push_back({centre, radius});
    fill(places_.back(), dark_or_bright_level(random_));
  }

  // A band has the ground's level inside, and a target is dark and bright by turns.
  void add_rings(int most_rims, bool is_off_centre) {
    const auto place = take_place(random_.between(least_radius + 14, most_radius));
    if (!place) return;
    double level = dark_or_bright_level(random_);
    disc rim = *place;
    for (int count = 0; count < most_rims && rim.radius >= least_radius; ++count) {
      fill(rim, level);
      level = most_rims == 2 ? 128 : contrary(level);
      const double width = random_.between(6, 14);
      if (is_off_centre) rim.centre += (width - 6) * random_.direction();
      rim.radius -= width;
    }
  }

  void add_outlines(int most_circles) {
    const auto place = take_place(any_radius());
    if (!place) return;
    disc circle = *place;
    for (int count = 0; count < most_circles && circle.radius >= least_radius; ++count) {
      trace(circle);
      circle.radius -= random_.between(10, 16);
    }
  }

  void add_crossing_outlines() {
    const double radius = random_.between(20, 36);
    const auto place = take_place(1.6 * radius);
    if (!place) return;
    const position offset = 0.6 * radius * random_.direction();
    trace({place->centre + offset, radius});
    trace({place->centre - offset, radius * random_.between(0.75, 1)});
  }

  void add_decoys() {
    for (int corners = 3; corners <= 5; ++corners) {
      if (const auto place = take_place(random_.between(25, 40))) add_polygon(*place, corners);
      if (const auto place = take_place(random_.between(20, 40))) add_blob(*place);
    }
  }

  drawn_scene<disc> finish() {
    for (int count = 0; count < 15; ++count) {
      if (const auto place = take_place(random_.between(4, 12))) add_blob(*place);
    }
    for (const disc& place : scatter(random_, 15, 8, 20, [](const disc&) { return true; })) {
      const double level = dark_or_bright_level(random_);
      canvas_.trace(scribble(random_, place), 2, level);
    }
    return {canvas_.photograph(random_), truth_};
  }

 private:
  static double contrary(double level) { return 256 - level; }

  // Small ones are the harder, and leave more room.
  double any_radius() { return least_radius * std::pow(most_radius / least_radius, random_.between(0, 1)); }

  std::optional<disc> take_place(double radius) {
    for (int attempt = 0; attempt < 200; ++attempt) {
      const disc place{random_.in_frame(radius + 3), radius};
      const auto is_apart = [&](const disc& other) { return other.distance_to(place.centre) > radius + 6; };
      if (std::ranges::all_of(places_, is_apart)) return places_.emplace_back(place);
    }
    return std::nullopt;
  }

  void fill(const disc& circle, double level) {
    canvas_.fill(circle, level);
    truth_.push_back(circle);
  }

  // A thin stroke needs a strong ink to outlast the blur.
  void trace(const disc& circle) {
    const double width = random_.between(1.5, 2.5);
    canvas_.trace(circle, width, random_.chance(0.5) ? 10 : 246);
    truth_.push_back(circle);
  }

  // The second disc hides a share of the first one's outline. Sharing none, they touch.
  void add_pair(double hidden, double first_level, double second_level) {
    const double first = random_.between(least_radius, 30);
    const double second = first * random_.between(1, 1.3);
    const position meeting = std::polar(first, pi * hidden);
    const double apart = meeting.real() + std::sqrt(second * second - meeting.imag() * meeting.imag());
    const auto place = take_place((first + apart + second) / 2);
    if (!place) return;
    const position axis = random_.direction();
    fill({place->centre - (place->radius - first) * axis, first}, first_level);
    fill({place->centre + (place->radius - second) * axis, second}, second_level);
  }

  void add_polygon(const disc& place, int count) {
    const position turn = random_.direction();
    path corners;
    for (int corner = 0; corner < count; ++corner) {
      corners.push_back(place.centre + turn * std::polar(place.radius, 2 * pi * corner / count));
    }
    canvas_.fill(corners, dark_or_bright_level(random_));
  }

  void add_blob(const disc& place) {
    const double level = dark_or_bright_level(random_);
    canvas_.fill(blob(random_, place), level);
  }

  dice random_;
  canvas canvas_;
  std::vector<disc> places_;
  std::vector<disc> truth_;
};

}  // namespace

drawn_scene<disc> discs(std::uint64_t seed) {
  round_scene scene{seed};
  scene.add_disc_cut_by_the_frame();
  for (int round = 0; round < 3; ++round) {
    scene.add_touching_discs();
    scene.add_overlapping_discs();
    scene.add_disc_under_a_plank();
  }
  scene.add_decoys();
  for (int round = 0; round < 12; ++round) scene.add_disc();
  return scene.finish();
}

drawn_scene<disc> rings(std::uint64_t seed) {
  round_scene scene{seed};
  scene.add_decoys();
  for (int round = 0; round < 5; ++round) {
    scene.add_rings(2, false);
    scene.add_rings(4, false);
    scene.add_rings(2, true);
  }
  return scene.finish();
}

drawn_scene<disc> outlines(std::uint64_t seed) {
  round_scene scene{seed};
  scene.add_decoys();
  for (int round = 0; round < 3; ++round) scene.add_crossing_outlines();
  for (int round = 0; round < 8; ++round) {
    scene.add_outlines(3);
    scene.add_outlines(1);
  }
  return scene.finish();
}

}  // namespace muster::tests::quality
