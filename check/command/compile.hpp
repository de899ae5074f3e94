#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/command/options.hpp"
#include "check/command/workshop.hpp"

namespace muster::check {

struct program {
  std::vector<std::string> arguments;  // the first is the program itself
  std::string build;                   // "optimised" or "debug"; empty if it came built
};

struct programs {
  program for_even_schedules;
  program for_odd_schedules;
  std::map<std::string, std::string> original_paths = {};  // of the copies and links that nvcc was given
};

// Makes the builds that the chosen schedules need, side by side, and shows nvcc's messages once. Throws
// cli::usage_error if the source doesn't compile.
programs compile(const options& chosen, const nvcc_arguments& source, workshop& shop);

// The text, with the user's own paths in the place of their copies.
std::string with_original_paths(std::string text, const programs& built);

}  // namespace muster::check
