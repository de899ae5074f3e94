#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <set>
#include <string>

#include "io/held_output.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t bar_width = 30;
constexpr std::string_view erase_line = "\r\x1b[K";

bool& bar_is_shown() {
  static bool shown = false;
  return shown;
}

// There is nowhere to report a failure to.
void print(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

// A file's name may hold a line break, or a sequence that a terminal would obey.
std::string printable(std::string_view text) {
  std::string result;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    result += std::iscntrl(byte) != 0 ? fmt::format("\\x{:02x}", byte) : std::string{character};
  }
  return result;
}

std::string line_of(std::string_view message) { return fmt::format("muster: {}\n", printable(message)); }

void print_above_bar(const std::string& line) {
  hide_progress();
  print(line);
}

}  // namespace

void say(std::string_view message) {
  in_turn(0, [line = line_of(message)] {
    static std::set<std::string> said;
    if (said.insert(line).second) print_above_bar(line);
  });
}

void say(std::string_view path, std::string_view message) {
  in_turn(0, [line = line_of(fmt::format("{}: {}", path, message))] { print_above_bar(line); });
}

void show_progress(std::size_t files_done, std::size_t files) {
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string filled(bar_width * files_done / files, '#');
  print(fmt::format("\r[{:.<{}}] {}/{} files", filled, bar_width, files_done, files));
  bar_is_shown() = true;
}

void hide_progress() {
  if (bar_is_shown()) print(erase_line);
  bar_is_shown() = false;
}

}  // namespace muster::cli
