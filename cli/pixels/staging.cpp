#include "pixels/staging.hpp"

#include "muster/adapters/opencv.hpp"

namespace muster::cli {

staged_image staging::upload(const cv::Mat& image) {
  const cv::Mat packed = image.isContinuous() ? image : image.clone();
  const auto size = static_cast<std::int64_t>(packed.total() * packed.elemSize());
  if (bytes_.size() < size) {
    bytes_ = {};  // so that the two are never held at once
    bytes_ = array<std::byte>{context_, size};
  }
  const array_view<const std::byte> source{reinterpret_cast<const std::byte*>(packed.data), memory_kind::host,
                                           size};
  muster::upload(context_, source, bytes_.slice(0, size));
  return {
      bytes_.data(), bytes_.memory(), view_of(packed).type(), packed.channels(), {packed.cols, packed.rows}};
}

staged_image staging::upload(cv::Size size, int type, const std::function<void(const cv::Mat&)>& write) {
  const cv::Mat image = blank_image(size, type);
  write(image);
  return upload(image);
}

cv::Mat staging::blank_image(cv::Size size, int type) {
  // Pinned memory is scarce, and few images past this size are worked on at once.
  constexpr std::size_t most_pinned_bytes = std::size_t{128} << 20;
  const std::size_t bytes = static_cast<std::size_t>(size.area()) * CV_ELEM_SIZE(type);
  if (context_.memory() == memory_kind::host || bytes > most_pinned_bytes) return {size, type};
  context_.sync();  // the last upload may still be reading it
  if (pinned_bytes_ < bytes) {
    pinned_ = allocate_pinned(context_, bytes);
    pinned_bytes_ = bytes;
  }
  return {size, type, pinned_.get()};
}

cv::Mat download_image(context& context, image_view<const std::uint8_t> pixels) {
  cv::Mat result(pixels.height(), pixels.width(), CV_8U);
  download_sync(context, pixels, view_of<std::uint8_t>(result));
  return result;
}

cv::Mat download_image(context& context, image_view<const std::uint16_t> pixels) {
  cv::Mat result(pixels.height(), pixels.width(), CV_16U);
  download_sync(context, pixels, view_of<std::uint16_t>(result));
  return result;
}

}  // namespace muster::cli
