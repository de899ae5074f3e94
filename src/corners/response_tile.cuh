#pragma once

// The response with any window and aperture: a block takes a tile through shared memory.

#include <cstdint>

#include "core/sobel.hpp"
#include "corners/response.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int response_tile_width = warp_size;
inline constexpr int response_tile_height = 16;
inline constexpr int response_tile_threads = 256;

template <int Aperture, class Pixel>
__device__ gradient wide_sobel_at(const image_view<const Pixel>& image, int x, int y, int frame) {
  constexpr int radius = Aperture / 2;
  int columns[Aperture];
#pragma unroll
  for (int tap = 0; tap < Aperture; ++tap) columns[tap] = mirrored(x + tap - radius, image.width());
  gradient total{};
#pragma unroll
  for (int offset = -radius; offset <= radius; ++offset) {
    const Pixel* row = image.row(mirrored(y + offset, image.height()), frame);
    int level = 0;
    int change = 0;
#pragma unroll
    for (int tap = 0; tap < Aperture; ++tap) {
      const int value = __ldg(row + columns[tap]);
      level += smoothing_weight(Aperture, tap - radius) * value;
      change += change_weight(Aperture, tap - radius) * value;
    }
    total.x += smoothing_weight(Aperture, offset) * change;
    total.y += change_weight(Aperture, offset) * level;
  }
  return total;
}

// The tile and its windows' reach: first its gradients, and then its sums down the columns.
class response_tile {
 public:
  __host__ __device__ static int bytes_for(int window) {
    return (response_tile_width + window - 1) *
           (response_tile_height * sizeof(sums) + (response_tile_height + window - 1) * sizeof(gradient));
  }

  __device__ response_tile(std::int64_t* memory, int window)
      : window_(window),
        columns_(response_tile_width + window - 1),
        column_sums_(reinterpret_cast<sums*>(memory)),
        gradients_(reinterpret_cast<gradient*>(column_sums_ + columns_ * response_tile_height)) {}

  template <class Pixel>
  __device__ void find_gradients(const response_job<Pixel>& job, point corner, int frame) const {
    const image_view<const Pixel>& image = job.image;
    for (int index = threadIdx.x; index < columns_ * (response_tile_height + window_ - 1);
         index += response_tile_threads) {
      const int x = mirrored(corner.x - job.reach_back() + index % columns_, image.width());
      const int y = mirrored(corner.y - job.reach_back() + index / columns_, image.height());
      if (job.aperture == 3) {
        gradients_[index] = wide_sobel_at<3>(image, x, y, frame);
      } else if (job.aperture == 5) {
        gradients_[index] = wide_sobel_at<5>(image, x, y, frame);
      } else {
        gradients_[index] = wide_sobel_at<max_aperture>(image, x, y, frame);
      }
    }
  }

  __device__ void sum_columns() const {
    for (int index = threadIdx.x; index < columns_ * response_tile_height; index += response_tile_threads) {
      sums total{};
      for (int tap = 0; tap < window_; ++tap) {
        const gradient next = gradients_[index + tap * columns_];
        total.add_gradient(next.x, next.y);
      }
      column_sums_[index] = total;
    }
  }

  // Returns the thread's highest strength.
  template <class Pixel>
  [[nodiscard]] __device__ std::int32_t score(const response_job<Pixel>& job, point corner, int frame) const {
    std::int32_t strongest = 0;
    const int x = corner.x + lane_index();
    const int rows =
        x < job.response.width() ? smaller(job.image.height() - corner.y, response_tile_height) : 0;
    for (int row = warp_index(); row < rows; row += response_tile_threads / warp_size) {
      sums total{};
      for (int tap = 0; tap < window_; ++tap)
        total = total + column_sums_[row * columns_ + lane_index() + tap];
      const float result = job.scorer.measure == corner_measure::harris
                               ? job.scorer.template score<corner_measure::harris>(total)
                               : job.scorer.template score<corner_measure::shi_tomasi>(total);
      job.response(x, corner.y + row, frame) = result;
      if (x < job.image.width() && (job.mask.data() == nullptr || job.mask(x, corner.y + row, frame) != 0))
        strongest = larger(strongest, strength_of(result));
    }
    return strongest;
  }

 private:
  using sums = tensor<std::int64_t>;

  int window_;
  int columns_;
  sums* column_sums_;
  gradient* gradients_;
};

}  // namespace muster::detail
