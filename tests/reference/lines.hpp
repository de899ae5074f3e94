#pragma once

#include <cstdint>
#include <vector>

#include "muster/hough_lines.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

std::vector<point> points_of(const picture<std::uint8_t>& edges);

// A row for each angle. It has a column for each rho bin, and one more at each end.
picture<std::uint64_t> line_votes(const std::vector<point>& points, extent size, const line_grid& grid);

// Every local maximum above the threshold, in order.
std::vector<line> line_peaks(const picture<std::uint64_t>& votes, const line_grid& grid,
                             std::uint64_t threshold);

inline std::vector<line> lines(const picture<std::uint8_t>& edges, const line_grid& grid,
                               std::uint64_t threshold) {
  return line_peaks(line_votes(points_of(edges), {edges.width, edges.height}, grid), grid, threshold);
}

// The farthest that either line gets from the other while it is in the image.
double line_distance(const line& a, const line& b, extent size);

}  // namespace muster::tests::reference
