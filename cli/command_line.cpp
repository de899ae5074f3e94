// Every command's flags and help. CLI11 is slow to compile, so no other file includes it.

#include "command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <functional>
#include <limits>
#include <memory>

#include "batch.hpp"
#include "commands/commands.hpp"
#include "errors.hpp"
#include "io/output_file.hpp"
#include "muster/context.hpp"

namespace muster::cli {
namespace {

constexpr double largest_value = 1e290;  // the library's limit for a histogram's bounds
constexpr int largest_int = std::numeric_limits<int>::max();

// Runs a command once its arguments are parsed, and returns the exit status.
using action = std::function<int()>;

// CLI11's own conversions would read 010 as octal and let NaN through a range check.
template <class Number>
Number parse_number(std::string_view flag, std::string_view text, Number least, Number most) {
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, value);
  if (problem == std::errc{} && stop == end && value >= least && value <= most) return value;
  throw usage_error{fmt::format("{} is '{}'; it must be a {} from {} to {}", flag, text,
                                std::is_integral_v<Number> ? "whole number" : "number", least, most)};
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Target& target, Number least, Number most,
                        const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    target = parse_number(flag, text, least, most);
  };
  return app.add_option_function<std::string>(flag, store, help);
}

template <class Target>
CLI::Option* add_path(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
  const auto store = [flag, &target](const std::string& path) {
    if (path.empty()) throw usage_error{flag + " is empty; it must name a file"};
    target = path;
  };
  return app.add_option_function<std::string>(flag, store, help);
}

device_choice parse_device(std::string_view text) {
  constexpr std::string_view numbered = "cuda:";
  if (text == "auto") return {device_choice::kind::automatic};
  if (text == "cpu") return {device_choice::kind::cpu};
  if (text == "cuda") return {device_choice::kind::cuda};
  if (!text.starts_with(numbered)) {
    throw usage_error{fmt::format("--device is '{}'; it must be auto, cpu, cuda or cuda:N", text)};
  }
  return {device_choice::kind::cuda,
          parse_number("N in --device cuda:N", text.substr(numbered.size()), 0, largest_int)};
}

table_format parse_format(std::string_view text) {
  if (text == "csv") return table_format::csv;
  if (text == "json") return table_format::json;
  throw usage_error{fmt::format("--format is '{}'; it must be csv or json", text)};
}

void add_table_options(CLI::App& app, table_options& options) {
  const auto store_format = [&options](const std::string& text) { options.format = parse_format(text); };
  add_path(app, "-o,--output", options.path, "Write the table here, not to standard output")
      ->type_name("FILE")
      ->group("Output");
  app.add_option_function<std::string>("--format", store_format, "CSV with a header (default), or JSON Lines")
      ->type_name("csv|json")
      ->group("Output");
}

// Adds what all commands that read images have in common.
template <class Options>
action add_batch_options(CLI::App& app, const std::shared_ptr<Options>& own_options,
                         std::unique_ptr<command> (*make)(context&, const Options&)) {
  const auto options = std::make_shared<batch_options>();
  options->command_name = app.get_name();
  const auto store_device = [options](const std::string& text) { options->device = parse_device(text); };

  app.add_option("FILE", options->inputs, "Images, or folders of images")->required()->type_name("");
  add_path(app, "--mask", options->mask, "Look only where this image isn't zero")->type_name("IMAGE");
  add_table_options(app, options->table);
  add_path(app, "--draw", options->draw, "Draw the result over the image; for many images, give a FOLDER/")
      ->type_name("PNG")
      ->group("Output");
  app.add_option_function<std::string>("--device", store_device,
                                       "auto (default: a GPU if there is one), cpu, cuda or cuda:N")
      ->type_name("DEVICE")
      ->group("Hardware");
  add_number(app, "--threads", options->threads, 0, largest_int,
             "Threads for decoding and for the CPU's work (default 0: every core)")
      ->type_name("N")
      ->group("Hardware");
  return [=] { return run_batch(*options, [&](context& context) { return make(context, *own_options); }); };
}

