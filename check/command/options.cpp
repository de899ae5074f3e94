// CLI11 is slow to compile, so no other file includes it.

#include "check/command/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <span>

#include "check/command/console.hpp"
#include "errors.hpp"
#include "io/output_file.hpp"

namespace muster::check {
namespace {

using cli::usage_error;

constexpr std::uint64_t largest_seed = 1'000'000'000'000'000'000;
constexpr std::uint64_t most_schedules = 1'000'000;
constexpr int most_multiprocessors = 1024;
constexpr double longest_time_limit = 1e9;

constexpr const char* usage =
    R"(Usage: muster-check [options] KERNEL.cu [more sources and nvcc flags] [-- ARGUMENTS]
       muster-check [options] -- PROGRAM [ARGUMENTS]
)";

constexpr const char* footer =
    R"(The first form compiles the sources with the flags that the check needs. The second runs a program that was
built with `-cudart shared -lineinfo -g` and has PTX in it. Reports go to standard error, and standard output
is the program's alone. A clean run covers that input and those schedules, and no others.

Exit status: 0 clean, 1 errors found, 2 wrong usage or the source didn't compile, 3 not checked,
4 the program itself failed.

Example: muster-check --sarif found.sarif histogram.cu -Iinclude -- input.png)";

void add_value(CLI::App& app, const std::string& flag, const char* type, const char* help,
               const std::function<void(const std::string&)>& store) {
  // The last one counts, so that a report's --seed can be added to any command line.
  app.add_option_function<std::string>(flag, store, help)->type_name(type)->take_last();
}

// CLI11's own conversions would read 010 as octal and let NaN through a range check.
template <class Number>
void add_number(CLI::App& app, const std::string& flag, const char* type, const char* help, Number& target,
                std::type_identity_t<Number> least, std::type_identity_t<Number> most) {
  add_value(app, flag, type, help, [=, &target](const std::string& text) {
    const char* const end = std::to_address(text.end());
    const auto [stop, problem] = std::from_chars(text.data(), end, target);
    if (problem == std::errc{} && stop == end && target >= least && target <= most) return;
    throw usage_error{fmt::format("{} is '{}'; it must be a {} from {} to {}", flag, text,
                                  std::is_integral_v<Number> ? "whole number" : "number", least, most)};
  });
}

void add_path(CLI::App& app, const std::string& flag, const char* type, const char* help,
              std::string& target) {
  add_value(app, flag, type, help, [flag, &target](const std::string& path) {
    if (path.empty() || path == "-")
      throw usage_error{fmt::format("{} is '{}'; it must name a file", flag, path)};
    target = path;
  });
}

int parse_architecture(const std::string& text) {
  for (const int known : architectures) {
    if (text == std::to_string(known)) return known;
  }
  throw usage_error{
      fmt::format("--arch is '{}'; it must be one of {}", text, fmt::join(architectures, ", "))};
}

build_choice parse_build(const std::string& text) {
  if (text == "both") return build_choice::both;
  if (text == "optimised" || text == "optimized") return build_choice::optimised;
  if (text == "debug") return build_choice::debug;
  throw usage_error{fmt::format("--build is '{}'; it must be both, optimised or debug", text)};
}

void define_options(CLI::App& app, options& chosen) {
  app.option_defaults()->disable_flag_override();
  app.set_help_flag("-h,--help", "Print this help and exit");
  app.set_version_flag("--version", "muster-check " MUSTER_VERSION, "Print the version and exit");
  add_number(app, "--schedules", "N", "Run the program N times, each in another order (default 2)",
             chosen.schedules, 1, most_schedules);
  add_number(app, "--seed", "N", "The first schedule: 0 ascends (default), 1 descends, others are random",
             chosen.seed, 0, largest_seed);
  add_number(app, "--time-limit", "SECONDS", "For all the schedules together (default 600; 0 for none)",
             chosen.time_limit, 0, longest_time_limit);
  add_path(app, "--sarif", "FILE", "Also write the reports here, as SARIF 2.1.0", chosen.sarif_path);
  add_path(app, "--suppressions", "FILE", "Leave out what its lines name, such as `race kernel.cu:12`",
           chosen.suppressions_path);
  app.add_flag("--warnings-as-errors,--werror", chosen.warnings_as_errors, "Give status 1 for a warning too");
  app.add_flag("--stats", chosen.statistics, "Print each schedule's instructions, time and memory");
  add_value(app, "--arch", "75..90", "The compute capability (default 90, or what nvcc's -arch says)",
            [&](const std::string& text) { chosen.architecture = parse_architecture(text); });
  add_number(app, "--multiprocessors", "N", "How many the device has (default 132)", chosen.multiprocessors,
             1, most_multiprocessors);
  add_value(app, "--build", "both|optimised|debug",
            "both (default): even schedules run optimised code, odd ones -G",
            [&](const std::string& text) { chosen.builds = parse_build(text); });
  add_path(app, "--nvcc", "PATH", "The compiler (default: nvcc on PATH, or in /usr/local/cuda/bin)",
           chosen.nvcc_path);
}

