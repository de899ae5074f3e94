#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/command/files.hpp"
#include "check/command/processes.hpp"

namespace muster::check {

// The processes and the temporary files of one check.
struct workshop {
  supervisor processes;  // first, so that no interrupt can leave the folder behind
  scratch_folder scratch;

  // What a tool prints, or nothing if it is missing or fails.
  std::optional<std::string> ask(const std::vector<std::string>& arguments) {
    const std::filesystem::path answer = scratch.path() / "answer";
    std::filesystem::remove(answer);
    try {
      const pid_t tool = processes.start({.arguments = arguments,
                                          .environment = {{"LC_ALL", "C"}},
                                          .output = answer,
                                          .errors = "/dev/null"});
      return processes.wait(tool).succeeded() ? std::optional{read_file(answer)} : std::nullopt;
    } catch (const std::system_error&) {
      return std::nullopt;
    }
  }
};

}  // namespace muster::check
