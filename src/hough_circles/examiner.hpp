#pragma once

// From a candidate centre to its circles, written once for a team: a CPU thread, or a GPU block.
//
// Several candidates often lead to one circle, and arcs of real circles can make up a false one. So each
// circle first claims its edge points, and the best claim on a point holds. Once all claims are in, the
// candidates that had circles are examined again, and a circle is kept if most of its points are its own.
//
// A Team's members all make the same calls, and get the same results. It has:
//   counters()                     ints that the members share, counters_needed of them
//   clear(first, count)            zeroes some, once nobody reads them any more
//   add(counter, amount)           which all can read after the for_each_point that it is in
//   for_each_point(ring, f, a)     shares out ring::sort, where f also gets the point's claim
//   for_each(count, visit)         shares out visit(index)
//   sum(values), largest(value)    over the members
//   raise(claim, value)            keeps the larger
//   keep(circle)                   adds one result for the whole team

#include <cstdint>

#include "hough_circles/hough_circles_paths.hpp"
#include "hough_circles/radius_peaks.hpp"

namespace muster::detail {

// The search for the centre tries the 3×3 places round it at once, each with a histogram for each polarity.
inline constexpr int search_places = 9;
inline constexpr int search_bins = 24;
inline constexpr int search_counters = search_places * 2 * search_bins;

// The counters hold the search's histograms, and later the radius histogram and the sectors' weights.
inline int counters_needed(const radius_levels& levels) {
  int bins = 0;
  for (int index = 0; index < levels.count; ++index)
    bins = larger(bins, radius_histogram::bins_for(levels.level[index], tight_tolerance));
  return larger(search_counters, 2 * bins + most_sectors);
}

// A fitted radius may be this far outside the range, and is then reported as its end.
inline constexpr float radius_slack = 0.5F;

// A circle has at least this many points, and is kept if it owns more than two thirds of them.
MUSTER_HOST_DEVICE inline int points_needed(float radius, const circle_rules& rules) {
  constexpr int fewest = 8;
  return larger(static_cast<int>(times(circumference(radius), times(rules.min_score, 0.5F))), fewest);
}

enum class examination { claim, judge };

template <class Team>
class examiner {
 public:
  MUSTER_HOST_DEVICE examiner(Team& team, const circle_rules& rules, const radius_level& level,
                              centre_candidate candidate, examination purpose)
      : team_(team), rules_(rules), level_(level), candidate_(candidate), purpose_(purpose) {}

  // Looks for true circles, and failing that for ones that are out of round. Returns whether it found any.
  MUSTER_HOST_DEVICE bool run() {
    const auto middle = [&](int cell, int lean) {
      return level_.pixel_of(static_cast<float>(cell) + 0.5F +
                             times(static_cast<float>(lean), 1.0F / lean_steps));
    };
    outline rough{middle(candidate_.column, candidate_.lean_x), middle(candidate_.row, candidate_.lean_y),
                  level_.radius, 0, loose_tolerance()};
    float step = times(level_.cell_side, 0.5F);
    if (!close_in(rough, step)) return false;
    if (rough.tolerance > tight_tolerance) {
      outline exact = rough;
      exact.tolerance = tight_tolerance;
      if (close_in(exact, step) && try_radii(exact)) return true;
    }
    return try_radii(rough);
  }

 private:
  // The centre may still be a cell off, so the search takes points that face it to about 22°.
  static constexpr float search_sine = 0.375F;
  static constexpr int search_reach = 4;  // in steps, each of two bins
  static constexpr int most_moves = 3;    // of one length
  static constexpr int most_fits = 4;
  static constexpr float settled = 1 / 16.0F;  // of the tolerance

  // Until a circle is fitted, it needs only this part of the points that min_score asks for.
  static constexpr float leniency = 0.6F;

  [[nodiscard]] MUSTER_HOST_DEVICE float loose_tolerance() const {
    return larger(times(level_.radius, rules_.tolerance), tight_tolerance);
  }

  // Moves the centre to where the spokes' lengths agree best, by steps that halve until they suit the
  // tolerance. Returns false as soon as too few agree.
  MUSTER_HOST_DEVICE bool close_in(outline& circle, float& step) {
    const float last_step = circle.tolerance / tight_tolerance;
    for (bool last = false; !last; step = times(step, 0.5F)) {
      last = step <= times(last_step, 1.25F);
      step = larger(step, last_step);
      bool moved = true;
      for (int move = 0; moved && move < most_moves; ++move) {
        if (!take_step(circle, step, moved)) return false;
      }
    }
    return true;
  }

