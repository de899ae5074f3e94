#pragma once

// From a candidate centre to its circles, written once for a team: a CPU thread, or a GPU block.
//
// Several candidates often lead to one circle, and arcs of real circles can make up a false one. So each
// circle first claims its edge points, and the best claim on a point holds. Once all claims are in, a circle
// is kept if most of its points are its own.
//
// A Team's members all make the same calls, and get the same results. It has:
//   counters()                    ints that the members share, counters_needed of them
//   clear(first, count)           zeroes some, once nobody reads them any more
//   add(counter, amount)          which all can read after the for_each_point that it is in
//   for_each_point(ring, f, a)    shares out its points: f(spoke, claim) if one faces it, else a(offset)
//   for_each(count, visit)        shares out visit(index)
//   sum(values), largest(value)   over the members
//   raise(claim, value)           keeps the larger
//   append(list, item)            once for the whole team; returns whether there was room

#include <cstdint>

#include "hough_circles/centre_search.hpp"
#include "hough_circles/hough_circles_paths.hpp"
#include "hough_circles/radius_peaks.hpp"

namespace muster::detail {

// The counters hold the search's histograms, and later the radius histogram and the sectors' weights.
inline int counters_needed(const radius_levels& levels) {
  int bins = 0;
  for (int index = 0; index < levels.count; ++index)
    bins = larger(bins, radius_histogram::bins_for(levels.level[index], tight_tolerance));
  return larger(search_counters, 2 * bins + most_sectors);
}

// A fitted radius may be this far outside the range, and is then reported as its end.
inline constexpr float radius_slack = 0.5F;

// A circle has at least this many points.
MUSTER_HOST_DEVICE inline int points_needed(float radius, const circle_rules& rules) {
  constexpr int fewest = 8;
  return larger(static_cast<int>(times(circumference(radius), times(rules.min_score, 0.5F))), fewest);
}

// Calls on(spoke, claim) for the circle's own points.
template <class Team, class On, class Astray = ignore_astray>
MUSTER_HOST_DEVICE void for_each_on(Team& team, const outline& circle, const On& on,
                                    const Astray& astray = {}) {
  team.for_each_point(
      circle.surroundings(),
      [&](const spoke& point, std::uint64_t& claim) {
        if (std::abs(circle.error_of(point)) <= circle.tolerance) on(point, claim);
      },
      astray);
}

// Makes a result of a circle that owns more than two thirds of its points.
template <class Team>
MUSTER_HOST_DEVICE void judge(Team& team, const circle_rules& rules, const claimant& entry,
                              const list_view<circle_key>& found) {
  std::int64_t lead[1] = {};
  for_each_on(team, entry.shape,
              [&](const spoke&, std::uint64_t& claim) { lead[0] += claim == entry.claim ? 1 : -2; });
  team.sum(lead);
  const float radius = smaller(larger(entry.shape.radius, rules.min_radius), rules.max_radius);
  if (lead[0] > 0) team.append(found, circle_key{{entry.shape.x, entry.shape.y, radius, entry.score}});
}

template <class Team>
class examiner {
 public:
  MUSTER_HOST_DEVICE examiner(Team& team, const circle_rules& rules, const radius_level& level,
                              centre_candidate candidate)
      : team_(team), rules_(rules), level_(level), candidate_(candidate) {}

  // Calls visit(claimant) for each of the candidate's circles, always in the same order: the true ones, and
  // unless one of those is nearly whole, any that are out of round.
  template <class Visit>
  MUSTER_HOST_DEVICE void run(const Visit& visit) {
    outline rough{middle_of(candidate_.column, candidate_.lean_x),
                  middle_of(candidate_.row, candidate_.lean_y), level_.radius, 0,
                  larger(times(level_.radius, rules_.tolerance), tight_tolerance)};
    centre_search search{team_, level_.cell_side, rules_.min_score};
    if (!search.is_surrounded(rough)) return;
    search.aim(rough);
    if (!search.close_in(rough)) return;
    outline exact = rough;
    exact.tolerance = tight_tolerance;
    const bool has_both = rough.tolerance > tight_tolerance;
    for (bool is_rough = !has_both || !search.close_in(exact);; is_rough = true) {
      const float best_merit = try_radii(is_rough ? rough : exact, is_rough, visit);
      if (is_rough || best_merit >= 1) return;
    }
  }

 private:
  [[nodiscard]] MUSTER_HOST_DEVICE float middle_of(int cell, int lean) const {
    return level_.pixel_of(static_cast<float>(cell) + 0.5F +
                           times(static_cast<float>(lean), 1.0F / lean_steps));
  }

  // Tries each of the level's radii that has a peak of spokes from this centre. Returns the best merit.
  template <class Visit>
  MUSTER_HOST_DEVICE float try_radii(const outline& centre, bool is_rough, const Visit& visit) {
    const radius_histogram lengths{team_.counters(), level_, centre.tolerance};
    const int padding = lengths.padding();
    team_.clear(team_.counters(), 2 * lengths.bins());
    team_.for_each_point(
        ring{centre.x, centre.y, level_.radius, lengths.half_width(), outline_sine},
        [&](const spoke& point, std::uint64_t&) { team_.add(lengths.counter_of(point), 1); },
        ignore_astray{});
    float best_merit = 0;
    for (int peak = 2 * padding; peak < 2 * (lengths.bins() - padding); ++peak) {
      outline circle = centre;
      if (!lengths.suggest(peak % 2, peak / 2, times(rules_.min_score, unfitted_share), circle) ||
          !fit(circle, is_rough))
        continue;
      const support found = measure(circle, team_.counters() + 2 * lengths.bins());
      if (found.score < rules_.min_score || found.points < points_needed(circle.radius, rules_)) continue;
      best_merit = larger(best_merit, merit_of(circle, found));
      visit(claimant{circle, found.score, claim_of(circle, found)});
    }
    return best_merit;
  }

