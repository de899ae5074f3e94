#pragma once

// From strokes to segments. A stroke that passes the tests claims its pixels, and each pixel goes to the best
// claim on it, whatever the order. A candidate that is left with most of its pixels is a segment.

#include <cstdint>

#include "hough_segments/stroke.hpp"

namespace muster::detail::segments {

// Calls visit(stretch) for all of a stroke's rows.
template <class Visit>
MUSTER_HOST_DEVICE void for_each_stretch(const search_rules& rules, const bit_plane& plane,
                                         const stroke& path, const Visit& visit) {
  for (int row = path.first_row; row <= path.last_row; row += lane_count)
    visit(stretch{plane, path.line, rules.tolerance, row, 1, path.last_row - row + 1});
}

// A drawn line's pixels are within half a pixel of it. This allows a little more, as eighths of the
// tolerance.
inline constexpr int close_eighths = 5;

struct stroke_end {
  int row;
  int column;
};

// The outermost pixel on the final line. In clutter, a few specks beyond an unbroken run don't count.
MUSTER_HOST_DEVICE inline stroke_end end_of(const search_rules& rules, const bit_plane& plane,
                                            const stroke& path, int inward) {
  constexpr int most_specks = 5;
  constexpr bits unbroken_run = 0b11'1111;
  const stretch seen{plane,  path.line,  rules.tolerance, inward > 0 ? path.first_row : path.last_row,
                     inward, path.rows()};
  const bits hits = seen.hits();
  if (hits == 0) return {-1, -1};
  const int run = zeros_below(hits & hits >> 1 & hits >> 2) % lane_count;
  const bool has_specks = seen.crowded_places() > 0 && (hits >> run & unbroken_run) == unbroken_run &&
                          count_of(hits & bits_through(run)) <= most_specks + 1;
  const int end = has_specks ? run : zeros_below(hits);

  const int column = seen.columns().of(end);
  const int position = path.line.position(seen.row(end));
  if (8 * magnitude(column * one_pixel - position) <= close_eighths * one_pixel)
    return {seen.row(end), column};

  // A pixel well off the line is the start of a bend, and the line is the better guide.
  return {seen.row(end), larger(smaller(column_at(position), plane.columns - 1), 0)};
}

// How well a stroke is borne out.
struct evidence {
  int votes = 0;
  int close_votes = 0;  // from runs whose middles are within close_eighths of the tolerance
  int left_votes = 0;   // of the lines alongside
  int right_votes = 0;
  std::int64_t clutter = 0;  // runs in the flanks, times the tolerance

  MUSTER_HOST_DEVICE void add(const stretch& seen) {
    votes += count_of(seen.hits());
    close_votes += count_of(seen.centred(close_eighths));
    left_votes += count_of(seen.alongside(-1));
    right_votes += count_of(seen.alongside(1));
    clutter += seen.runs_in_flanks() * seen.tolerance();
  }

