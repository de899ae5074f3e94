#pragma once

namespace muster::cli {

// Parses the arguments, runs the command that they name, and returns its exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace muster::cli
