#pragma once

// Notices heights that were probably meant as nodata, in a file that doesn't say so.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace muster::cli {

// Of the finite values.
struct extremes {
  float lowest = std::numeric_limits<float>::infinity();
  float highest = -std::numeric_limits<float>::infinity();
  float next_highest = highest;

  void add(float value) {
    if ((value >= lowest && value <= next_highest) || !std::isfinite(value)) return;
    lowest = std::min(lowest, value);
    if (value != highest) next_highest = std::max(next_highest, std::min(value, highest));
    highest = std::max(highest, value);
  }
};

void warn_of_undeclared_marks(const extremes& seen, std::vector<std::string>& notes);

}  // namespace muster::cli
