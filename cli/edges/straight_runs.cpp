#include "edges/straight_runs.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace muster::cli {
namespace {

constexpr double length_per_diagonal = 0.02;
constexpr double shortest_default_length = 16;
constexpr double gap_per_length = 0.1;

// A diagonal has 0.71 pixels for each of its length.
constexpr double votes_per_length = 0.6;

// In steps of rho: a run's pixels lie to either side of the segment between its ends.
constexpr double run_width = 2;

}  // namespace

double default_run_length(const frame& input) {
  return std::max(shortest_default_length, std::round(length_per_diagonal * diagonal_of(input)));
}

hough_segments_options search_for_runs(const line_grid& grid, double length) {
  return {.grid = grid,
          .threshold = static_cast<std::int64_t>(votes_per_length * length),
          .min_length = length,
          .max_gap = std::round(gap_per_length * length)};
}

std::vector<segment> straight_runs::find(edge_view edges, const hough_segments_options& search) {
  return collect_sync(context_, segments_,
                      [&](list_view<segment> found) { hough_segments(context_, edges, found, search); });
}

edge_view straight_runs::edges_on(const voting_edges& voters, double length) {
  const cv::Mat edges = download_bytes(context_, voters.edges);
  cv::Mat runs = cv::Mat::zeros(edges.size(), CV_8U);
  constexpr double widest_stroke = 1000;
  const int width = cvCeil(std::min(run_width * std::max(1.0, voters.grid.rho_step), widest_stroke));
  for (const segment& run : find(voters.edges, search_for_runs(voters.grid.in_radians(), length))) {
    cv::line(runs, {run.x1, run.y1}, {run.x2, run.y2}, cv::Scalar::all(255), width);
  }
  return staging_.upload(edges & runs).as<std::uint8_t>();
}

}  // namespace muster::cli
