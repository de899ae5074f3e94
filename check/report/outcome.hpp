#pragma once

// What a whole check found, over all of its schedules.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace muster::check {

enum class exit_status { clean = 0, errors = 1, wrong_usage = 2, not_checked = 3, program_failed = 4 };

// One run of the program.
struct schedule_run {
  std::uint64_t schedule = 0;
  std::string build;  // "optimised" or "debug"; empty for a program that came built
  std::uint64_t launches = 0;
  std::uint64_t thread_instructions = 0;
  double kernel_seconds = 0;
  double seconds = 0;
  std::uint64_t peak_bytes = 0;
};

// The findings of one rule at one pair of places.
struct report {
  finding found;        // the first of them, with the count of the run that had most
  std::size_t run = 0;  // the first that had any
  bool is_error = true;
  std::optional<std::string> suppressed_by;  // "FILE:LINE: RULE PATTERN"
};

struct outcome {
  std::vector<report> reports;  // errors first
  std::vector<event> not_checked;
  std::vector<event> failures;
  std::vector<schedule_run> runs;
  int architecture = 0;
};

exit_status status_of(const outcome& checked);

// The verdict, and exactly what it covers.
std::string summary_of(const outcome& checked);

// "3 times, first in schedule 1 (debug build); repeat with --seed 1 --schedules 1"
std::string occurrences_of(const report& merged, const outcome& checked);

}  // namespace muster::check
