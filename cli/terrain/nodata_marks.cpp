#include "terrain/nodata_marks.hpp"

#include <fmt/core.h>

namespace muster::cli {
namespace {

// Whether a value is one of those that files commonly use for nodata, and no terrain has.
bool seems_a_low_mark(float value) {
  return value == -9999 || value == -32767 || value == -32768 || value <= -99999;
}

// A picture's heights often run right up to the top of its type, so a mark must also stand clear of the rest.
bool seems_a_high_mark(float value, float next_highest) {
  constexpr float above_any_unit = 1e9;
  const bool is_common = value == 9999 || value == 32767 || value == 65535 || value == 99999;
  return value >= above_any_unit || (is_common && next_highest > 0 && next_highest < value / 2);
}

std::string warning_of_mark(float value) {
  return fmt::format(
      "{0} was read as a height; if it marks missing data, gdal_translate -a_nodata {0} says so in the file",
      value);
}

}  // namespace

void warn_of_undeclared_marks(const extremes& seen, std::vector<std::string>& notes) {
  if (seems_a_low_mark(seen.lowest)) notes.push_back(warning_of_mark(seen.lowest));
  if (seems_a_high_mark(seen.highest, seen.next_highest)) notes.push_back(warning_of_mark(seen.highest));
}

}  // namespace muster::cli
