#include "check/report/display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <fstream>

#include "check/report/frames.hpp"

namespace muster::check {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 100;
constexpr std::size_t longest_excerpt = 200;
constexpr std::size_t tab_width = 4;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

bool is_printable(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_control = code < 0x20 || within(0x7F, 0x9F);
  const bool reorders_text = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return !is_control && !reorders_text && !within(0xD800, 0xDFFF) && code <= 0x10FFFF;
}

// The bytes of the character that starts the text, or 0 if it is malformed or not printable.
std::size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(first);
  if (length == 0) return is_printable(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_of_length.at(length) && is_printable(code) ? length : 0;
}

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string with_tabs_expanded(std::string_view text) {
  std::string expanded;
  for (std::size_t tab = text.find('\t'); tab != std::string_view::npos; tab = text.find('\t')) {
    expanded += printable(text.substr(0, tab));
    expanded.append(tab_width - count_characters(expanded) % tab_width, ' ');
    text.remove_prefix(tab + 1);
  }
  return expanded + printable(text);
}

std::string read_line(const std::string& path, std::uint32_t number) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";  // a #line directive can name a pipe
  std::ifstream file{path};
  std::string line;
  for (std::uint32_t read = 0; read < number; ++read) {
    if (!std::getline(file, line)) return "";
  }
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result +=
        length > 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string short_name(const std::string& function) {
  if (function.size() <= longest_name) return function;
  const bool is_template = function.find('<') < function.rfind('(');
  return bare_name(function).substr(0, 2 * longest_name) + (is_template ? "<...>(...)" : "(...)");
}

std::string short_path(const std::string& path) {
  std::error_code ignored;
  const fs::path relative = fs::path{path}.lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path : relative.string();
}

excerpt excerpt_of(const frame& place) {
  std::string line = read_line(place.file, place.line);
  // A host frame has no column, and a macro's may lie past the end.
  const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
  std::size_t column = place.column > indent && place.column <= line.size() ? place.column - 1 : indent;
  if (line.size() > longest_excerpt) {
    constexpr std::string_view cut = "...";
    const std::size_t start = column > longest_excerpt / 2 ? column - longest_excerpt / 2 : 0;
    if (start + longest_excerpt < line.size()) line.replace(start + longest_excerpt, std::string::npos, cut);
    if (start > 0) {
      line.replace(0, start, cut);
      column = column - start + cut.size();
    }
  }
  return {with_tabs_expanded(line), count_characters(with_tabs_expanded(line.substr(0, column)))};
}

}  // namespace muster::check
