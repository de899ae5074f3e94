#pragma once

// Test data on the host.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "muster/image.hpp"

namespace muster::tests {

using bytes = std::vector<std::byte>;

template <class T>
bytes bytes_of(const std::vector<T>& items) {
  const auto view = std::as_bytes(std::span{items});
  return {view.begin(), view.end()};
}

template <class T>
std::vector<T> items_of(std::span<const std::byte> data) {
  std::vector<T> items(data.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), data.data(), data.size());
  return items;
}

inline std::size_t item_count(extent size) {
  return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height) *
         static_cast<std::size_t>(size.batch);
}

// A linear congruential generator, whose numbers are the same with every standard library.
class random_numbers {
 public:
  explicit random_numbers(std::uint64_t seed) : state_(seed) { next(); }

  std::uint32_t next() {
    state_ = state_ * 6'364'136'223'846'793'005U + 1'442'695'040'888'963'407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }

  std::uint32_t below(std::uint64_t limit) { return static_cast<std::uint32_t>(next() * limit >> 32); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t count = items.size(); count > 1; --count)
      std::swap(items[count - 1], items[below(count)]);
  }

 private:
  std::uint64_t state_;
};

// One packed frame.
template <class T>
struct picture {
  int width = 0;
  int height = 0;
  std::vector<T> pixels = std::vector<T>(item_count({width, height}));

  [[nodiscard]] std::size_t index(int x, int y) const {
    return item_count({width, y}) + static_cast<std::size_t>(x);
  }
  [[nodiscard]] T& at(int x, int y) { return pixels[index(x, y)]; }
  [[nodiscard]] const T& at(int x, int y) const { return pixels[index(x, y)]; }
  [[nodiscard]] image_view<const T> view() const {
    return {pixels.data(), memory_kind::host, {width, height}};
  }
};

// Whole numbers from 0 up to, and not including, `limit`.
template <class T>
picture<T> noise(int width, int height, std::uint64_t limit, std::uint64_t seed = 1) {
  picture<T> result{width, height};
  random_numbers random{seed};
  for (T& value : result.pixels) value = static_cast<T>(random.below(limit));
  return result;
}

}  // namespace muster::tests
