#pragma once

#include <cstdint>

#include "muster/detail/config.hpp"

namespace muster {

/// Size limits. A call refuses anything larger with error_code::too_large, before any work.
inline constexpr int max_side = 1 << 30;                          ///< An image's width or height.
inline constexpr int max_batch = 1 << 24;                         ///< Frames in one call.
inline constexpr int max_bins = 1 << 28;                          ///< Bins in one histogram.
inline constexpr std::int64_t max_items = std::int64_t{1} << 38;  ///< Items in one view, over all frames.

/// The longest side of an image whose keypoints are found, on which their float coordinates are exact.
inline constexpr int max_keypoint_side = 1 << 24;

/// Where a view's bytes live.
enum class memory_kind {
  host,     ///< Ordinary memory, for a cpu_context.
  device,   ///< GPU memory, for a cuda_context on that GPU.
  unified,  ///< Managed or mapped pinned memory, for either context.
};

/// The size of an image, or of a batch of equally sized frames.
struct extent {
  int width = 0;
  int height = 0;
  int batch = 1;

  friend bool operator==(const extent&, const extent&) = default;
};

/// A pixel's position: x to the right, y down.
struct alignas(8) point {
  std::int32_t x;
  std::int32_t y;

  friend bool operator==(const point&, const point&) = default;
};

/// An interest point. Pixel centres are at whole numbers, and a higher score is stronger.
struct keypoint {
  float x;
  float y;
  float score;

  friend bool operator==(const keypoint&, const keypoint&) = default;
};

/// A pixel of interleaved channels, such as pixel<std::uint8_t, 3> for RGB.
template <class Sample, int Channels>
struct pixel {
  Sample channel[Channels];

  MUSTER_HOST_DEVICE Sample& operator[](int index) { return channel[index]; }
  MUSTER_HOST_DEVICE const Sample& operator[](int index) const { return channel[index]; }

  friend bool operator==(const pixel&, const pixel&) = default;
};

}  // namespace muster
