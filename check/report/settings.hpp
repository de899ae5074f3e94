#pragma once

// What muster-check tells a checked process, through the environment.

#include <cstdint>
#include <optional>
#include <string>

namespace muster::check {

inline constexpr const char* settings_variable = "MUSTER_CHECK_SETTINGS";

struct settings {
  std::string journal_path;
  std::uint64_t schedule = 0;  // 0 is ascending order, 1 descending, and any other seeds a random one
  int architecture = 90;       // the device's compute capability; the newest PTX no newer than it is run
  int multiprocessors = 132;
  double deadline = 0;  // in seconds of std::chrono::steady_clock, or 0 for none
};

std::string to_text(const settings& chosen);

// Nothing if the process wasn't started by muster-check.
std::optional<settings> settings_from_environment();

}  // namespace muster::check
