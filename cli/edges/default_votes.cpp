#include "edges/default_votes.hpp"

#include <algorithm>
#include <cmath>

namespace muster::cli {
namespace {

// Lengths, as shares of the image's diagonal.
constexpr double shortest_line_share = 0.025;
constexpr double usual_line_share = 0.05;

// The default asks for the usual length, and lets at most this many lines through, as far as it can while it
// stays between these shares of the strongest line's votes.
constexpr std::size_t readable_lines = 30;
constexpr double least_share_of_strongest = 0.1;
constexpr double most_share_of_strongest = 0.5;

// Without runs to go by, only votes tell a line from the echoes of a stronger one, a few degrees off it.
constexpr double least_share_without_runs = 0.35;

constexpr double fewest_default_votes = 10;

// Among a million lines, chance gives hardly any this many standard deviations more votes than the mean.
constexpr double chance_deviations = 6;

}  // namespace

std::int64_t fewest_votes(double diagonal, double density, double rho_step) {
  const double mean = density * diagonal * rho_step;
  return std::llround(std::max(
      {fewest_default_votes, shortest_line_share * diagonal, mean + chance_deviations * std::sqrt(mean)}));
}

std::int64_t readable_votes(const std::vector<line>& lines, double diagonal, bool follow_runs) {
  if (lines.empty()) return 0;
  const double least_share = follow_runs ? least_share_of_strongest : least_share_without_runs;
  const auto strongest = static_cast<double>(lines.front().votes);
  const double crowding =
      lines.size() > readable_lines ? static_cast<double>(lines[readable_lines].votes) : 0;
  return std::llround(std::clamp(std::max(crowding, usual_line_share * diagonal), least_share * strongest,
                                 most_share_of_strongest * strongest));
}

}  // namespace muster::cli
