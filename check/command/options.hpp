#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/command/nvcc_arguments.hpp"
#include "check/report/settings.hpp"

namespace muster::check {

enum class build_choice { both, optimised, debug };

struct options {
  std::optional<nvcc_arguments> source;   // nothing for a program that came built
  std::vector<std::string> after_dashes;  // the source's arguments, or the program and its arguments
  std::string sarif_path;
  std::string suppressions_path;
  std::string nvcc_path;
  std::uint64_t seed = 0;
  std::uint64_t schedules = 2;
  double time_limit = 600;  // in seconds, or 0 for none
  int architecture = settings{}.architecture;
  int multiprocessors = settings{}.multiprocessors;
  build_choice builds = build_choice::both;
  bool warnings_as_errors = false;
  bool statistics = false;
};

// Nothing once it has answered --help or --version. Throws cli::usage_error.
std::optional<options> parse_command_line(const std::vector<std::string>& arguments);

}  // namespace muster::check
