#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace muster::check {

// The environment in which a program, and any that it starts, gets the stand-in runtime and driver and can't
// reach a GPU. Throws std::runtime_error if the stand-ins aren't installed with the command.
std::map<std::string, std::string> stand_in_environment(const std::filesystem::path& scratch);

}  // namespace muster::check
