#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <opencv2/core/mat.hpp>

#include "muster/any_view.hpp"
#include "pixels/pinned_memory.hpp"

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

  // Calls `visit` with the view of one channel of 8- or 16-bit unsigned integers.
  template <class Visit>
  void visit_unsigned(const Visit& visit) const {
    if (type == sample_type::uint8) {
      visit(as<std::uint8_t>());
    } else {
      visit(as<std::uint16_t>());
    }
  }

  [[nodiscard]] staged_image rows(int first, int count) const {
    return {data + first * row_bytes(), memory, type, channels, {size.width, count}};
  }
};

// Gives `owner` this size, and keeps its memory if it has it already.
template <class T>
void resize(context& context, image<T>& owner, extent size) {
  if (owner.extent() == size) return;
  owner = {};  // so that the two are never held at once
  owner = image<T>{context, size};
}

// Waits, and copies pixels from a context's memory.
cv::Mat download_image(context& context, image_view<const std::uint8_t> pixels);
cv::Mat download_image(context& context, image_view<const std::uint16_t> pixels);

// A buffer in a context's memory, which grows to fit the largest image so far.
class staging {
 public:
  explicit staging(context& context) : context_(context) {}

  // The result lasts until the next upload.
  staged_image upload(const cv::Mat& image);

  // The same for an image that `write` fills in, which spares the GPU's driver a copy.
  staged_image upload(cv::Size size, int type, const std::function<void(const cv::Mat&)>& write);

 private:
  cv::Mat blank_image(cv::Size size, int type);

  context& context_;
  array<std::byte> bytes_;
  pinned_memory pinned_;
  std::size_t pinned_bytes_ = 0;
};

}  // namespace muster::cli
