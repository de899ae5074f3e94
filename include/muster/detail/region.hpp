#pragma once

#include <cstddef>
#include <cstdint>

#include "muster/types.hpp"

namespace muster::detail {

// Any view with its item type erased: `batch` frames of `height` rows of `width` items. An array is one row.
struct region {
  std::byte* data = nullptr;
  memory_kind memory = memory_kind::host;
  std::int64_t width = 0;
  int height = 1;
  int batch = 1;
  std::int64_t row_stride = 0;
  std::int64_t frame_stride = 0;
  int item_size = 1;
  int alignment = 1;

  [[nodiscard]] MUSTER_HOST_DEVICE bool empty() const { return width == 0 || height == 0 || batch == 0; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t frame_items() const { return width * height; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t row_bytes() const { return width * item_size; }
  [[nodiscard]] MUSTER_HOST_DEVICE bool rows_touch() const {
    return height <= 1 || row_stride == row_bytes();
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::byte* row(std::int64_t y, int frame) const {
    return data + frame * frame_stride + y * row_stride;
  }

  // The same items in the same order, as one row for each frame where that is possible.
  [[nodiscard]] region flattened() const {
    region result = *this;
    if (rows_touch()) {
      result.width = frame_items();
      result.height = 1;
      result.row_stride = result.row_bytes();
    }
    return result;
  }
};

// A product that wraps instead of overflowing, for strides made from sizes that aren't checked yet.
MUSTER_HOST_DEVICE constexpr std::int64_t unchecked_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

template <class T>
region packed_region(const T* data, memory_kind memory, std::int64_t width, int height = 1, int batch = 1) {
  const std::int64_t row_stride = unchecked_product(width, sizeof(T));
  return {.data = reinterpret_cast<std::byte*>(const_cast<T*>(data)),
          .memory = memory,
          .width = width,
          .height = height,
          .batch = batch,
          .row_stride = row_stride,
          .frame_stride = unchecked_product(row_stride, height),
          .item_size = sizeof(T),
          .alignment = alignof(T)};
}

}  // namespace muster::detail
