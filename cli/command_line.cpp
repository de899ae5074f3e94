// The list of commands, and the parsing of their flags. CLI11 is slow to compile, so no other file includes
// it.

#include "command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <array>

#include "commands/commands.hpp"
#include "errors.hpp"
#include "io/output_file.hpp"
#include "muster/context.hpp"

namespace muster::cli {
namespace {

class subcommand_flags final : public flag_set {
 public:
  explicit subcommand_flags(CLI::App& app) : app_(app) {}

  [[nodiscard]] std::string command_name() const override { return app_.get_name(); }

  void add_inputs(const std::string& help, std::vector<std::string>& target) override {
    app_.add_option("FILE", target, help)->required()->type_name("");
  }

  void add_switch(const flag& flag, bool& target) override {
    describe(*app_.add_flag(flag.name, target, flag.help), flag);
  }

  void add_text(const flag& flag, const store_one& store) override {
    describe(*app_.add_option_function<std::string>(flag.name, store, flag.help), flag);
  }

  void add_two_texts(const flag& flag, const store_two& store) override {
    const auto store_both = [store](const CLI::results_t& texts) {
      store(texts.at(0), texts.at(1));
      return true;
    };
    describe(*app_.add_option(flag.name, CLI::callback_t{store_both}, flag.help)->type_size(2), flag);
  }

  void set_footer(const std::string& text) override { app_.footer(text); }

 private:
  static void describe(CLI::Option& option, const flag& flag) {
    if (!flag.value.empty()) option.type_name(flag.value);
    if (!flag.group.empty()) option.group(flag.group);
  }

  CLI::App& app_;
};

struct command_definition {
  const char* name;
  const char* summary;
  action (*define)(flag_set&);
};

constexpr std::array definitions{
    command_definition{"points", "List the pixels above or below a value", define_points},
    command_definition{"histogram", "Count the pixels of each channel into bins", define_histogram},
    command_definition{"keypoints", "Find corners", define_keypoints},
    command_definition{"threshold", "Split an image into black and white at a level", define_threshold},
    command_definition{"equalize", "Spread an image's contrast, as a whole or tile by tile", define_equalize},
    command_definition{"edges", "Find edges, and save them as an image", define_edges},
    command_definition{"lines", "Find straight lines", define_lines},
    command_definition{"segments", "Find straight strokes and their ends", define_segments},
    command_definition{"circles", "Find circles", define_circles},
    command_definition{"shadows", "Find the shadows that the sun casts over a height map", define_shadows},
    command_definition{"sun-hours", "Add up the hours of sun on each cell of a height map", define_sun_hours},
    command_definition{"devices", "List the CPU and GPUs that muster can run on", define_devices},
};

int print(const std::string& text) {
  output_file{"-"}.write(text);
  return exit_done;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  CLI::App app{
      "Points, histograms, keypoints, contrast, edges, lines, circles and shadows, with the same results on "
      "CPU and GPU.",
      "muster"};
  app.set_version_flag("--version", fmt::format("muster {}", version()), "Print the version and exit");
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND FILE...");

  const action* chosen = nullptr;
  std::array<action, definitions.size()> actions;
  for (std::size_t index = 0; index < definitions.size(); ++index) {
    CLI::App& subcommand = *app.add_subcommand(definitions[index].name, definitions[index].summary);
    subcommand_flags flags{subcommand};
    actions[index] = definitions[index].define(flags);
    subcommand.group("Commands")->callback([&, index] { chosen = &actions[index]; });
  }
  app.footer(
      "muster COMMAND --help lists a command's options. Tables go to standard output, and messages to\n"
      "standard error. Exit status: 0 all done, 1 something failed, 2 wrong usage.\n\n"
      "Example: muster keypoints rocket.jpg --draw keypoints.png");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    return print(fmt::format("{}\n", request.what()));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    throw usage_error{fmt::format("{} (see --help)", error.what())};
  }
  if (chosen != nullptr) return (*chosen)();
  std::cerr << app.help();
  return exit_wrong_usage;
}

}  // namespace muster::cli
