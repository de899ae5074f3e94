#pragma once

// Straight runs of edge pixels: the defaults that `segments` finds them by, and their use in `lines`.

#include "edges/line_input.hpp"
#include "muster/hough_lines.hpp"
#include "muster/hough_segments.hpp"

namespace muster::cli {

// Longer than what foliage and gravel make by chance.
double default_run_length(const frame& input);

// The gap and the votes that suit segments of at least this length.
hough_segments_options search_for_runs(const line_grid& grid, double length);

class straight_runs {
 public:
  explicit straight_runs(context& context) : context_(context), staging_(context) {}

  std::vector<segment> find(edge_view edges, const hough_segments_options& search);

  // Returns the runs of at least this length, solid or dashed, and leaves only their pixels to vote. Those
  // last until the next call.
  std::vector<segment> keep_only_runs(voting_edges& voters, double length);

 private:
  context& context_;
  list<segment> segments_;
  staging staging_;
};

// Goes through lines from the strongest, and tells those that follow runs from those that only cross them.
class run_follower {
 public:
  run_follower(std::vector<segment> runs, double shortest_run, const line_grid& grid, double min_distance)
      : free_runs_(std::move(runs)), shortest_run_(shortest_run), grid_(grid), min_distance_(min_distance) {}

  // Whether half of the line's votes, and two runs' length, lie on runs along it that no earlier line took.
  // If so, it takes them, and those beside them, such as the other edge of a stripe.
  bool accept(const line& candidate);

 private:
  std::vector<segment> free_runs_;
  double shortest_run_;
  line_grid grid_;
  double min_distance_;
};

}  // namespace muster::cli
