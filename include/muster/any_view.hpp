#pragma once

#include <cstdint>
#include <type_traits>

#include "muster/array.hpp"
#include "muster/image.hpp"

namespace muster {

/// The number types that the ready-made operations read.
enum class sample_type { uint8, int8, uint16, int16, uint32, int32, float32 };

inline constexpr int max_channels = 4;

MUSTER_HOST_DEVICE constexpr int size_of(sample_type type) {
  if (type == sample_type::uint8 || type == sample_type::int8) return 1;
  return type == sample_type::uint16 || type == sample_type::int16 ? 2 : 4;
}

namespace detail {

template <sample_type Type, int Channels = 1>
struct format {
  static constexpr sample_type type = Type;
  static constexpr int channels = Channels;
};

// clang-format off
template <class T> struct format_of {};
template <> struct format_of<bool> : format<sample_type::uint8> {};
template <> struct format_of<std::uint8_t> : format<sample_type::uint8> {};
template <> struct format_of<std::int8_t> : format<sample_type::int8> {};
template <> struct format_of<std::uint16_t> : format<sample_type::uint16> {};
template <> struct format_of<std::int16_t> : format<sample_type::int16> {};
template <> struct format_of<std::uint32_t> : format<sample_type::uint32> {};
template <> struct format_of<std::int32_t> : format<sample_type::int32> {};
template <> struct format_of<float> : format<sample_type::float32> {};
template <class T, int Channels> struct format_of<pixel<T, Channels>> : format<format_of<T>::type, Channels> {};
// clang-format on

template <class T>
concept has_format = requires { format_of<std::remove_const_t<T>>::type; };

}  // namespace detail

/// A read-only image or array whose sample type is known at run time. Every image_view and array_view of a
/// sample_type, or of pixels of one, converts to it, so it need be named only for data such as a decoded
/// file.
class any_view {
 public:
  /// An image of interleaved channels. Strides are in bytes, as in image_view.
  any_view(const void* data, memory_kind memory, sample_type type, int channels, extent size,
           std::int64_t row_stride, std::int64_t frame_stride)
      : region_(detail::region_of(
            image_view{static_cast<const std::byte*>(data), memory, size, row_stride, frame_stride})),
        type_(type),
        channels_(channels),
        is_image_(true) {
    describe_items();
  }

  /// Each frame's first row follows the last row of the one before.
  any_view(const void* data, memory_kind memory, sample_type type, int channels, extent size,
           std::int64_t row_stride)
      : any_view(data, memory, type, channels, size, row_stride,
                 detail::unchecked_product(row_stride, size.height)) {}

  /// An array of `size` items, each of `channels` samples.
  any_view(const void* data, memory_kind memory, sample_type type, int channels, std::int64_t size)
      : region_(detail::packed_region(static_cast<const std::byte*>(data), memory, size)),
        type_(type),
        channels_(channels),
        is_image_(false) {
    describe_items();
  }

  template <detail::has_format T, class Format = detail::format_of<std::remove_const_t<T>>>
  any_view(const image_view<T>& view)
      : any_view(view.data(), view.memory(), Format::type, Format::channels, view.extent(), view.row_stride(),
                 view.frame_stride()) {}

  template <detail::has_format T, class Format = detail::format_of<std::remove_const_t<T>>>
  any_view(const array_view<T>& view)
      : any_view(view.data(), view.memory(), Format::type, Format::channels, view.size()) {}

  /// The view would outlive the memory: keep the owner in a variable.
  template <detail::temporary_owner Owner>
  any_view(Owner&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload): only owners match

  [[nodiscard]] sample_type type() const { return type_; }
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] bool is_image() const { return is_image_; }

  /// For muster's own use.
  [[nodiscard]] const detail::region& region() const { return region_; }

 private:
  void describe_items() {
    region_.alignment = size_of(type_);
    region_.item_size = static_cast<int>(detail::unchecked_product(size_of(type_), channels_));
  }

  detail::region region_;
  sample_type type_;
  int channels_;
  bool is_image_;
};

}  // namespace muster
