#include "check/report/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::check {
namespace {

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::size_t count_shown(const outcome& checked, bool errors) {
  return std::ranges::count_if(checked.reports, [&](const report& merged) {
    return !merged.suppressed_by && merged.is_error == errors;
  });
}

std::string verdict_of(const outcome& checked) {
  const std::size_t errors = count_shown(checked, true);
  const std::size_t warnings = count_shown(checked, false);
  const std::size_t suppressed = checked.reports.size() - errors - warnings;
  std::vector<std::string> parts;
  if (errors > 0) parts.push_back(counted(errors, "error", "errors"));
  if (!checked.not_checked.empty()) {
    parts.emplace_back(errors > 0 ? "not checked to the end" : "not checked");
  } else if (!checked.failures.empty()) {
    parts.emplace_back("the program failed");
  }
  if (warnings > 0) parts.push_back(counted(warnings, "warning", "warnings"));
  if (parts.empty()) parts.emplace_back("clean");
  if (suppressed > 0) parts.push_back(fmt::format("{} suppressed", suppressed));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string builds_of(const std::vector<schedule_run>& runs) {
  const std::string& first = runs.front().build;
  if (first.empty()) return "";
  const bool same = std::ranges::all_of(runs, [&](const schedule_run& run) { return run.build == first; });
  return same ? fmt::format("{} build, ", first) : "optimised and debug builds, ";
}

std::string coverage_of(const outcome& checked) {
  const auto& runs = checked.runs;
  if (runs.empty()) return "nothing ran";
  const auto [fewest, most] = std::ranges::minmax(runs, {}, &schedule_run::launches);
  const std::string launches =
      (fewest.launches == most.launches ? "" : fmt::format("{} to ", fewest.launches)) +
      counted(most.launches, "kernel launch", "kernel launches");
  const std::string schedules = runs.size() == 1
                                    ? fmt::format("schedule {}", runs.front().schedule)
                                    : fmt::format("each of schedules {} {} {}", runs.front().schedule,
                                                  runs.size() == 2 ? "and" : "to", runs.back().schedule);
  return fmt::format("ran {} on this input in {} ({}compute_{})", launches, schedules, builds_of(runs),
                     checked.architecture);
}

}  // namespace

exit_status status_of(const outcome& checked) {
  if (count_shown(checked, true) > 0) return exit_status::errors;
  if (!checked.not_checked.empty()) return exit_status::not_checked;
  return checked.failures.empty() ? exit_status::clean : exit_status::program_failed;
}

std::string summary_of(const outcome& checked) { return verdict_of(checked) + "; " + coverage_of(checked); }

std::string occurrences_of(const report& merged, const outcome& checked) {
  const schedule_run& run = checked.runs.at(merged.run);
  return fmt::format("{0}, first in schedule {1}{2}; repeat with --seed {1} --schedules 1",
                     counted(merged.found.count, "time", "times"), run.schedule,
                     run.build.empty() ? "" : fmt::format(" ({} build)", run.build));
}

}  // namespace muster::check
