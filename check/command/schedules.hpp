#pragma once

#include "check/command/options.hpp"
#include "check/report/outcome.hpp"
#include "check/report/suppressions.hpp"

namespace muster::check {

// Compiles if need be, and runs the program once for each schedule. It stops at the first that isn't checked.
outcome run_schedules(const options& chosen, suppressions& allowed);

}  // namespace muster::check