  // Whether there are far more close votes than a line through the flanks would get by chance. A broken
  // stroke must also do more than cross others, and in clutter most of its votes must be close.
  [[nodiscard]] MUSTER_HOST_DEVICE bool stands_out(int rows) const {
    constexpr int parts = 16;  // of a vote
    const std::int64_t by_chance = clutter * (2 * close_eighths * parts / 8) / (flank_pixels * one_pixel);
    if (!is_nearly_unbroken(votes, rows)) {
      const bool is_in_clutter = 64 * by_chance > rows * parts;
      const bool is_scattered = 7 * close_votes < 5 * votes;
      if ((is_in_clutter && is_scattered) || only_crosses(votes, smaller(left_votes, right_votes)))
        return false;
    }
    const std::int64_t excess = close_votes * parts - by_chance;
    return excess > 0 &&
           excess * excess * rows >= squared_deviations * by_chance * (rows * parts - by_chance);
  }
};

// A duplicate may have taken the next pixel of a run, so one that is in another cell is claimed too.
// That leaves alone the run of a stroke that crosses, or a fine grid would lose one of its directions.
MUSTER_HOST_DEVICE inline void claim_pixels(const workspace& work, const bit_plane& plane,
                                            const stretch& seen, int frame, std::uint64_t claim) {
  const bits own_runs = seen.centred();
  for_each_lane([&](int lane) {
    if (!has_bit(seen.hits(), lane)) return;
    const int column = seen.columns()[lane];
    const bits about = plane.pixels_from(seen.row(lane), column - 1);
    const auto claim_column = [&](int claimed) {
      raise_to(work.claim_on(frame, plane.pixel(seen.row(lane), claimed)), claim);
    };
    claim_column(column);
    if (has_bit(own_runs, lane) && has_bit(about, column % 2 * 2)) claim_column(column - 1 + column % 2 * 2);
  });
}

// Finds a stroke's ends and votes, and returns whether it passes the tests. Fills all of `entry` but its
// frame and the lower half of its claim.
MUSTER_HOST_DEVICE inline bool measure(const search_rules& rules, const bit_plane& plane, const stroke& path,
                                       candidate& entry) {
  const auto is_long_enough = [&](std::int64_t along, std::int64_t across) {
    return along >= rules.least_votes - 1 && along * along + across * across >= rules.least_squared_length;
  };
  const int drift = magnitude(path.line.position(path.last_row) - path.line.position(path.first_row));
  if (!is_long_enough(path.rows() - 1, (drift >> pixel_bits) + 2)) return false;

  const stroke_end first = end_of(rules, plane, path, 1);
  const stroke_end last = end_of(rules, plane, path, -1);
  const int along = last.row - first.row;
  const int across = magnitude(last.column - first.column);
  const bool is_for_other_plane = across > along + 1;
  if (first.row < 0 || !is_long_enough(along, across) || is_for_other_plane) return false;

  evidence found;
  for_each_stretch(rules, plane, {path.line, first.row, last.row},
                   [&](const stretch& seen) { found.add(seen); });
  const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
  entry = {path.line,
           static_cast<std::uint64_t>(found.votes + found.close_votes) << 32,
           0,
           narrow(first.row),
           narrow(last.row),
           narrow(first.column),
           narrow(last.column),
           narrow(found.votes),
           plane.transposed};

  // The last fit may have left some of the pixels that it was grown on.
  const bool has_lost_its_pixels = along >= std::int64_t{2} * found.votes * (rules.max_gap + 1);
  return found.votes >= rules.least_votes && !has_lost_its_pixels && found.stands_out(along + 1);
}

// Follows a seed. If that gives a candidate, lists it and makes its claims.
MUSTER_HOST_DEVICE inline void propose_candidate(const workspace& work, const seed& start) {
  const bit_plane plane = work.plane(start.frame, start.transposed);
  stroke_follower follower{work.rules, plane, start};
  candidate entry;
  if (!follower.follow() || !measure(work.rules, plane, follower.result(), entry)) return;
  entry.frame = start.frame;
  entry.claim |= start.number;
  for_each_stretch(work.rules, plane, {entry.line, entry.first_row, entry.last_row},
                   [&](const stretch& seen) { claim_pixels(work, plane, seen, start.frame, entry.claim); });
  append_once(work.candidates, work.lengths->candidates, entry);
}

MUSTER_HOST_DEVICE inline bool is_in_angle_range(const search_rules& rules, point a, point b) {
  const double x = b.x - a.x;
  const double y = b.y - a.y;
  const double along_normal = times(x, rules.normal_x) + times(y, rules.normal_y);
  return times(along_normal, along_normal) <= times(rules.most_squared_sine, times(x, x) + times(y, y));
}

// The votes that a claim has won, and the rows from the first of them to the last.
struct holding {
  int votes;
  stroke path;
};

MUSTER_HOST_DEVICE inline holding holding_of(const workspace& work, const bit_plane& plane,
                                             const candidate& entry, int frame, std::uint64_t claim) {
  holding held{0, {entry.line, entry.last_row, entry.first_row}};
  for_each_stretch(
      work.rules, plane, {entry.line, entry.first_row, entry.last_row}, [&](const stretch& seen) {
        const bits won = lanes_with([&](int lane) {
          return has_bit(seen.hits(), lane) &&
                 work.claim_on(frame, plane.pixel(seen.row(lane), seen.columns()[lane])) == claim;
        });
        if (won == 0) return;
        held.votes += count_of(won);
        held.path.first_row = smaller(held.path.first_row, seen.row(zeros_below(won)));
        held.path.last_row = seen.row(31 - zeros_above(won));
      });
  return held;
}

// Once every claim is made: lists the candidate's key if it is a segment. One that has lost has a second try
// with the part that it holds, which covers a gentle curve with no holes.
MUSTER_HOST_DEVICE inline void judge_candidate(const workspace& work, const candidate& whole) {
  const bit_plane plane = work.plane(whole.frame, whole.transposed);
  candidate entry = whole;
  const holding held = holding_of(work, plane, entry, whole.frame, whole.claim);
  if (2 * held.votes <= entry.votes) {
    if (held.votes < work.rules.least_votes || !measure(work.rules, plane, held.path, entry)) return;
    if (4 * held.votes <= 3 * entry.votes) return;
  }
  const point first = plane.pixel(entry.first_row, entry.first_column);
  const point last = plane.pixel(entry.last_row, entry.last_column);
  if (!is_in_angle_range(work.rules, first, last)) return;
  const list_view<segment_key> keys = work.keys.frame(whole.frame);
  append_once(keys.data(), keys.states()->found, segment_key::between(first, last, entry.votes));
}

}  // namespace muster::detail::segments
