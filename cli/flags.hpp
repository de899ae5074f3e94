#pragma once

// How a command declares its flags. CLI11 is slow to compile, so it stays behind this, in command_line.cpp.

#include <fmt/core.h>

#include <charconv>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "errors.hpp"
#include "muster/histogram.hpp"

namespace muster::cli {

// The most that any flag for a pixel's value or gradient may be.
inline constexpr double largest_value = max_histogram_bound;

// No two pixels of an image are this far apart.
inline constexpr double longest_length = 1e7;

// Runs a command once its arguments are parsed, and returns the exit status.
using action = std::function<int()>;

struct flag {
  std::string name;
  std::string value;  // what --help calls the value; two words for a pair
  std::string help;
  std::string group = {};  // its heading in --help, if not the first
};

struct number_pair {
  double first = 0;
  double second = 0;
};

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

// One command's flags. Targets must outlive the parsing, and a store throws usage_error for a bad value.
class flag_set {
 public:
  using store_one = std::function<void(const std::string&)>;
  using store_two = std::function<void(const std::string&, const std::string&)>;

  flag_set() = default;
  flag_set(const flag_set&) = delete;
  flag_set(flag_set&&) = delete;
  flag_set& operator=(const flag_set&) = delete;
  flag_set& operator=(flag_set&&) = delete;
  virtual ~flag_set() = default;

  [[nodiscard]] virtual std::string command_name() const = 0;

  virtual void add_inputs(const std::string& help, std::vector<std::string>& target) = 0;
  virtual void add_switch(const flag& flag, bool& target) = 0;
  virtual void add_text(const flag& flag, const store_one& store) = 0;
  virtual void add_two_texts(const flag& flag, const store_two& store) = 0;
  virtual void set_footer(const std::string& text) = 0;

  template <class Number, class Target>
  void add_number(const flag& flag, Target& target, Number least, Number most) {
    add_text(flag,
             [=, &target](const std::string& text) { target = parse_number(flag.name, text, least, most); });
  }

  void add_pair(const flag& flag, std::optional<number_pair>& target, double least, double most) {
    add_two_texts(flag, [=, &target](const std::string& first, const std::string& second) {
      const std::size_t space = flag.value.find(' ');
      target = {parse_number(flag.value.substr(0, space) + " in " + flag.name, first, least, most),
                parse_number(flag.value.substr(space + 1) + " in " + flag.name, second, least, most)};
    });
  }

  template <class Target>
  void add_path(const flag& flag, Target& target) {
    add_text(flag, [name = flag.name, &target](const std::string& path) {
      if (path.empty()) throw usage_error{name + " is empty; it must name a file"};
      target = path;
    });
  }
};

}  // namespace muster::cli
