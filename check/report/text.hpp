#pragma once

// Reports for people, in the manner of a compiler's errors.

#include <string>

#include "check/report/outcome.hpp"

namespace muster::check {

// Every report that isn't suppressed, and then why the program wasn't checked or how it failed.
std::string reports_as_text(const outcome& checked, bool colour);

// A line for each schedule.
std::string statistics_as_text(const outcome& checked);

}  // namespace muster::check
