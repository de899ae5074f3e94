#pragma once

// Items as text, for failure messages.

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>

#include "muster/types.hpp"

namespace muster::tests {

std::string text_of(const point& item);
std::string text_of(const keypoint& item);
std::string text_of(double number);
std::string text_of(extent size);
std::string hexadecimal(std::span<const std::byte> item);

// What code that has erased a type still needs to know of it.
struct item_type {
  std::size_t size = 1;
  std::size_t alignment = 1;
  std::string (*describe)(std::span<const std::byte>) = hexadecimal;
};

template <class T>
std::string describe_item(std::span<const std::byte> data) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, point> || std::is_same_v<T, keypoint>) {
    T item{};
    std::memcpy(&item, data.data(), sizeof item);
    if constexpr (std::is_integral_v<T>) {
      return std::to_string(item);
    } else {
      return text_of(item);
    }
  } else {
    return hexadecimal(data);
  }
}

template <class T>
inline constexpr item_type type_of{sizeof(T), alignof(T), describe_item<T>};

}  // namespace muster::tests