action define_points(CLI::App& app) {
  const auto options = std::make_shared<points_options>();
  add_number(app, "--above", options->above, -largest_value, largest_value, "Keep values strictly above V")
      ->type_name("V");
  add_number(app, "--below", options->below, -largest_value, largest_value, "Keep values strictly below V")
      ->type_name("V");
  app.footer(
      "Prints file,x,y in raster order. Colour becomes gray, and V is in the image's own units.\n"
      "With neither bound it lists the brightest 1% of the pixels, and says what level that is.\n\n"
      "Example: muster points coins.png --above 200 --draw bright.png");
  return add_batch_options(app, options, make_points);
}

action define_histogram(CLI::App& app) {
  const auto options = std::make_shared<histogram_command_options>();
  const auto store_range = [options](const CLI::results_t& bounds) {
    options->low = parse_number("LO in --range", bounds.at(0), -largest_value, largest_value);
    options->high = parse_number("HI in --range", bounds.at(1), -largest_value, largest_value);
    return true;
  };
  add_number(app, "--bins", options->bins, 1, histogram_command_options::most_bins,
             "The number of even bins (default 256)")
      ->type_name("N");
  app.add_option("--range", CLI::callback_t{store_range}, "Count from LO up to, and not including, HI")
      ->type_size(2)
      ->type_name("LO HI");
  app.add_flag("--gray", options->gray, "Count gray values, not red, green and blue");
  add_path(app, "--plot", options->plot, "Plot the histogram; for many images, give a FOLDER/")
      ->type_name("PNG")
      ->group("Output");
  app.footer(
      "Prints file,channel,low,high,count for every bin. The range defaults to [0, 256) for 8-bit images,\n"
      "and to the values present for others. Counts below, above and NaN go to standard error.\n\n"
      "Example: muster histogram rocket.jpg --plot histogram.png");
  return add_batch_options(app, options, make_histogram);
}

action define_keypoints(CLI::App& app) {
  const auto options = std::make_shared<keypoints_options>();
  const auto check_detector = [](const std::string& name) {
    if (name != "fast") throw usage_error{fmt::format("--detector is '{}'; it must be fast", name)};
  };
  app.add_option_function<std::string>("--detector", check_detector, "fast (default): FAST-9/16")
      ->type_name("NAME");
  add_number(app, "--threshold", options->threshold, 0.0, largest_value,
             "The contrast that a corner must exceed, in the image's own units")
      ->type_name("T");
  app.add_flag("--no-suppress", options->no_suppress, "Keep corners that have a neighbour as strong");
  add_number(app, "--max", options->max, std::int64_t{0}, max_items, "Keep the strongest N of each image")
      ->type_name("N");
  app.footer(
      "Prints file,x,y,score in raster order, or strongest first with --max. The threshold defaults to 20\n"
      "for 8-bit images, and to the same share of the values present for others.\n\n"
      "Example: muster keypoints rocket.jpg --max 500 --draw keypoints.png");
  return add_batch_options(app, options, make_keypoints);
}

action define_devices(CLI::App& app) {
  const auto options = std::make_shared<table_options>();
  add_table_options(app, *options);
  app.footer(
      "Prints device,name,processors,memory_bytes,compute_capability. --device takes the first column.");
  return [options] { return list_devices(*options); };
}

struct command_definition {
  const char* name;
  const char* summary;
  action (*define)(CLI::App&);
};

constexpr std::array definitions{
    command_definition{"points", "List the pixels above or below a value", define_points},
    command_definition{"histogram", "Count the pixels of each channel into bins", define_histogram},
    command_definition{"keypoints", "Find corners", define_keypoints},
    command_definition{"devices", "List the CPU and GPUs that muster can run on", define_devices},
};

int print(const std::string& text) {
  output_file{"-"}.write(text);
  return exit_done;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  CLI::App app{"Points, histograms and keypoints of images, with the same results on CPU and GPU.", "muster"};
  app.set_version_flag("--version", fmt::format("muster {}", version()), "Print the version and exit");
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND FILE...");

  const action* chosen = nullptr;
  std::array<action, definitions.size()> actions;
  for (std::size_t index = 0; index < definitions.size(); ++index) {
    CLI::App& subcommand = *app.add_subcommand(definitions[index].name, definitions[index].summary);
    actions[index] = definitions[index].define(subcommand);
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
