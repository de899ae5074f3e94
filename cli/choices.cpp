#include "choices.hpp"

#include <fmt/core.h>

#include <charconv>

#include "console.hpp"

namespace muster::cli {

// Through text, since multiplying by a power of ten would leave digits such as 0.30000000000000004.
double rounded(double value, int digits) {
  const std::string text = fmt::format("{:.{}g}", value, digits);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void choices::note(std::string_view flag, double value) { flags_ += fmt::format(" {} {}", flag, value); }

void choices::note(std::string_view flag, double first, double second) {
  flags_ += fmt::format(" {} {} {}", flag, first, second);
}

void choices::say_for(const std::string& path) const {
  if (!flags_.empty()) say(path, "chose" + flags_);
}

}  // namespace muster::cli
