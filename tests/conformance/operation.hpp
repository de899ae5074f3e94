#pragma once

// An adapter presents one form of one operation to the conformance suite, which then tests it for every
// promise. To add one, write its call and its reference for one frame in its family's file, such as
// ready_made.cpp, and list it in that file's function below.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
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

// Which items pass an adapter's test. With `busy_and_idle`, even frames are noise and odd ones have no hit.
enum class content { noise, sparse, no_hit, one_hit, all_hit, busy_and_idle };

// Fills one frame, which starts at zero, with draws. It is never asked for `busy_and_idle`.
using painter = void (*)(picture<std::uint32_t>& draws, content fill, random_numbers& random);

// A hit is one item, whatever its neighbours are.
void paint_items(picture<std::uint32_t>& draws, content fill, random_numbers& random);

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
  std::int64_t length = 0;  // and its length or capacity here; counts have their bins and channels in `size`
  std::int64_t row_stride = 0;
  std::int64_t frame_stride = 0;
  mask_view mask;

  std::byte* output = nullptr;
  list_state* output_states = nullptr;
  memory_kind output_memory = memory_kind::host;
  std::int64_t capacity = 0;  // or the number of bins, or an image's width
  int channels = 1;           // or an image's height
  int output_batch = 1;
  std::int64_t output_row_stride = 0;
  std::int64_t output_frame_stride = 0;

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
  [[nodiscard]] bin_counts_view input_counts() const {
    return {reinterpret_cast<std::uint64_t*>(input), input_memory, size.width, size.height, size.batch};
  }
  template <class T>
  [[nodiscard]] image_view<T> output_image() const {
    const extent output_size{static_cast<int>(capacity), channels, output_batch};
    return {reinterpret_cast<T*>(output), output_memory, output_size, output_row_stride, output_frame_stride};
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

// One frame of the input, for a reference. An array, or the stored items of a list, is one row. Counts have a
// row of bins for each channel.
struct input_frame {
  std::span<const std::byte> items;
  picture<std::uint8_t> mask;  // all ones if the call has none

  template <class T>
  [[nodiscard]] picture<T> as() const {
    return {mask.width, mask.height, items_of<T>(items)};
  }
};

// With an extent or a count the library never sees the items: the user's function reads them.
enum class input_kind { image, extent, array, count, list, counts };

struct input_form {
  input_kind kind = input_kind::image;
  item_type type;
  bytes (*make)(const std::vector<std::uint32_t>& draws) = nullptr;
  painter paint = paint_items;
  bool takes_mask = true;  // if it has rows
  int longest_side = max_side;
  extent counts_size = {};  // the bins and channels of input_kind::counts

  [[nodiscard]] bool has_rows() const { return kind == input_kind::image || kind == input_kind::extent; }
  [[nodiscard]] bool has_mask() const { return has_rows() && takes_mask; }
  [[nodiscard]] bool has_history() const { return kind == input_kind::list || kind == input_kind::counts; }
  [[nodiscard]] bool has_frames() const { return has_rows() || has_history(); }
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

enum class output_kind { list, counts, image };

struct output_form {
  output_kind kind = output_kind::list;
  item_type type;

  // The bins and channels of counts, as a width and a height, for an input of some extent.
  std::function<extent(extent)> counts_size = {};
  bool accumulates = false;  // so the suite zeroes it before each call

  [[nodiscard]] bool is_list() const { return kind == output_kind::list; }
  [[nodiscard]] bool is_image() const { return kind == output_kind::image; }
};

template <class T>
output_form fills_list() {
  return {output_kind::list, type_of<T>};
}

// Of the input's extent.
template <class T>
output_form fills_image() {
  return {output_kind::image, type_of<T>};
}

output_form fills_counts(int bins, int channels = 1);
output_form adds_to_counts(int bins);

struct operation {
  std::string name;
  input_form input;
  output_form output;
  std::function<void(context&, const arguments&)> run;

  // Every item that a frame's list would get, its rows of counts, or its pixels. Without it, a trial can
  // only be compared with another.
  bytes (*reference)(const input_frame&) = nullptr;

  std::optional<double> scratch_bytes_per_item = {};

  // It takes so long under muster-check, or its reference does, that it gets smaller scenes.
  bool is_slow = false;

  // Its output image may be the very input, which its own tests try.
  bool works_in_place = false;

  // For a scene whose exact size doesn't matter.
  [[nodiscard]] extent scaled(extent size) const {
    return is_slow ? extent{size.width / 2, size.height / 2, size.batch} : size;
  }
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
std::vector<operation> edge_and_shape_operations();
std::vector<operation> corner_operations();
std::vector<operation> keypoint_list_operations();
std::vector<operation> contrast_operations();
std::vector<operation> shadow_operations();
std::vector<operation> operations_on_users_code();
const std::vector<operation>& all_operations();

}  // namespace muster::tests
