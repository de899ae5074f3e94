#pragma once

#include <vector>

#include "check/report/outcome.hpp"
#include "check/report/suppressions.hpp"

namespace muster::check {

// One report for each rule and pair of places, errors first, from the findings of each run. Counts add within
// a run, and the largest run's is kept. A report is suppressed only if all of its findings are. A warning
// that only restates an error is left out.
std::vector<report> merge(const std::vector<std::vector<finding>>& runs, suppressions& allowed);

}  // namespace muster::check
