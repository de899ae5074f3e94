#pragma once

// Straight runs of edge pixels: the defaults that `segments` finds them by, and their use in `lines`.

#include "edges/line_input.hpp"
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

  // Those of the edges that lie on a run of at least this length. The result lasts until the next call.
  edge_view edges_on(const voting_edges& voters, double length);

 private:
  context& context_;
  list<segment> segments_;
  staging staging_;
};

}  // namespace muster::cli
