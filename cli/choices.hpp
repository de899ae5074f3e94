#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace muster::cli {

// `value`, rounded to this many significant digits.
double rounded(double value, int digits);

// The defaults that a command works out for one image. Given back as flags, they give the same result.
class choices {
 public:
  // What the user gave, or else `automatic`, which is noted.
  template <class Number>
  Number settle(std::string_view flag, const std::optional<Number>& given, Number automatic) {
    if (!given) note(flag, static_cast<double>(automatic));
    return given.value_or(automatic);
  }

  void note(std::string_view flag, double value);
  void note(std::string_view flag, double first, double second);

  // Prints "chose --flag value ...", unless the user gave everything.
  void say_for(const std::string& path) const;

 private:
  std::string flags_;
};

}  // namespace muster::cli
