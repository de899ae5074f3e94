#include "check/command/compile.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "check/command/console.hpp"
#include "errors.hpp"

namespace muster::check {
namespace {

namespace fs = std::filesystem;

constexpr const char* optimised = "optimised";
constexpr const char* debug = "debug";
constexpr const char* usual_nvcc = "/usr/local/cuda/bin/nvcc";

std::string plain_name(const fs::path& path) {
  std::string name = path.filename();
  std::ranges::replace_if(name, [](char letter) { return !is_plain_path({&letter, 1}); }, '_');
  return name;
}

// nvcc puts a source's real path between double quotes, unescaped, in shell commands and in the PTX, and
// splits some lists of files at commas.
bool nvcc_can_take(const std::string& path) {
  return path.find_first_of("\"\\$`,") == std::string::npos && printable(path) == path;
}

class compiler {
 public:
  compiler(const options& chosen, const nvcc_arguments& source, workshop& shop)
      : chosen_(chosen), source_(source), shop_(shop) {
    const bool specific = source.architecture_specific && chosen.architecture == architectures.back();
    const std::string target = fmt::format("compute_{}{}", chosen.architecture, specific ? "a" : "");
    arguments_ = {chosen.nvcc_path.empty() ? "nvcc" : chosen.nvcc_path,
                  "-arch=" + target,
                  "-code=" + target,
                  "-cudart=shared",
                  "-g",
                  "-Xcompiler=-gdwarf-4",  // addr2line can mistake the file in version 5

                  "--extended-lambda"};
    if (!source.names_standard) arguments_.emplace_back("-std=c++20");
    for (const std::string& input : source.inputs) add_input(input);
    arguments_.insert(arguments_.end(), source.flags.begin(), source.flags.end());
  }

  void start(const std::string& build) {
    fs::create_directory(folder_of(build));
    command nvcc{.arguments = arguments_,
                 .environment = {{"TMPDIR", folder_of(build)}},
                 .output = messages_path(build),
                 .errors = messages_path(build)};
    nvcc.arguments.insert(nvcc.arguments.end(),
                          {build == debug ? "-G" : "-lineinfo", "-o", program_path(build)});
    running_[build] = start_nvcc(nvcc);
  }

  // Starts the build if need be.
  bool succeeds(const std::string& build) {
    if (!running_.contains(build)) start(build);
    return shop_.processes.wait(running_.at(build)).succeeded() && fs::exists(program_path(build));
  }

  void show_messages(const std::string& build) const {
    std::istringstream messages{
        with_original_paths(read_file(messages_path(build)), {{}, {}, original_paths_})};
    for (std::string line; std::getline(messages, line);) {
      std::ranges::replace(line, '\t', ' ');
      std::erase(line, '\r');
      print(printable(line) + '\n');
    }
  }

  [[nodiscard]] programs result(const std::string& even, const std::string& odd) const {
    return {program_of(even), program_of(odd), original_paths_};
  }

 private:
  [[nodiscard]] fs::path folder_of(const std::string& build) const { return shop_.scratch.path() / build; }
  [[nodiscard]] fs::path messages_path(const std::string& build) const { return folder_of(build) += ".log"; }
  [[nodiscard]] fs::path program_path(const std::string& build) const {
    return folder_of(build) / plain_name(fs::path{source_.inputs.front()}.stem());
  }

  [[nodiscard]] program program_of(const std::string& build) const {
    program built{chosen_.after_dashes, build};
    built.arguments.insert(built.arguments.begin(), program_path(build));
    return built;
  }

  // In place of a path that it can't take, nvcc gets a copy, and a link to the folder for the headers beside
  // it.
  void add_input(const std::string& input) {
    const fs::path original = fs::absolute(input);
    if (nvcc_can_take(original) && nvcc_can_take(fs::weakly_canonical(original))) {
      arguments_.push_back(input);
      return;
    }
    const fs::path folder = shop_.scratch.path() / fmt::format("input-{}", arguments_.size());
    const fs::path copy = folder / plain_name(original);
    const fs::path neighbours = fs::path{folder} += "-folder";
    fs::create_directory(folder);
    fs::copy_file(original, copy);
    fs::create_directory_symlink(original.parent_path(), neighbours);
    original_paths_[copy] = original;
    original_paths_[neighbours] = original.parent_path();
    arguments_.insert(arguments_.end(), {copy, "-Xcompiler=-iquote," + neighbours.string()});
  }

  pid_t start_nvcc(command& nvcc) {
    try {
      return shop_.processes.start(nvcc);
    } catch (const std::system_error& error) {
      if (!chosen_.nvcc_path.empty() || access(usual_nvcc, X_OK) != 0) {
        throw cli::usage_error{
            fmt::format("{}; put CUDA 13's nvcc on PATH, or name it with --nvcc", error.what())};
      }
    }
    nvcc.arguments.front() = usual_nvcc;
    return shop_.processes.start(nvcc);
  }

  const options& chosen_;
  const nvcc_arguments& source_;
  workshop& shop_;
  std::vector<std::string> arguments_;
  std::map<std::string, std::string> original_paths_;
  std::map<std::string, pid_t> running_;
};

// The builds for even and for odd schedules. They are the same if one of them would never run.
std::pair<std::string, std::string> builds_needed(const options& chosen) {
  if (chosen.builds == build_choice::both && chosen.schedules > 1) return {optimised, debug};
  const bool is_debug =
      chosen.builds == build_choice::both ? chosen.seed % 2 == 1 : chosen.builds == build_choice::debug;
  return is_debug ? std::pair{debug, debug} : std::pair{optimised, optimised};
}

}  // namespace

programs compile(const options& chosen, const nvcc_arguments& source, workshop& shop) {
  compiler nvcc{chosen, source, shop};
  auto [even, odd] = builds_needed(chosen);
  nvcc.start(even);
  if (odd != even) nvcc.start(odd);

  if (odd == debug && chosen.builds == build_choice::both && !nvcc.succeeds(debug) &&
      nvcc.succeeds(optimised)) {
    say("note: the source doesn't compile with -G, so every schedule runs the optimised build, which can "
        "hide "
        "some faults; --build debug shows why");
    even = odd = optimised;
  }
  const bool succeeded = nvcc.succeeds(even) && nvcc.succeeds(odd);
  shop.processes.kill_all();
  nvcc.show_messages(even);
  if (!succeeded) throw cli::usage_error{"the source didn't compile, so nothing was checked"};
  return nvcc.result(even, odd);
}

std::string with_original_paths(std::string text, const programs& built) {
  for (const auto& [copy, original] : built.original_paths) {
    for (std::size_t at = text.find(copy); at != std::string::npos;
         at = text.find(copy, at + original.size())) {
      text.replace(at, copy.size(), original);
    }
  }
  return text;
}

}  // namespace muster::check
