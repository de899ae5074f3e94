#pragma once

#include <string>
#include <string_view>

#include "check/report/outcome.hpp"

namespace muster::check {

// A SARIF 2.1.0 log. Files inside the working directory are named relative to it.
std::string reports_as_sarif(const outcome& checked, std::string_view version);

}  // namespace muster::check
