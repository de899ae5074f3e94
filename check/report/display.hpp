#pragma once

// Makes the program's names, paths and source text fit to show.

#include <string>
#include <string_view>

#include "check/report/finding.hpp"

namespace muster::check {

// Valid UTF-8 that no terminal will obey: control characters and stray bytes become \xNN.
std::string printable(std::string_view text);

// A function's name, without its template arguments or parameters if they make it long.
std::string short_name(const std::string& function);

// Relative to the working directory if it lies inside it.
std::string short_path(const std::string& path);

// A frame's line of source, printable, and cut down to the part around the column if it is long.
struct excerpt {
  std::string text;       // empty if the file can't be read
  std::size_t caret = 0;  // the number of characters before the column
};

excerpt excerpt_of(const frame& place);

}  // namespace muster::check
