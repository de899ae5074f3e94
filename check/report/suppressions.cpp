#include "check/report/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "check/report/frames.hpp"
#include "check/report/rules.hpp"

namespace muster::check {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view any_rule = "*";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// A # inside a word is kept, as in {lambda()#1}.
std::string_view without_comment(std::string_view line) {
  return line.starts_with('#') ? "" : line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

void require_rule(std::string_view place, std::string_view id) {
  if (id == any_rule || std::ranges::find(rules, id, &rule_description::id) != rules.end()) return;
  std::string known;
  for (const rule_description& described : rules) known += fmt::format("{}, ", described.id);
  throw std::invalid_argument{fmt::format("{}: '{}' is no rule; use {}or * for any", place, id, known)};
}

// Whether the pattern matches the whole name, or all that follows one of its separators.
bool matches_tail(const std::string& pattern, const std::string& name, const std::string& separator) {
  const auto matches = [&](const std::string& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; };
  return !name.empty() && (matches(pattern) || matches("*" + separator + pattern));
}

bool matches_function(const std::string& pattern, const std::string& function) {
  return pattern == function || matches_tail(pattern, bare_name(function), "::") ||
         (!function.empty() && fnmatch(pattern.c_str(), function.c_str(), 0) == 0);
}

bool matches_frame(const std::string& pattern, const frame& place) {
  const std::string path = pattern.starts_with("./") ? pattern.substr(2) : pattern;
  return matches_function(pattern, place.function) || matches_tail(path, place.file, "/") ||
         (place.line != 0 && matches_tail(path, fmt::format("{}:{}", place.file, place.line), "/"));
}

bool matches_finding(const std::string& pattern, const finding& found) {
  const auto matches_event = [&](const event& happened) {
    return std::ranges::any_of(happened.frames,
                               [&](const frame& place) { return matches_frame(pattern, place); });
  };
  return pattern == "*" || matches_function(pattern, found.kernel) ||
         std::ranges::any_of(found.events, matches_event);
}

}  // namespace

suppressions::suppressions(std::string_view file_name, std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trimmed(without_comment(text.substr(0, text.find('\n'))));
    text.remove_prefix(end);
    if (line.empty()) continue;

    const std::string place = fmt::format("{}:{}", file_name, number);
    if (line.find('\0') != std::string_view::npos)
      throw std::invalid_argument{place + ": this isn't UTF-8 text"};
    const std::string_view id = line.substr(0, line.find_first_of(blanks));
    const std::string_view pattern = trimmed(line.substr(id.size()));
    require_rule(place, id);
    if (pattern.empty()) {
      throw std::invalid_argument{
          fmt::format("{}: a file or function must follow the rule, as in '{} kernel.cu:12'", place, id)};
    }
    entries_.push_back({std::string{id}, std::string{pattern}, fmt::format("{}: {} {}", place, id, pattern)});
  }
}

std::optional<std::string> suppressions::match(const finding& found) {
  std::optional<std::string> first;
  for (entry& line : entries_) {
    if (line.rule_id != any_rule && line.rule_id != id_of(found.broken)) continue;
    if (!matches_finding(line.pattern, found)) continue;
    line.used = true;
    if (!first) first = line.description;
  }
  return first;
}

std::vector<std::string> suppressions::unused() const {
  std::vector<std::string> descriptions;
  for (const entry& line : entries_) {
    if (!line.used) descriptions.push_back(line.description);
  }
  return descriptions;
}

}  // namespace muster::check
