#pragma once

#include <cstddef>
#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "muster/any_view.hpp"

namespace muster::cli {

// Packed pixels in a context's memory, which the host may not be able to read.
struct staged_image {
  const std::byte* data = nullptr;
  memory_kind memory = memory_kind::host;
  sample_type type = sample_type::uint8;
  int channels = 1;
  extent size;

  [[nodiscard]] std::int64_t row_bytes() const { return std::int64_t{size.width} * channels * size_of(type); }
  [[nodiscard]] any_view view() const { return {data, memory, type, channels, size, row_bytes()}; }

  // For one channel whose type is T.
  template <class T>
  [[nodiscard]] image_view<const T> as() const {
    return {reinterpret_cast<const T*>(data), memory, size};
  }

  [[nodiscard]] staged_image rows(int first, int count) const {
    return {data + first * row_bytes(), memory, type, channels, {size.width, count}};
  }
};

// A buffer in a context's memory, which grows to fit the largest image so far.
class staging {
 public:
  explicit staging(context& context) : context_(context) {}

  // The result lasts until the next upload.
  staged_image upload(const cv::Mat& image);

 private:
  context& context_;
  array<std::byte> bytes_;
};

}  // namespace muster::cli
