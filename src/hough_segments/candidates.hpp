#pragma once

// From strokes to segments. A stroke that passes the tests claims its pixels, and each pixel goes to the best claim
// on it, whatever the order. A candidate that is left with most of its pixels is a segment.

#include <cstdint>

#include "hough_segments/stroke.hpp"

namespace muster::detail::segments {

// Calls visit(stretch) for all of a stroke's rows.
template <class Visit>
MUSTER_HOST_DEVICE void for_each_stretch(const search_rules& rules, const bit_plane& plane, const stroke& path,
                                         const Visit& visit) {
  for (int row = path.first_row; row <= path.last_row; row += lane_count)
    visit(stretch{plane, path.line, rules.tolerance, row, 1, path.last_row - row + 1});
}

struct stroke_end {
  int row;
  int column;
};

// The outermost pixel on the final line. In clutter, up to three specks beyond an unbroken run don't count.
MUSTER_HOST_DEVICE inline stroke_end end_of(const search_rules& rules, const bit_plane& plane, const stroke& path,
                                            int inward) {
  constexpr int most_specks = 3;
  constexpr bits unbroken_run = 0b11'1111;
  const stretch seen{plane, path.line, rules.tolerance, inward > 0 ? path.first_row : path.last_row, inward, path.rows()};
  const bits hits = seen.hits();
  if (hits == 0) return {-1, -1};
  const int run = zeros_below(hits & hits >> 1 & hits >> 2) % lane_count;
  const bool has_specks = seen.crowded_places() > 0 && (hits >> run & unbroken_run) == unbroken_run &&
                          count_of(hits & bits_through(run)) <= most_specks + 1;
  const int end = has_specks ? run : zeros_below(hits);
  return {seen.row(end), sum_of_lanes([&](int lane) { return lane == end ? seen.sight(lane).column : 0; })};
}

// How well a stroke is borne out.
struct evidence {
  static constexpr int close_eighths = 5;

  int votes = 0;
  int close_votes = 0;  // from runs whose middles are within close_eighths of the tolerance
  std::int64_t clutter = 0;

  MUSTER_HOST_DEVICE void add(const stretch& seen) {
    votes += count_of(seen.hits());
    close_votes += count_of(seen.centred(close_eighths));
    clutter += seen.runs_in_flanks() * seen.tolerance();
  }

  // Whether there are far more close votes than a line through the flanks would get by chance.
  [[nodiscard]] MUSTER_HOST_DEVICE bool stands_out(int rows) const {
    constexpr int squared_deviations = 36;
    constexpr int parts = 16;  // of a vote
    const std::int64_t by_chance = clutter * (2 * close_eighths * parts / 8) / (flank_pixels * one_pixel);
    const std::int64_t excess = close_votes * parts - by_chance;
    return excess > 0 && excess * excess * rows >= squared_deviations * by_chance * (rows * parts - by_chance);
  }
};

// A pixel's neighbours in its run are claimed too, since a duplicate may have taken those instead.
MUSTER_HOST_DEVICE inline void claim_pixels(const workspace& work, const bit_plane& plane, const stretch& seen,
                                            int frame, std::uint64_t claim) {
  for_each_lane([&](int lane) {
    if (!has_bit(seen.hits(), lane)) return;
    const row_sight& sight = seen.sight(lane);
    const auto claim_column = [&](int column) {
      raise_to(work.claim_on(frame, plane.pixel(seen.row(lane), column)), claim);
    };
    claim_column(sight.column);
    if (sight.column % 2 == 0 ? sight.has_left_neighbour : sight.has_right_neighbour)
      claim_column(sight.column % 2 == 0 ? sight.column - 1 : sight.column + 1);
  });
}

// Follows a seed. If that gives a candidate, lists it and makes its claims.
MUSTER_HOST_DEVICE inline void propose_candidate(const workspace& work, const seed& start) {
  const search_rules& rules = work.rules;
  const bit_plane plane = work.plane(start.frame, start.transposed);
  stroke_follower follower{rules, plane, start};
  if (!follower.follow()) return;
  stroke path = follower.result();
  const auto is_long_enough = [&](std::int64_t along, std::int64_t across) {
    return along >= rules.least_votes - 1 && along * along + across * across >= rules.least_squared_length;
  };
  const int drift = magnitude(path.line.position(path.last_row) - path.line.position(path.first_row));
  if (!is_long_enough(path.rows() - 1, (drift + 2 * rules.tolerance) >> pixel_bits)) return;

  const stroke_end first = end_of(rules, plane, path, 1);
  const stroke_end last = end_of(rules, plane, path, -1);
  const int along = last.row - first.row;
  const int across = magnitude(last.column - first.column);
  const bool is_for_other_plane = across > along + 1;
  if (first.row < 0 || !is_long_enough(along, across) || is_for_other_plane) return;
  path = {path.line, first.row, last.row};

  evidence found;
  for_each_stretch(rules, plane, path, [&](const stretch& seen) { found.add(seen); });
  if (found.votes < rules.least_votes || !found.stands_out(path.rows())) return;

  const std::uint64_t claim = static_cast<std::uint64_t>(found.votes + found.close_votes) << 32 | start.number;
  for_each_stretch(rules, plane, path,
                   [&](const stretch& seen) { claim_pixels(work, plane, seen, start.frame, claim); });
  const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
  append_once(work.candidates, work.lengths->candidates,
              candidate{path.line, claim, start.frame, narrow(first.row), narrow(last.row), narrow(first.column),
                        narrow(last.column), narrow(found.votes), start.transposed});
}

MUSTER_HOST_DEVICE inline bool is_in_angle_range(const search_rules& rules, point a, point b) {
  const double x = b.x - a.x;
  const double y = b.y - a.y;
  const double along_normal = times(x, rules.normal_x) + times(y, rules.normal_y);
  return times(along_normal, along_normal) <= times(rules.most_squared_sine, times(x, x) + times(y, y));
}

// Once every claim is made: lists the candidate's key if it is a segment.
MUSTER_HOST_DEVICE inline void judge_candidate(const workspace& work, const candidate& entry) {
  const bit_plane plane = work.plane(entry.frame, entry.transposed);
  const point first = plane.pixel(entry.first_row, entry.first_column);
  const point last = plane.pixel(entry.last_row, entry.last_column);
  if (!is_in_angle_range(work.rules, first, last)) return;

  per_lane<int> owned{};
  for_each_stretch(work.rules, plane, {entry.line, entry.first_row, entry.last_row}, [&](const stretch& seen) {
    for_each_lane([&](int lane) {
      if (!has_bit(seen.hits(), lane)) return;
      const point pixel = plane.pixel(seen.row(lane), seen.sight(lane).column);
      owned[lane] += work.claim_on(entry.frame, pixel) == entry.claim ? 1 : 0;
    });
  });
  if (2 * sum_of_lanes([&](int lane) { return owned[lane]; }) <= entry.votes) return;
  const list_view<segment_key> keys = work.keys.frame(entry.frame);
  append_once(keys.data(), keys.states()->found, segment_key::between(first, last, entry.votes));
}

}  // namespace muster::detail::segments
