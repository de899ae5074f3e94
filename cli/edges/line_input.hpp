#pragma once

// What `lines` and `segments` share: their flags, their edges and their grid.

#include "edges/edge_finder.hpp"
#include "edges/edge_map.hpp"
#include "muster/line_grid.hpp"

namespace muster::cli {

struct line_options {
  edge_options edges;
  bool is_edge_map = false;
  std::optional<double> rho;
  std::optional<double> theta;
  std::optional<number_pair> theta_range;
  std::optional<std::int64_t> votes;
  std::optional<double> min_distance;
  std::optional<std::int64_t> max;

  // The user has said just which pixels are edges. The grid then defaults to the library's.
  [[nodiscard]] bool has_own_edges() const { return is_edge_map || (edges.low && edges.high); }
};

// `item` is what the command finds, for the help.
void add_line_flags(flag_set& flags, line_options& options, const std::string& item);

// A grid as the user writes it, in degrees.
struct grid_in_degrees {
  double rho_step = 1;
  double theta_step = 1;
  number_pair range{0, 180};

  [[nodiscard]] line_grid in_radians() const;

  // A line's place on this grid, without the errors of the library's floats: 90, not 89.99999.
  [[nodiscard]] double tidy_rho(float rho) const;
  [[nodiscard]] double tidy_degrees(float theta) const;
};

struct voting_edges {
  edge_view edges;  // within --mask
  grid_in_degrees grid;
};

class line_input {
 public:
  // Throws usage_error if the options contradict each other, or no image could have their grid.
  line_input(context& context, const line_options& options);

  // The result lasts until the next call.
  voting_edges prepare(const frame& input, choices& chosen);

 private:
  grid_in_degrees choose_grid(const frame& input, choices& chosen) const;

  line_options options_;
  edge_finder finder_;
  edge_map map_;
};

}  // namespace muster::cli
