#pragma once

#include <functional>
#include <memory>

#include "muster/context.hpp"
#include "options.hpp"

namespace muster::cli {

class command;

using command_factory = std::function<std::unique_ptr<command>(context&)>;

// Runs a command on every input in order, and returns the exit status.
int run_batch(const batch_options& options, const command_factory& make_command);

}  // namespace muster::cli