  // Fills the search's histograms, and returns how many points of their ring don't face the centre.
  MUSTER_HOST_DEVICE std::int64_t count_spokes(const outline& circle, float step) {
    int* counters = team_.counters();
    const float bins_per_pixel = 2 / step;
    std::int64_t astray[1] = {};
    team_.clear(counters, search_counters);
    team_.for_each_point(
        ring{circle.x, circle.y, circle.radius, times(step, float{search_reach}), search_sine},
        [&](const spoke& point, std::uint64_t&) {
          const float bin = times(point.length - circle.radius, bins_per_pixel) + search_bins / 2.0F;
          MUSTER_UNROLL
          for (int place = 0; place < search_places; ++place) {
            const float nearer = times(point.x, 2 * across(place)) + times(point.y, 2 * down(place));
            team_.add(counters + (2 * place + point.polarity) * search_bins + static_cast<int>(bin - nearer),
                      1);
          }
        },
        [&](float, float) { ++astray[0]; });
    team_.sum(astray);
    return astray[0];
  }

  // Place 0 is the middle, so that it wins a tie.
  MUSTER_HOST_DEVICE static float across(int place) { return static_cast<float>((place + 1) % 3 - 1); }
  MUSTER_HOST_DEVICE static float down(int place) {
    const int row = (place / 3 + 1) % 3;
    return static_cast<float>(row - 1);
  }

  // The first of the search's counters with the highest peak.
  MUSTER_HOST_DEVICE int best_counter() {
    const int* counters = team_.counters();
    std::int64_t best = 0;
    team_.for_each(search_counters, [&](int index) {
      const int bin = index % search_bins;
      if (bin >= peak_half_width && bin < search_bins - peak_half_width)
        best = larger(best, std::int64_t{height_at(counters + index) + 1} * search_counters - 1 - index);
    });
    return search_counters - 1 - static_cast<int>(team_.largest(best) % search_counters);
  }

  MUSTER_HOST_DEVICE bool take_step(outline& circle, float step, bool& moved) {
    // In texture, a peak's five bins get this many points for each one astray in the ring.
    constexpr float chance = 0.1F;
    const std::int64_t astray = count_spokes(circle, step);
    const int best = best_counter();
    const int place = best / (2 * search_bins);
    const int bin = best % search_bins;
    const int* first_polarity = team_.counters() + 2 * place * search_bins + bin;
    const int points = points_round(first_polarity) + points_round(first_polarity + search_bins);
    moved = place != 0;
    circle.x += times(step, across(place));
    circle.y += times(step, down(place));
    circle.radius += times(static_cast<float>(2 * bin + 1 - search_bins), times(step, 0.25F));
    return circle.radius >= 1 && static_cast<float>(points) - times(static_cast<float>(astray), chance) >=
                                     times(circumference(circle.radius), least_share());
  }

  [[nodiscard]] MUSTER_HOST_DEVICE float least_share() const { return times(rules_.min_score, leniency); }

  // Tries each of the level's radii that has a peak of spokes from this centre.
  MUSTER_HOST_DEVICE bool try_radii(const outline& centre) {
    const radius_histogram lengths{team_.counters(), level_, centre.tolerance};
    team_.clear(team_.counters(), 2 * lengths.bins());
    team_.for_each_point(
        ring{centre.x, centre.y, level_.radius, lengths.half_width(), outline_sine},
        [&](const spoke& point, std::uint64_t&) { team_.add(lengths.counter_of(point), 1); },
        [](float, float) {});
    bool any = false;
    for (int peak = 2 * radius_histogram::padding; peak < 2 * (lengths.bins() - radius_histogram::padding);
         ++peak) {
      outline circle = centre;
      if (lengths.suggest(peak % 2, peak / 2, least_share(), circle) && fit(circle))
        any |= try_circle(circle, peak, team_.counters() + 2 * lengths.bins());
    }
    return any;
  }

  // Returns false if the fit runs away, or ends outside the range of radii.
  MUSTER_HOST_DEVICE bool fit(outline& circle) {
    for (int round = 0; round < most_fits; ++round) {
      fit_sums sums{};
      for_each_on(
          circle, [&](const spoke& point, std::uint64_t&) { sums.add(point, circle.error_of(point)); },
          [](float, float) {});
      team_.sum(sums.sum);
      const fit_step step = solve(sums);
      const float distance = std::abs(step.x) + std::abs(step.y) + std::abs(step.radius);
      if (!step.is_sound || distance > times(circle.radius, 0.5F)) return false;
      circle.x += step.x;
      circle.y += step.y;
      circle.radius += step.radius;
      if (distance < times(circle.tolerance, settled)) break;
    }
    // The tight tolerance would let any blob pass for a circle of a few pixels.
    if (circle.tolerance == tight_tolerance)
      circle.tolerance = smaller(tight_tolerance, times(circle.radius + 2, 0.125F));
    return circle.radius >= rules_.min_radius - radius_slack &&
           circle.radius <= rules_.max_radius + radius_slack;
  }

