#include "support/item_type.hpp"

#include <iomanip>
#include <sstream>

namespace muster::tests {

std::string text_of(const point& item) { return "(" + text_of(item.x) + ", " + text_of(item.y) + ")"; }

std::string text_of(const keypoint& item) {
  return "(" + text_of(item.x) + ", " + text_of(item.y) + ") scoring " + text_of(item.score);
}

std::string text_of(double number) {
  std::ostringstream text;
  text << std::setprecision(17) << number;
  return text.str();
}

std::string text_of(extent size) {
  return text_of(size.width) + " x " + text_of(size.height) + " in a batch of " + text_of(size.batch);
}

std::string hexadecimal(std::span<const std::byte> item) {
  std::ostringstream text;
  text << "bytes" << std::hex << std::setfill('0');
  for (const std::byte value : item) text << ' ' << std::setw(2) << std::to_integer<int>(value);
  return text.str();
}

}  // namespace muster::tests
