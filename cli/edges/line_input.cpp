#include "edges/line_input.hpp"

#include <algorithm>
#include <cmath>

#include "common_flags.hpp"
#include "degrees.hpp"
#include "muster/error.hpp"

namespace muster::cli {
namespace {

constexpr double widest_angle = 4 * half_turn;
constexpr double finest_step = 1e-6;
constexpr double step_rounding = 0.005;  // of a step, over the most angles that there can be

// In a photograph of ordinary size, a line that is half a degree off the grid spreads over a dozen bins.
constexpr double photograph_theta_step = 0.25;
constexpr double diagonal_per_rho_step = 1400;

// Faint edges are mostly texture, and add more false lines than true ones.
constexpr edge_defaults bold_edges{.share_of_strong = 0.6};

constexpr const char* coarser_grid = "give a larger --rho or --theta, or a narrower --theta-range";

// The nearest of first, first + step, ..., to nine decimals. Adding zero turns -0 into 0.
double nearest_step(double value, double first, double step) {
  constexpr double decimals = 1e9;
  return std::round((first + std::round((value - first) / step) * step) * decimals) / decimals + 0.0;
}

// The library's reason, if it refuses this grid for an image of this size.
std::optional<std::string> refusal_of(const grid_in_degrees& grid, extent size) {
  try {
    static_cast<void>(line_space{size, grid.in_radians()});
    return std::nullopt;
  } catch (const error& refusal) {
    return fmt::format("the accumulator would be too large ({}); {}", refusal.what(), coarser_grid);
  }
}

void check_usage(const line_options& options) {
  const edge_options& edges = options.edges;
  if (options.is_edge_map && (edges.blur.value_or(0) > 0 || edges.low || edges.high || edges.l2)) {
    throw usage_error{
        "--edges says that the edges are found already, so --blur, --low, --high and --l2 can't apply"};
  }
  grid_in_degrees grid{options.rho.value_or(1), options.theta.value_or(1)};
  grid.range = options.theta_range.value_or(grid.range);
  if (grid.range.first > grid.range.second) {
    throw usage_error{fmt::format("--theta-range is {} {}; MIN must not be above MAX, and may be negative",
                                  grid.range.first, grid.range.second)};
  }
  if (const auto refusal = refusal_of(grid, {1, 1})) throw usage_error{*refusal};
}

}  // namespace

void add_line_flags(flag_set& flags, line_options& options, const std::string& item) {
  flags.add_number({"--votes", "N", fmt::format("A {} has more than N edge pixels", item)}, options.votes,
                   std::int64_t{0}, max_items);
  flags.add_number(
      {"--min-distance", "D", fmt::format("Drop a {} within D pixels of a stronger one; 0 drops none", item)},
      options.min_distance, 0.0, longest_length);
  add_max_flag(flags, options.max);
  flags.add_number({"--rho", "R", "The step between distances from the origin, in pixels"}, options.rho,
                   finest_step, longest_length);
  flags.add_number({"--theta", "DEG", "The step between angles, in degrees"}, options.theta, finest_step,
                   half_turn);
  flags.add_pair(
      {"--theta-range", "MIN MAX", "The angles to try (default 0 180): 0 is upright, and 90 level"},
      options.theta_range, -widest_angle, widest_angle);
  flags.add_switch({"--edges", "", "The files are edge maps: every pixel that isn't zero is an edge"},
                   options.is_edge_map);
  add_edge_flags(flags, options.edges);
}

line_grid grid_in_degrees::in_radians() const {
  // The library rounds the step to a float, which could leave a last angle that it lands on just out of
  // reach.
  const double last = std::min(range.second + theta_step * step_rounding, widest_angle);
  return {rho_step, to_radians(theta_step), to_radians(range.first), to_radians(last)};
}

double grid_in_degrees::tidy_rho(float rho) const { return nearest_step(rho, 0, rho_step); }

double grid_in_degrees::tidy_degrees(float theta) const {
  return nearest_step(to_degrees(theta), range.first, theta_step);
}

line_input::line_input(context& context, const line_options& options)
    : options_(options), finder_(context, options.edges, bold_edges), map_(context) {
  check_usage(options);
}

voting_edges line_input::prepare(const frame& input, choices& chosen) {
  const grid_in_degrees grid = choose_grid(input, chosen);
  const extent size{input.pixels.cols, input.pixels.rows};
  if (std::max(size.width, size.height) > max_hough_side) {
    throw std::runtime_error{fmt::format("the image is {} x {}, and this command's limit is {} on a side",
                                         size.width, size.height, max_hough_side)};
  }
  if (const auto refusal = refusal_of(grid, size)) throw std::runtime_error{*refusal};
  return {options_.is_edge_map ? map_.read(input) : finder_.find(input, chosen), grid};
}

grid_in_degrees line_input::choose_grid(const frame& input, choices& chosen) const {
  grid_in_degrees grid;
  if (!options_.has_own_edges()) {
    grid.rho_step = std::max(1.0, std::round(diagonal_of(input) / diagonal_per_rho_step));
    grid.theta_step = photograph_theta_step;
  }
  return {chosen.settle("--rho", options_.rho, grid.rho_step),
          chosen.settle("--theta", options_.theta, grid.theta_step),
          options_.theta_range.value_or(grid.range)};
}

}  // namespace muster::cli
