#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "muster/detail/owner.hpp"

namespace muster {

/// Pixels that something else owns: one frame, or a batch. Trivially copyable, and usable inside kernels.
template <class T>
class image_view {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = std::remove_const_t<T>;

  image_view() = default;

  /// The view would outlive the memory: keep the owner in a variable.
  template <detail::temporary_owner Owner>
  image_view(Owner&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload): only owners match

  /// Rows and frames that follow each other with no gap.
  MUSTER_HOST_DEVICE image_view(T* data, memory_kind memory, muster::extent size)
      : image_view(data, memory, size, detail::unchecked_product(size.width, sizeof(T))) {}

  /// Rows `row_stride` bytes apart, with each frame's first row following the last row of the one before.
  MUSTER_HOST_DEVICE image_view(T* data, memory_kind memory, muster::extent size, std::int64_t row_stride)
      : image_view(data, memory, size, row_stride, detail::unchecked_product(row_stride, size.height)) {}

  /// Strides are in bytes, and multiples of T's alignment. A negative one flips, and 0 repeats an input.
  MUSTER_HOST_DEVICE image_view(T* data, memory_kind memory, muster::extent size, std::int64_t row_stride,
                                std::int64_t frame_stride)
      : data_(data), row_stride_(row_stride), frame_stride_(frame_stride), size_(size), memory_(memory) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  MUSTER_HOST_DEVICE image_view(const image_view<Mutable>& other)
      : image_view(other.data(), other.memory(), other.extent(), other.row_stride(), other.frame_stride()) {}

  [[nodiscard]] MUSTER_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] MUSTER_HOST_DEVICE memory_kind memory() const { return memory_; }
  [[nodiscard]] MUSTER_HOST_DEVICE muster::extent extent() const { return size_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int width() const { return size_.width; }
  [[nodiscard]] MUSTER_HOST_DEVICE int height() const { return size_.height; }
  [[nodiscard]] MUSTER_HOST_DEVICE int batch() const { return size_.batch; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t row_stride() const { return row_stride_; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t frame_stride() const { return frame_stride_; }

  /// Unchecked.
  [[nodiscard]] MUSTER_HOST_DEVICE T* row(int y, int frame = 0) const {
    using byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    return reinterpret_cast<T*>(reinterpret_cast<byte*>(data_) + frame * frame_stride_ + y * row_stride_);
  }

  /// Unchecked, and valid only where the memory can be reached.
  MUSTER_HOST_DEVICE T& operator()(int x, int y, int frame = 0) const { return row(y, frame)[x]; }

  /// The same rectangle of every frame. The host checks the bounds.
  [[nodiscard]] MUSTER_HOST_DEVICE image_view crop(int x, int y, int width, int height) const {
    detail::check_part("crop: x and width", x, width, size_.width);
    detail::check_part("crop: y and height", y, height, size_.height);
    return {row(y) + x, memory_, {width, height, size_.batch}, row_stride_, frame_stride_};
  }

  /// One frame of the batch. The host checks the bounds.
  [[nodiscard]] MUSTER_HOST_DEVICE image_view frame(int index) const {
    detail::check_part("frame", index, 1, size_.batch);
    return {row(0, index), memory_, {size_.width, size_.height, 1}, row_stride_, frame_stride_};
  }

 private:
  T* data_ = nullptr;
  std::int64_t row_stride_ = 0;
  std::int64_t frame_stride_ = 0;
  muster::extent size_;
  memory_kind memory_ = memory_kind::host;
};

/// Limits an operation to the pixels where it isn't zero. It has the input's width and height, and either
/// the input's batch or one frame that serves them all. The default, an empty view, admits every pixel.
using mask_view = image_view<const std::uint8_t>;

namespace detail {

template <class T>
region region_of(const image_view<T>& view) {
  region result = packed_region(view.data(), view.memory(), view.width(), view.height(), view.batch());
  result.row_stride = view.row_stride();
  result.frame_stride = view.frame_stride();
  return result;
}

}  // namespace detail

/// Owns uninitialised, packed pixels in a context's memory. Move-only, and usable as its own view.
template <class T>
class image : public detail::owner<image_view<T>> {
 public:
  image() = default;

  image(context& context, muster::extent size) {
    const image_view<T> shape{nullptr, context.memory(), size};
    detail::buffer storage = detail::allocate(context, "image", detail::region_of(shape));
    const image_view<T> pixels{reinterpret_cast<T*>(storage.get()), context.memory(), size};
    this->adopt(pixels, std::move(storage));
  }
};

/// Enqueues a copy from host memory to the context's. Ordinary memory may be reused on return, and CUDA may
/// hold the caller while it stages it; pinned memory never holds the caller, and is read in stream order.
template <class T>
void upload(context& context, image_view<T> from, image_view<std::remove_const_t<T>> to) {
  detail::upload_region(context, detail::region_of(from), detail::region_of(to));
}

/// Allocates an image and uploads to it.
template <class T>
image<std::remove_const_t<T>> upload(context& context, image_view<T> from) {
  image<std::remove_const_t<T>> result{context, from.extent()};
  upload(context, from, result.view());
  return result;
}

/// Waits for the work before it, and copies to host memory.
template <class T>
void download_sync(context& context, image_view<T> from, image_view<std::remove_const_t<T>> to) {
  detail::download_region_sync(context, "download_sync", detail::region_of(from), detail::region_of(to));
}

/// The pixels in raster order, frame after frame.
template <class T>
std::vector<std::remove_const_t<T>> download_sync(context& context, image_view<T> from) {
  auto result = detail::room_for<std::remove_const_t<T>>("download_sync", detail::region_of(from));
  download_sync(context, from, {result.data(), memory_kind::host, from.extent()});
  return result;
}

}  // namespace muster
