#pragma once

// The default --votes of `lines`: the larger of these two.

#include <cstdint>
#include <vector>

#include "muster/hough_lines.hpp"

namespace muster::cli {

// Fewer make too short a line, or one that scattered edge pixels of this density would make by chance.
std::int64_t fewest_votes(double diagonal, double density, double rho_step);

// Thins out the weak lines of a busy picture, and keeps all those of a regular grid.
std::int64_t readable_votes(const std::vector<line>& lines, double diagonal, bool follow_runs);

}  // namespace muster::cli
