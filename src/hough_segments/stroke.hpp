#pragma once

// Follows a seed outward, a stretch at a time, and fits its line again as it grows.

#include <cstdint>

#include "hough_segments/line_fit.hpp"
#include "hough_segments/seeds.hpp"

namespace muster::detail::segments {

// The rows from first_row to last_row of a line.
struct stroke {
  plane_line line;
  int first_row;
  int last_row;

  [[nodiscard]] MUSTER_HOST_DEVICE int rows() const { return last_row - first_row + 1; }
};

class stroke_follower {
 public:
  MUSTER_HOST_DEVICE stroke_follower(const search_rules& rules, const bit_plane& plane, const seed& start)
      : rules_(rules),
        plane_(plane),
        window_row_(start.window_row),
        stroke_{line_of(start), 0, 0},
        fit_{middle_row(), start.column} {}

  [[nodiscard]] MUSTER_HOST_DEVICE const stroke& result() const { return stroke_; }

  // Returns false if there is no stroke, or if it is left to other seeds.
  MUSTER_HOST_DEVICE bool follow() {
    if (!settle_in_window()) return false;
    int first_stop = never_stopped;
    int last_stop = never_stopped;
    int rows_to_ask_at = 3 * rules_.window_step;
    for (;;) {
      const int rows_before = stroke_.rows();
      last_stop = try_end(1, last_stop);
      first_stop = try_end(-1, first_stop);
      if (stroke_.rows() == rows_before) return rows_before > 1;
      if (stroke_.rows() >= rules_.window_step) fit_.refit(stroke_.line);
      if (stroke_.rows() >= rows_to_ask_at) {
        if (is_left_to_seniors(stroke_.first_row, stroke_.last_row)) return false;
        rows_to_ask_at = stroke_.rows() * 3 / 2;
      }
    }
  }

 private:
  static constexpr int never_stopped = -(1 << 30);

  // A hit is worth this much, and each row costs a part of it that depends on the clutter.
  static constexpr int hit_worth = 2 * stretch::flank_places;

  // The first row of the window's lower half.
  [[nodiscard]] MUSTER_HOST_DEVICE int middle_row() const { return window_row_ * rules_.window_step; }

  // Between the seed's two columns, and between the window's two middle rows.
  [[nodiscard]] MUSTER_HOST_DEVICE plane_line line_of(const seed& start) const {
    const std::int32_t slope = slope_in_32nds(start.slope) * (1 << (plane_line::fraction_bits - 5));
    const std::int64_t middle = std::int64_t{2 * start.column + 1} << (plane_line::fraction_bits - 1);
    return {middle - std::int64_t{slope / 2} * (2 * middle_row() - 1), slope};
  }

  // Fits the line to the window, and puts an empty stroke just before the hit nearest its middle. If most
  // hits have a neighbour, a lone one is likely to be noise.
  MUSTER_HOST_DEVICE bool settle_in_window() {
    const int step = rules_.window_step;
    const stretch seen{plane_, stroke_.line, one_pixel, middle_row() - step, 1, 2 * step};
    const bits hits = seen.centred();
    if (hits == 0) return false;
    line_fit in_window = fit_;
    in_window.add(seen, hits, stroke_.line);
    in_window.refit(stroke_.line);

    const bool spans_window = has_bit(hits, 0) && has_bit(hits, 2 * step - 1) &&
                              is_nearly_unbroken(count_of(hits), 2 * step) && within_reach(hits, 0) == hits;
    if (spans_window && is_left_to_seniors(middle_row() - step, middle_row() + step)) return false;

    const bits joined = hits & (hits << 1 | hits >> 1);
    const bits starts = 2 * count_of(joined) > count_of(hits) ? joined : hits;
    const int below = zeros_below(starts >> step);
    const int above = zeros_above(starts << (lane_count - step)) + 1;
    stroke_.first_row = middle_row() + (below < above ? below : -above);
    stroke_.last_row = stroke_.first_row - 1;
    return true;
  }

  // The hits that come before the first gap that is too long, after `missed` rows with none.
  [[nodiscard]] MUSTER_HOST_DEVICE bits within_reach(bits hits, int missed) const {
    const bits too_far = hits & lanes_with([&](int lane) {
                           const bits earlier = hits & (bits_through(lane) >> 1);
                           const int previous = 31 - zeros_above(earlier) - (earlier == 0 ? missed : 0);
                           return lane - previous - 1 > rules_.max_gap;
                         });
    return hits & (too_far - 1) & ~too_far;
  }

