#pragma once

// A thread for each pixel of a batch, in raster order, so that thin and tiny frames leave no thread idle.

#include <cstdint>

#include "muster/detail/divider.hpp"
#include "muster/detail/launch.cuh"

namespace muster::detail {

class pixel_grid {
 public:
  explicit pixel_grid(extent size)
      : pixels_(std::int64_t{size.width} * size.height * size.batch),
        rows_(size.width),
        frames_(size.height) {}

  [[nodiscard]] launch_shape shape() const { return {divide_up(pixels_, threads), threads}; }

  // Calls visit(x, y, frame), if the thread has a pixel.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    const std::int64_t pixel = std::int64_t{blockIdx.x} * threads + threadIdx.x;
    if (pixel >= pixels_) return;
    const auto [row, x] = rows_.divide(pixel);
    const auto [frame, y] = frames_.divide(row);
    visit(static_cast<int>(x), static_cast<int>(y), static_cast<int>(frame));
  }

 private:
  static constexpr int threads = 256;

  std::int64_t pixels_;
  divider rows_;
  divider frames_;
};

}  // namespace muster::detail
