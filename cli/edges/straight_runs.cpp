#include "edges/straight_runs.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace muster::cli {
namespace {

constexpr double length_per_diagonal = 0.02;
constexpr double shortest_default_length = 18;
constexpr double gap_per_length = 0.04;

// A diagonal has 0.71 pixels for each of its length.
constexpr double votes_per_length = 0.6;

// Dashes and dots that are each too short count if there is a long enough row of them.
constexpr double dashed_length_per_run = 10;
constexpr double dashed_votes_per_length = 0.2;
constexpr double least_dashed_tolerance = 2;  // the edge of a small dash is a loop round it

// How far a run's ends may be from a line that it lies along, in steps of rho.
constexpr double run_reach = 2;

// A dashed line gets the rest of its votes from what it crosses on the way.
constexpr double least_share_on_runs = 0.5;

// Any one short run has a line along it, so a line needs more: in units of the shortest run.
constexpr double least_length_on_runs = 2;

// The sine of the angle by which a short run may miss its line's direction.
constexpr double most_slant = 0.06;

double length_of(const segment& run) { return cv::norm(cv::Point{run.x2 - run.x1, run.y2 - run.y1}); }

// Marks the pixels that runs may have used.
void add_strokes(cv::Mat& strokes, const std::vector<segment>& runs, const line_grid& grid) {
  const int width = cvCeil(2 * std::clamp(grid.rho_step, 1.0, max_segment_tolerance));
  for (const segment& run : runs)
    cv::line(strokes, {run.x1, run.y1}, {run.x2, run.y2}, cv::Scalar::all(255), width);
}

hough_segments_options search_for_dashes(line_grid grid, double run_length) {
  grid.rho_step = std::max(grid.rho_step, least_dashed_tolerance);
  const double length = dashed_length_per_run * run_length;
  return {.grid = grid,
          .votes = static_cast<std::int64_t>(dashed_votes_per_length * length),
          .min_length = length,
          .max_gap = run_length};
}

}  // namespace

double default_run_length(const frame& input) {
  return std::max(shortest_default_length, std::round(length_per_diagonal * diagonal_of(input)));
}

hough_segments_options search_for_runs(const line_grid& grid, double length) {
  return {.grid = grid,
          .votes = static_cast<std::int64_t>(votes_per_length * length),
          .min_length = length,
          .max_gap = std::round(gap_per_length * length)};
}

std::vector<segment> straight_runs::find(edge_view edges, const hough_segments_options& search) {
  return collect_sync(context_, segments_,
                      [&](list_view<segment> found) { hough_segments(context_, edges, found, search); });
}

std::vector<segment> straight_runs::keep_only_runs(voting_edges& voters, double length) {
  const line_grid grid = voters.grid.in_radians();
  const cv::Mat edges = download_image(context_, voters.edges);
  cv::Mat strokes = cv::Mat::zeros(edges.size(), CV_8U);
  const auto stage = [&](const auto& pick) {
    return staging_.upload(edges.size(), CV_8U, pick).template as<std::uint8_t>();
  };
  std::vector<segment> runs = find(voters.edges, search_for_runs(grid, length));
  add_strokes(strokes, runs, grid);
  // Subtracting saturates, and so leaves the edges off the strokes.
  const edge_view others = stage([&](const cv::Mat& picked) { cv::subtract(edges, strokes, picked); });
  const hough_segments_options dashed_search = search_for_dashes(grid, length);
  const std::vector<segment> dashed = find(others, dashed_search);
  add_strokes(strokes, dashed, dashed_search.grid);
  voters.edges = stage([&](const cv::Mat& picked) { cv::bitwise_and(edges, strokes, picked); });
  runs.insert(runs.end(), dashed.begin(), dashed.end());
  return runs;
}

bool run_follower::accept(const line& candidate) {
  const cv::Point2d normal{std::cos(candidate.theta), std::sin(candidate.theta)};
  const auto lies_within = [&](const segment& run, double reach) {
    const double first = normal.dot(cv::Point{run.x1, run.y1}) - candidate.rho;
    const double second = normal.dot(cv::Point{run.x2, run.y2}) - candidate.rho;
    // The grid's nearest angle may be half a step from the run's own.
    const double drift = length_of(run) * grid_.theta_step / 2;
    return std::max(std::abs(first), std::abs(second)) <= reach + drift &&
           std::abs(first - second) <= most_slant * length_of(run) + drift;
  };
  const double reach = run_reach * std::max(1.0, grid_.rho_step);
  double votes = 0;
  double length = 0;
  for (const segment& run : free_runs_) {
    if (!lies_within(run, reach)) continue;
    votes += run.votes;
    length += length_of(run);
  }
  if (votes < least_share_on_runs * static_cast<double>(candidate.votes)) return false;
  if (length < least_length_on_runs * shortest_run_) return false;
  std::erase_if(free_runs_,
                [&](const segment& run) { return lies_within(run, std::max(reach, min_distance_)); });
  return true;
}

}  // namespace muster::cli