class help_formatter : public CLI::Formatter {
 public:
  help_formatter() { column_width(33); }
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return std::string{"\n"} + usage;
  }
};

struct sorted_arguments {
  std::vector<std::string> own;
  std::vector<std::string> for_nvcc;
};

// None of nvcc's flags is spelled like one of ours, so ours may come anywhere before the dashes.
sorted_arguments sort_arguments(const CLI::App& app, std::span<const std::string> arguments) {
  sorted_arguments sorted;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& argument = arguments[at];
    const std::string name = argument.substr(0, argument.find('='));
    const CLI::Option* const option = name.starts_with('-') ? app.get_option_no_throw(name) : nullptr;
    const bool is_last = at + 1 == arguments.size();
    if (option == nullptr) {
      if (sorted.for_nvcc.empty() && name.starts_with("--")) {
        throw usage_error{
            fmt::format("{} is not an option; nvcc's flags go after the source (see --help)", name)};
      }
      sorted.for_nvcc.push_back(argument);
      if (takes_next_argument(argument) && !is_last) sorted.for_nvcc.push_back(arguments[++at]);
    } else if (option->get_items_expected_min() == 0) {
      sorted.own.push_back(argument);
    } else if (name != argument) {
      sorted.own.insert(sorted.own.end(), {name, argument.substr(name.size() + 1)});
    } else if (is_last || arguments[at + 1].starts_with("--")) {
      throw usage_error{fmt::format("{} needs a value (see --help)", name)};
    } else {
      sorted.own.insert(sorted.own.end(), {name, arguments[++at]});
    }
  }
  return sorted;
}

void take_source(const CLI::App& app, const std::vector<std::string>& for_nvcc, options& chosen) {
  const nvcc_arguments& source = chosen.source.emplace(read_nvcc_arguments(for_nvcc));
  if (source.debug && chosen.builds == build_choice::both) chosen.builds = build_choice::debug;
  if (app.count("--arch") > 0 || source.architectures.empty()) return;
  chosen.architecture = nearest_architecture(source.architectures);
  if (!source.architectures.contains(chosen.architecture)) {
    say(fmt::format("note: checking as compute_{}, the nearest that is supported", chosen.architecture));
  }
}

void require_program(const CLI::App& app, const options& chosen) {
  if (chosen.after_dashes.empty()) throw usage_error{"give a source file, or -- and a program (see --help)"};
  for (const char* const flag : {"--build", "--nvcc"}) {
    if (app.count(flag) > 0)
      throw usage_error{fmt::format("{} applies to a source, not to a built program", flag)};
  }
}

}  // namespace

std::optional<options> parse_command_line(const std::vector<std::string>& arguments) {
  CLI::App app{"Runs a CUDA program with no GPU, and reports its races, deadlocks and bad accesses.",
               "muster-check"};
  options chosen;
  define_options(app, chosen);
  app.formatter(std::make_shared<help_formatter>())->footer(footer);

  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end()) chosen.after_dashes.assign(dashes + 1, arguments.end());
  const sorted_arguments sorted = sort_arguments(app, {arguments.begin(), dashes});
  try {
    app.parse(std::vector<std::string>{sorted.own.rbegin(), sorted.own.rend()});
  } catch (const CLI::CallForVersion& request) {
    cli::output_file{"-"}.write(fmt::format("{}\n", request.what()));
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    cli::output_file{"-"}.write(app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw usage_error{fmt::format("{} (see --help)", error.what())};
  }

  if (sorted.for_nvcc.empty()) {
    require_program(app, chosen);
  } else {
    take_source(app, sorted.for_nvcc, chosen);
  }
  return chosen;
}

}  // namespace muster::check
