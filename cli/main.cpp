#include <exception>

#include "command_line.hpp"
#include "console.hpp"
#include "errors.hpp"
#include "io/output_file.hpp"

int main(int argc, char** argv) {
  namespace cli = muster::cli;
  try {
    cli::guard_outputs();
    return cli::run_command_line(argc, argv);
  } catch (const cli::usage_error& error) {
    cli::say(error.what());
    return cli::exit_wrong_usage;
  } catch (const std::exception& error) {
    cli::say(error.what());
    return cli::exit_failed;
  }
}
