#pragma once

// From a centre that is right to about a cell, to one that is near enough for a fit. It goes mainly by the
// edge points' places, which are far more exact than their directions. examiner.hpp says what a Team is.

#include <cstdint>

#include "hough_circles/radius_peaks.hpp"

namespace muster::detail {

// Until a circle is fitted, it needs only this part of the points that min_score asks for.
inline constexpr float unfitted_share = 0.75F;

// A step tries the 3×3 places round the centre at once, each with a histogram for each polarity.
inline constexpr int search_places = 9;
inline constexpr int search_bins = 26;  // so that no peak reaches from one histogram into the next
inline constexpr int search_counters = search_places * 2 * search_bins;

template <class Team>
class centre_search {
 public:
  MUSTER_HOST_DEVICE centre_search(Team& team, float cell_side, float min_score)
      : team_(team), cell_side_(cell_side), step_(times(cell_side, 0.5F)), min_score_(min_score) {}

  // A quick test that turns away the candidates of corners and straight edges: the votes must come from
  // enough of 32 directions.
  MUSTER_HOST_DEVICE bool is_surrounded(const outline& circle) {
    constexpr int sectors = 32;
    int* points = team_.counters();
    team_.clear(points, sectors);
    team_.for_each_point(
        voters(circle),
        [&](const spoke& point, std::uint64_t&) {
          team_.add(points + sector_of({point.x, point.y}, sectors), 1);
        },
        ignore_astray{});
    const auto needed = static_cast<int>(times(circumference(circle.radius), 0.5F / sectors));
    int covered = 0;
    for (int sector = 0; sector < sectors; ++sector) covered += points[sector] >= needed ? 1 : 0;
    return covered >= static_cast<int>(times(min_score_, float{sectors}));
  }

  // Moves the centre to where the normals cross. Among many concentric circles the spokes' lengths agree at
  // wrong places too, so close_in must start nearer than the votes of a large level can tell.
  MUSTER_HOST_DEVICE void aim(outline& circle) {
    constexpr float smallest_cell = 4;
    if (cell_side_ < smallest_cell) return;
    fit_sums sums{};
    team_.for_each_point(
        voters(circle),
        [&](const spoke& point, std::uint64_t&) {
          sums.add({point.y, -point.x},
                   times(point.cross, static_cast<float>(2 * point.polarity - 1) / unit_length));
        },
        ignore_astray{});
    team_.sum(sums.sum);
    const fit_step step = solve(sums);
    if (std::abs(step.x) + std::abs(step.y) > cell_side_) return;
    circle.x += step.x;
    circle.y += step.y;
  }

  // Moves the centre to where the spokes' lengths agree best, by steps that halve until they suit the
  // circle's tolerance. Returns false as soon as too few agree.
  MUSTER_HOST_DEVICE bool close_in(outline& circle) {
    constexpr int most_moves = 3;  // of one length
    const float last_step = circle.tolerance / tight_tolerance;
    for (bool last = false; !last; step_ = times(step_, 0.5F)) {
      last = step_ <= times(last_step, 1.25F);
      step_ = larger(step_, last_step);
      bool moved = true;
      for (int move = 0; moved && move < most_moves; ++move) {
        if (!take_step(circle, moved)) return false;
      }
    }
    return true;
  }

 private:
  // The centre may still be a cell off, so the search takes points that face it to about 20°.
  static constexpr float search_sine = 0.34F;
  static constexpr int reach_in_steps = 4;
  static constexpr int bins_per_step = 2;

  [[nodiscard]] MUSTER_HOST_DEVICE ring voters(const outline& circle) const {
    constexpr float half_width_in_cells = 1.25F;
    return {circle.x, circle.y, circle.radius, times(cell_side_, half_width_in_cells), search_sine};
  }

  // Place 0 is the middle, so that it wins a tie.
  MUSTER_HOST_DEVICE static constexpr int across(int place) { return (place + 1) % 3 - 1; }
  MUSTER_HOST_DEVICE static constexpr int down(int place) { return (place / 3 + 1) % 3 - 1; }

  // Fills the histograms, and returns how many points of their ring don't face the centre.
  MUSTER_HOST_DEVICE std::int64_t count_spokes(const outline& circle) {
    constexpr int fraction_bits = 8;
    constexpr float whole_step = bins_per_step << fraction_bits;
    int* counters = team_.counters();
    const float whole_pixel = whole_step / step_;
    std::int64_t astray[1] = {};
    team_.clear(counters, search_counters);
    team_.for_each_point(
        ring{circle.x, circle.y, circle.radius, times(step_, float{reach_in_steps}), search_sine},
        [&](const spoke& point, std::uint64_t&) {
          const int first_bin = point.polarity * search_bins + search_bins / 2;
          const int bin = (first_bin << fraction_bits) +
                          static_cast<int>(times(point.length - circle.radius, whole_pixel));
          const auto nearer_across = static_cast<int>(times(point.x, whole_step));
          const auto nearer_down = static_cast<int>(times(point.y, whole_step));
          MUSTER_UNROLL
          for (int place = 0; place < search_places; ++place) {
            const int moved = bin - across(place) * nearer_across - down(place) * nearer_down;
            team_.add(counters + 2 * place * search_bins + (moved >> fraction_bits), 1);
          }
        },
        [&](offset) { ++astray[0]; });
    team_.sum(astray);
    return astray[0];
  }

  // The first of the counters with the highest peak.
  MUSTER_HOST_DEVICE int best_counter() {
    constexpr int inner = search_counters - 2 * peak_half_width;
    const int* counters = team_.counters() + peak_half_width;
    int highest = 0;
    team_.for_each(inner, [&](int index) { highest = larger(highest, height_at(counters + index)); });
    highest = team_.largest(highest);
    int from_end = 0;
    team_.for_each(inner, [&](int index) {
      from_end = larger(from_end, height_at(counters + index) == highest ? inner - index : 0);
    });
    return peak_half_width + inner - team_.largest(from_end);
  }

  MUSTER_HOST_DEVICE bool take_step(outline& circle, bool& moved) {
    // In texture, a peak's five bins get this many points for each one astray in the ring.
    constexpr float chance = 0.1F;
    const std::int64_t astray = count_spokes(circle);
    const int best = best_counter();
    const int place = best / (2 * search_bins);
    const int bin = best % search_bins;
    const int* first_polarity = team_.counters() + 2 * place * search_bins + bin;
    const int points = points_round(first_polarity) + points_round(first_polarity + search_bins);
    moved = place != 0;
    circle.x += times(step_, static_cast<float>(across(place)));
    circle.y += times(step_, static_cast<float>(down(place)));
    circle.radius += times(static_cast<float>(2 * bin + 1 - search_bins), times(step_, 0.5F / bins_per_step));
    return circle.radius >= 1 && static_cast<float>(points) - times(static_cast<float>(astray), chance) >=
                                     times(circumference(circle.radius), times(min_score_, unfitted_share));
  }

  Team& team_;
  float cell_side_;
  float step_;
  float min_score_;
};

}  // namespace muster::detail