  // Calls on(spoke, claim) for the circle's own points.
  template <class On, class Astray>
  MUSTER_HOST_DEVICE void for_each_on(const outline& circle, const On& on, const Astray& astray) {
    team_.for_each_point(
        circle.surroundings(circle.tolerance),
        [&](const spoke& point, std::uint64_t& claim) {
          if (std::abs(circle.error_of(point)) <= circle.tolerance) on(point, claim);
        },
        astray);
  }

  // Scores a fitted circle, and claims or judges it if it passes.
  MUSTER_HOST_DEVICE bool try_circle(const outline& circle, int peak, int* weights) {
    enum { points, closeness, covered, terms };
    std::int64_t sums[terms] = {};
    const int sectors = sector_count(circle.radius, larger(circle.tolerance, tight_tolerance));
    team_.clear(weights, sectors);
    for_each_on(
        circle,
        [&](const spoke& point, std::uint64_t&) {
          team_.add(weights + sector_of(point.x, point.y, sectors), facing_weight);
          sums[points] += 1;
          sums[closeness] +=
              16 - nearest_int(times(std::abs(circle.error_of(point)) / circle.tolerance, 12.0F));
        },
        [&](float dx, float dy) { team_.add(weights + sector_of(dx, dy, sectors), astray_weight); });
    team_.for_each(sectors, [&](int sector) {
      sums[covered] += is_covered(weights, sector, sectors, circle.radius) ? 1 : 0;
    });
    team_.sum(sums);
    const float score = static_cast<float>(sums[covered]) / static_cast<float>(sectors);
    if (score < rules_.min_score || sums[points] < points_needed(circle.radius, rules_)) return false;

    const std::uint64_t own = claim_of(circle, sums[closeness], peak);
    if (purpose_ == examination::claim) {
      claim_points(circle, own);
    } else if (3 * points_with(circle, own) > 2 * sums[points]) {
      team_.keep(
          {circle.x, circle.y, smaller(larger(circle.radius, rules_.min_radius), rules_.max_radius), score});
    }
    return true;
  }

  // A claim ranks by these fields, from its highest bits down: 2 for its kind; 14 for the leading bits of the
  // sum of its points' closeness, as a float; and 48 that no other circle has.
  enum claim_kind : std::uint64_t { by_loose = 0, near_tight = 1ULL << 62, by_tight = 3ULL << 62 };

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t claim_of(const outline& circle, std::int64_t closeness,
                                                          int peak) const {
    constexpr int kept_bits = 9;
    std::uint64_t exponent = 0;
    for (; closeness >= 2 << kept_bits; closeness /= 2) ++exponent;
    const std::uint64_t strength = (exponent << kept_bits) + closeness;
    return (circle.tolerance > tight_tolerance ? by_loose : by_tight) | strength << 48 |
           std::uint64_t{candidate_.level} << 42 | std::uint64_t{candidate_.row / 3U} << 28 |
           std::uint64_t{candidate_.column / 3U} << 14 | static_cast<std::uint64_t>(peak);
  }

  // A true circle also keeps the points near it from any that is out of round.
  MUSTER_HOST_DEVICE void claim_points(const outline& circle, std::uint64_t own) {
    const bool is_tight = own >= by_tight;
    team_.for_each_point(
        circle.surroundings(loose_tolerance()),
        [&](const spoke& point, std::uint64_t& claim) {
          const bool is_on = std::abs(circle.error_of(point)) <= circle.tolerance;
          if (is_on || is_tight) team_.raise(claim, is_on ? own : near_tight);
        },
        [](float, float) {});
  }

  MUSTER_HOST_DEVICE std::int64_t points_with(const outline& circle, std::uint64_t own) {
    std::int64_t owned[1] = {};
    for_each_on(
        circle, [&](const spoke&, std::uint64_t& claim) { owned[0] += claim == own ? 1 : 0; },
        [](float, float) {});
    team_.sum(owned);
    return owned[0];
  }

  Team& team_;
  const circle_rules& rules_;
  const radius_level& level_;
  centre_candidate candidate_;
  examination purpose_;
};

}  // namespace muster::detail
