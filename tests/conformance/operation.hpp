#pragma once

// An adapter presents one form of one operation to the conformance suite, which then tests it for every
// promise. To add one, write its call and its reference for one frame in ready_made.cpp or users_code.cu.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "muster/bin_counts.hpp"
#include "muster/image.hpp"
#include "muster/list.hpp"
#include "support/item_type.hpp"
#include "support/picture.hpp"

namespace muster::tests {

// Inputs are made from 32-bit draws, whose top byte is a level. Adapters pick tests that pass levels from
// `passing_level` to 127, as poison is, and fail those below.
inline constexpr int passing_level = 100;

template <class T>
T item_from(std::uint32_t draw) {
  if constexpr (std::is_same_v<T, keypoint>) {
    return {static_cast<float>(draw & 0xFFF), static_cast<float>(draw >> 12 & 0xFFF),
            static_cast<float>(draw >> 24)};
  } else if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(draw >> 16) / 256;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(draw >> (32 - 8 * sizeof(T)));
  } else {
    T item{};
    for (auto& sample : item.channel) {
      sample = item_from<std::remove_reference_t<decltype(sample)>>(draw);
      draw = std::rotl(draw, 8);
    }
    return item;
  }
}

// The arguments of one call with their types erased, so that tests can lay them out and spoil them.
struct arguments {
  std::byte* input = nullptr;
  list_state* input_states = nullptr;
  memory_kind input_memory = memory_kind::host;
  extent size;              // an array or a list has its batch here,
  std::int64_t length = 0;  // and its length or capacity here
  std::int64_t row_stride = 0;
  std::int64_t frame_stride = 0;
  mask_view mask;

  std::byte* output = nullptr;
  list_state* output_states = nullptr;
  memory_kind output_memory = memory_kind::host;
  std::int64_t capacity = 0;  // or the number of bins
  int channels = 1;
  int output_batch = 1;

  template <class T>
  [[nodiscard]] image_view<const T> input_image() const {
    return {reinterpret_cast<const T*>(input), input_memory, size, row_stride, frame_stride};
  }
  template <class T>
  [[nodiscard]] array_view<const T> input_array() const {
    return {reinterpret_cast<const T*>(input), input_memory, length};
  }
  template <class T>
  [[nodiscard]] list_view<const T> input_list() const {
    return {reinterpret_cast<const T*>(input), input_states, input_memory, length, size.batch};
  }
  template <class T>
  [[nodiscard]] list_view<T> output_list() const {
    return {reinterpret_cast<T*>(output), output_states, output_memory, capacity, output_batch};
  }
  [[nodiscard]] bin_counts_view output_counts() const {
    return {reinterpret_cast<std::uint64_t*>(output), output_memory, static_cast<int>(capacity), channels,
            output_batch};
  }
};

// One frame of the input, for a reference. An array, or the stored items of a list, is one row.
struct input_frame {
  std::span<const std::byte> items;
  picture<std::uint8_t> mask;  // all ones if the call has none

  template <class T>
  [[nodiscard]] picture<T> as() const {
    return {mask.width, mask.height, items_of<T>(items)};
  }
};

// With an extent or a count the library never sees the items: the user's function reads them.
enum class input_kind { image, extent, array, count, list };

struct input_form {
  input_kind kind = input_kind::image;
  item_type type;
  bytes (*make)(const std::vector<std::uint32_t>& draws) = nullptr;

  [[nodiscard]] bool has_rows() const { return kind == input_kind::image || kind == input_kind::extent; }
  [[nodiscard]] bool has_frames() const { return has_rows() || kind == input_kind::list; }
  [[nodiscard]] bool is_view() const { return kind != input_kind::extent && kind != input_kind::count; }
};

template <class T>
bytes items_from(const std::vector<std::uint32_t>& draws) {
  bytes items(draws.size() * sizeof(T));
  for (std::size_t index = 0; index < draws.size(); ++index) {
    const T item = item_from<T>(draws[index]);
    std::memcpy(&items[index * sizeof(T)], &item, sizeof(T));
  }
  return items;
}

template <class T>
input_form reads(input_kind kind) {
  return {kind, type_of<T>, items_from<T>};
}

struct output_form {
  item_type type;
  int bins = 0;  // 0 for a list
  int channels = 1;
  bool accumulates = false;  // so the suite zeroes it before each call

  [[nodiscard]] bool is_list() const { return bins == 0; }
};

template <class T>
output_form fills_list() {
  return {type_of<T>};
}

inline output_form fills_counts(int bins, int channels = 1) {
  return {type_of<std::uint64_t>, bins, channels};
}
inline output_form adds_to_counts(int bins) { return {type_of<std::uint64_t>, bins, 1, true}; }

struct operation {
  std::string name;
  input_form input;
  output_form output;
  void (*run)(context&, const arguments&) = nullptr;

  // Every item that a frame's list would get, or its rows of counts.
  bytes (*reference)(const input_frame&) = nullptr;

  std::optional<double> scratch_bytes_per_item = {};
};

inline constexpr double select_scratch_limit = 0.2;

// The words of bin_counts_view::row.
bytes row_of(const bin_totals& totals);

// The reference for select: the admitted items that pass, as their points, indices or values.
enum class kept { points, indices, values };

template <kept What, class T, class Item, class Test>
bytes selected(const input_frame& frame) {
  const picture<T> image = frame.as<T>();
  std::vector<Item> items;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (frame.mask.at(x, y) == 0 || !Test{}(image.at(x, y))) continue;
      if constexpr (What == kept::points) items.push_back({x, y});
      if constexpr (What == kept::indices) items.push_back(static_cast<Item>(image.index(x, y)));
      if constexpr (What == kept::values) items.push_back(image.at(x, y));
    }
  }
  return bytes_of(items);
}

std::vector<operation> ready_made_operations();
std::vector<operation> operations_on_users_code();
const std::vector<operation>& all_operations();

}  // namespace muster::tests
