#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>

#include "check/command/console.hpp"
#include "check/command/files.hpp"
#include "check/command/processes.hpp"
#include "check/command/schedules.hpp"
#include "check/report/sarif.hpp"
#include "check/report/text.hpp"
#include "errors.hpp"
#include "io/output_file.hpp"

namespace muster::check {
namespace {

namespace fs = std::filesystem;

// Any argument of the program's may name a file that it reads.
std::vector<std::string> inputs_of(const options& chosen) {
  std::vector<std::string> inputs = chosen.after_dashes;
  inputs.insert(inputs.end(), {chosen.suppressions_path, chosen.nvcc_path, "/proc/self/fd/0"});
  if (chosen.source) {
    inputs.insert(inputs.end(), chosen.source->inputs.begin(), chosen.source->inputs.end());
    inputs.insert(inputs.end(), chosen.source->flags.begin(), chosen.source->flags.end());
  }
  return inputs;
}

void require_writable_sarif(const options& chosen) {
  const std::string& path = chosen.sarif_path;
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    const auto is_target = [&](const std::string& input) { return fs::equivalent(input, path, ignored); };
    // Headers, and a program that is found through PATH or run by a script, are inputs too.
    const bool is_code = is_source_name(fs::canonical(path)) || read_file(path).starts_with("\177ELF");
    if (is_code || std::ranges::any_of(inputs_of(chosen), is_target)) {
      throw cli::usage_error{fmt::format("--sarif would overwrite {}, which is an input", path)};
    }
  }
  // Opening a named pipe twice would end its reader's input.
  if (!fs::is_fifo(path, ignored)) const cli::output_file trial{path};
}

bool wants_colour() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string_view{value != nullptr ? value : ""};
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

void show(const outcome& checked, const options& chosen, const suppressions& allowed) {
  print(reports_as_text(checked, wants_colour()));
  // A run that was cut short may not have come to them.
  if (checked.not_checked.empty()) {
    for (const std::string& line : allowed.unused()) say("note: unused suppression at " + line);
  }
  if (chosen.statistics) print(statistics_as_text(checked));
  say(summary_of(checked));
}

exit_status check(const options& chosen) {
  suppressions allowed;
  if (!chosen.suppressions_path.empty())
    allowed = {chosen.suppressions_path, read_file(chosen.suppressions_path)};
  if (!chosen.sarif_path.empty()) require_writable_sarif(chosen);

  outcome checked = run_schedules(chosen, allowed);
  for (report& merged : checked.reports) merged.is_error |= chosen.warnings_as_errors;
  show(checked, chosen, allowed);
  if (!chosen.sarif_path.empty()) {
    cli::output_file sarif{chosen.sarif_path};
    sarif.write(reports_as_sarif(checked, MUSTER_VERSION));
    sarif.commit();
  }
  return status_of(checked);
}

}  // namespace
}  // namespace muster::check

int main(int argc, char** argv) {
  namespace check = muster::check;
  try {
    muster::cli::guard_outputs();
    const std::optional<check::options> chosen = check::parse_command_line({argv + 1, argv + argc});
    return chosen ? static_cast<int>(check::check(*chosen)) : EXIT_SUCCESS;
  } catch (const check::interrupted& stop) {
    // A shell stops its own loop only if we die of the signal.
    static_cast<void>(std::signal(stop.signal, SIG_DFL));
    static_cast<void>(std::raise(stop.signal));
    return static_cast<int>(check::exit_status::not_checked);
  } catch (const std::exception& error) {
    check::say(error.what());
    return static_cast<int>(check::exit_status::wrong_usage);
  }
}
