#pragma once

#include <array>
#include <charconv>
#include <string>
#include <type_traits>

namespace muster::detail {

// Joins text and numbers. A number is written in the fewest digits that identify it, in any locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

}  // namespace muster::detail
