#include "support/item_type.hpp"

#include <iomanip>
#include <sstream>

namespace muster::tests {

namespace {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  ((text << std::setprecision(17)) << ... << parts);
  return text.str();
}

}  // namespace

std::string text_of(const point& item) { return joined("(", item.x, ", ", item.y, ")"); }

std::string text_of(const keypoint& item) {
  return joined("(", item.x, ", ", item.y, ") scoring ", item.score);
}

std::string text_of(double number) { return joined(number); }

std::string text_of(extent size) {
  return joined(size.width, " x ", size.height, " in a batch of ", size.batch);
}

std::string hexadecimal(std::span<const std::byte> item) {
  std::ostringstream text;
  text << "bytes" << std::hex << std::setfill('0');
  for (const std::byte value : item) text << ' ' << std::setw(2) << std::to_integer<int>(value);
  return text.str();
}

}  // namespace muster::tests
