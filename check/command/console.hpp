#pragma once

// Standard error. There is nowhere to report a failure to write it.

#include <cstdio>
#include <string>
#include <string_view>

#include "check/report/display.hpp"

namespace muster::check {

inline void print(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

// Prints "muster-check: MESSAGE" as one line, with control characters escaped.
inline void say(std::string_view message) { print("muster-check: " + printable(message) + '\n'); }

}  // namespace muster::check
