#pragma once

// Each command has a file in this folder, and its flags in command_line.cpp. A maker throws usage_error if
// its options contradict each other.

#include <memory>

#include "command.hpp"
#include "muster/context.hpp"
#include "options.hpp"

namespace muster::cli {

std::unique_ptr<command> make_points(context& context, const points_options& options);
std::unique_ptr<command> make_histogram(context& context, const histogram_command_options& options);
std::unique_ptr<command> make_keypoints(context& context, const keypoints_options& options);

// Returns the exit status.
int list_devices(const table_options& options);

}  // namespace muster::cli