  // A row costs 1.5 times the chance that clutter gives it a hit, but less in dense clutter, so that an
  // unbroken stroke still gains. It gains nothing where nearly every place is crowded.
  MUSTER_HOST_DEVICE static int row_cost(const stretch& seen) {
    const int chance = seen.crowded_places() * seen.tolerance() / one_pixel;
    return smaller(3 * chance, stretch::flank_places + chance + chance / 16);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int end_row(int direction) const {
    return direction > 0 ? stroke_.last_row : stroke_.first_row;
  }

  // An end that has stopped is tried again only once the line has moved there. Takes and returns where the
  // line was when it stopped.
  MUSTER_HOST_DEVICE int try_end(int direction, int stop) {
    constexpr int slight_move = one_pixel / 4;
    if (magnitude(stroke_.line.position(end_row(direction)) - stop) <= slight_move) return stop;
    return extend(direction) ? never_stopped : stroke_.line.position(end_row(direction));
  }

  // Moves one end to the hit that gains most, in the first stretch that gains anything. With no clutter that
  // is the last hit within reach. Returns whether there may be more.
  MUSTER_HOST_DEVICE bool extend(int direction) {
    const int end = end_row(direction);
    const int rows_left = direction > 0 ? plane_.rows - 1 - end : end;
    int missed = 0;
    int debt = 0;
    for (int passed = 0; passed < smaller(rows_left, rules_.max_gap + lane_count); passed += lane_count) {
      // Far beyond its ends, a stroke's line is less sure.
      const int doubt =
          missed < lane_count ? 0 : smaller(2 * missed * one_pixel / (stroke_.rows() + 1), 2 * one_pixel);
      const stretch seen{plane_, stroke_.line, rules_.tolerance + doubt, end + (passed + 1) * direction,
                         direction};
      const bits hits = within_reach(seen.hits(), missed);
      missed = hits == 0 ? missed + lane_count : zeros_above(hits);
      const int cost = row_cost(seen);
      const int best = most_of_lanes([&](int lane) {
        const int gain = count_of(hits & bits_through(lane)) * hit_worth - (lane + 1) * cost;
        return (gain * lane_count + (31 - lane)) & -static_cast<int>(hits >> lane & 1);
      });
      if (best / lane_count > debt) {
        const int last = 31 - best % lane_count;
        fit_.add(seen, seen.centred() & bits_through(last), stroke_.line);
        stroke_.first_row = smaller(stroke_.first_row, seen.row(last));
        stroke_.last_row = larger(stroke_.last_row, seen.row(last));
        return missed <= rules_.max_gap;
      }
      if (missed > rules_.max_gap) break;
      debt += lane_count * cost - count_of(hits) * hit_worth;
    }
    return false;
  }

  // A long stroke has a seed in every window, and to follow each to the end would take quadratic time. So a
  // seed gives way once its rows hold a senior on each side of it, or three in all. Of two rows of windows,
  // the senior has a 0 in the lowest bit where their numbers differ, which spreads every rank evenly along
  // the stroke.
  [[nodiscard]] MUSTER_HOST_DEVICE bool is_left_to_seniors(int first_row, int last_row) const {
    constexpr int enough_seniors = 3;
    const int step_bits = zeros_below(rules_.window_step);
    const int first = (first_row + rules_.window_step - 1) >> step_bits;
    const int last = last_row >> step_bits;
    const int spacing_bits = lane_count - zeros_above((last - first) / lane_count);
    const auto row_of = [&](int lane) { return ((last >> spacing_bits) - lane) * (1 << spacing_bits); };
    const bits seniors = lanes_with([&](int lane) {
      const int window_row = row_of(lane);
      const int difference = window_row ^ window_row_;
      return window_row >= first && (window_row_ & difference & -difference) != 0 && has_seed_in(window_row);
    });
    const bits later = lanes_with([&](int lane) { return row_of(lane) > window_row_; });
    return ((seniors & later) != 0 && (seniors & ~later) != 0) || count_of(seniors) >= enough_seniors;
  }

  // Whether a window has a seed within a pixel of the line at its middle, and turned by 1.5 at most at its
  // ends.
  [[nodiscard]] MUSTER_HOST_DEVICE bool has_seed_in(int window_row) const {
    const int row = window_row * rules_.window_step;
    const int middle = (stroke_.line.position(row - 1) + stroke_.line.position(row)) / 2;
    const int own_slope = stroke_.line.slope >> (plane_line::fraction_bits - pixel_bits);
    const auto matches = [&](int column) {
      const int slope = column >= 0 && column < plane_.columns ? plane_.seed_slope(window_row, column) : 0;
      const int turn = slope_in_32nds(slope - 1) * (one_pixel / 32) - own_slope;
      return slope != 0 && 2 * magnitude(turn) * rules_.window_step <= 3 * one_pixel;
    };
    const int column = (middle + one_pixel / 2) >> pixel_bits;
    return matches(column - 1) || matches(column);
  }

  const search_rules& rules_;
  const bit_plane& plane_;
  int window_row_;
  stroke stroke_;
  line_fit fit_;
};

}  // namespace muster::detail::segments