  // Returns false if the fit runs away, or ends outside the range of radii. A rough one starts with a wider
  // view, so that it settles in the middle of an oval and not along one side.
  MUSTER_HOST_DEVICE bool fit(outline& circle, bool is_rough) {
    constexpr int most_rounds = 4;
    constexpr float first_view = 1.75F;
    constexpr float settled = 1 / 8.0F;  // of the tolerance
    for (int round = 0; round < most_rounds; ++round) {
      const bool is_wide = is_rough && round == 0;
      outline view = circle;
      if (is_wide) view.tolerance = times(view.tolerance, first_view);
      fit_sums sums{};
      for_each_on(team_, view, [&](const spoke& point, std::uint64_t&) {
        sums.add({point.x, point.y}, view.error_of(point));
      });
      team_.sum(sums.sum);
      const fit_step step = solve(sums);
      const float distance = std::abs(step.x) + std::abs(step.y) + std::abs(step.radius);
      if (!step.is_sound || distance > times(circle.radius, 0.5F)) return false;
      circle.x += step.x;
      circle.y += step.y;
      circle.radius += step.radius;
      if (!is_wide && distance < times(circle.tolerance, settled)) break;
    }
    // The tight tolerance would let any blob pass for a circle of a few pixels.
    if (circle.tolerance == tight_tolerance)
      circle.tolerance = smaller(tight_tolerance, times(circle.radius + 2, 0.125F));
    return circle.radius >= rules_.min_radius - radius_slack &&
           circle.radius <= rules_.max_radius + radius_slack;
  }

  struct support {
    float score;
    std::int64_t points;
    std::int64_t closeness;  // 4 to 16 for each point
  };

  MUSTER_HOST_DEVICE support measure(const outline& circle, int* weights) {
    enum { points, closeness, covered, terms };
    std::int64_t sums[terms] = {};
    const int sectors = sector_count(circle.radius, larger(circle.tolerance, tight_tolerance));
    const float closeness_per_pixel = 12 / circle.tolerance;
    team_.clear(weights, sectors);
    for_each_on(
        team_, circle,
        [&](const spoke& point, std::uint64_t&) {
          team_.add(weights + sector_of({point.x, point.y}, sectors), facing_weight);
          sums[points] += 1;
          sums[closeness] += 16 - nearest_int(times(std::abs(circle.error_of(point)), closeness_per_pixel));
        },
        [&](offset at) { team_.add(weights + sector_of(at, sectors), astray_weight); });
    team_.for_each(sectors, [&](int sector) {
      sums[covered] += is_covered(weights, sector, sectors, circle.radius) ? 1 : 0;
    });
    team_.sum(sums);
    return {static_cast<float>(sums[covered]) / static_cast<float>(sectors), sums[points], sums[closeness]};
  }

  // The score, and more for a true circle, above all if its edge is exact and doesn't merely hug an oval. A
  // thick line that is out of round gets less, since its sides may be two true circles.
  MUSTER_HOST_DEVICE static float merit_of(const outline& circle, const support& found) {
    constexpr int exact_closeness = 13;
    const bool is_thick = 2 * std::abs(circle.edge_offset) > circle.tolerance;
    if (circle.tolerance > tight_tolerance) return times(found.score, is_thick ? 0.75F : 1.0F);
    return found.score + (found.closeness >= exact_closeness * found.points ? 0.3125F : 0.0625F);
  }

  // A claim ranks by these fields, from its highest bits down: 5 for the merit in sixteenths; 11 for the
  // closeness, as a float; and 48 that no other circle has, since candidates are three cells apart.
  MUSTER_HOST_DEVICE std::uint64_t claim_of(const outline& circle, const support& found) {
    constexpr int mantissa_bits = 6;
    const float merit = merit_of(circle, found);
    auto closeness = static_cast<std::uint64_t>(found.closeness);
    std::uint64_t exponent = 0;
    for (; closeness >= 2U << mantissa_bits; closeness /= 2) ++exponent;
    return static_cast<std::uint64_t>(nearest_int(times(merit, 16.0F))) << 59 |
           ((exponent << mantissa_bits) + closeness) << 48 | std::uint64_t{candidate_.level} << 42 |
           std::uint64_t{candidate_.row / 3U} << 28 | std::uint64_t{candidate_.column / 3U} << 14 |
           circles_++;
  }

  Team& team_;
  const circle_rules& rules_;
  const radius_level& level_;
  centre_candidate candidate_;
  std::uint64_t circles_ = 0;
};

// The circles wait for their verdicts in a list that has room for those of any ordinary image. A candidate
// whose circles don't all fit is examined a second time, so that none is lost.
enum class examination { first, second };

// Returns the candidate's first_unlisted.
template <class Team>
MUSTER_HOST_DEVICE int examine(Team& team, const circle_rules& rules, const radius_levels& levels,
                               const circle_stages& stages, int frame, centre_candidate candidate,
                               examination turn) {
  int circles = 0;
  int first_unlisted = centre_candidate::all_listed;
  examiner{team, rules, levels.level[candidate.level], candidate}.run([&](const claimant& entry) {
    if (turn == examination::first) {
      for_each_on(team, entry.shape,
                  [&](const spoke&, std::uint64_t& claim) { team.raise(claim, entry.claim); });
      if (!team.append(stages.claimants.frame(frame), entry))
        first_unlisted = smaller(first_unlisted, circles);
    } else if (circles >= candidate.first_unlisted) {
      judge(team, rules, entry, stages.found.frame(frame));
    }
    ++circles;
  });
  return first_unlisted;
}

}  // namespace muster::detail
