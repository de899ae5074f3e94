#pragma once

// What the GPU sections share: a stream, the two clocks, and large inputs made on the device.

#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "muster/muster.cuh"
#include "report.hpp"
#include "timing.hpp"

namespace muster::bench {

void check(cudaError_t status);

// The median wall time of a warm call and a stream sync.
double call_time(cuda_context& gpu, const work_function& work);

// The median time between two events, with the work enqueued while the GPU is busy.
double kernel_time(cuda_context& gpu, const work_function& work);

// An odd-sized view at an odd offset in an image with an odd pitch: `source` less its last row and column.
template <class T>
class unaligned_crop {
 public:
  unaligned_crop(cuda_context& gpu, image_view<const T> source)
      : parent_(gpu, {source.width() + 7, source.height() + 1}),
        view_(parent_.crop(3, 2, source.width() - 1, source.height() - 1)) {
    check(cudaMemcpy2DAsync(view_.data(), view_.row_stride(), source.data(), source.row_stride(),
                            view_.width() * sizeof(T), view_.height(), cudaMemcpyDefault, gpu.stream()));
  }

  [[nodiscard]] image_view<const T> view() const { return view_; }

  // The same pixels with no gaps, for peers that take only arrays.
  [[nodiscard]] image<T> packed(cuda_context& gpu) const {
    image<T> copy{gpu, view_.extent()};
    check(cudaMemcpy2DAsync(copy.data(), copy.row_stride(), view_.data(), view_.row_stride(),
                            copy.row_stride(), view_.height(), cudaMemcpyDefault, gpu.stream()));
    return copy;
  }

 private:
  image<T> parent_;
  image_view<T> view_;
};

template <class T>
array_view<const T> as_array(const image<T>& packed) {
  return {packed.data(), packed.memory(), std::int64_t{packed.width()} * packed.height()};
}

// 2³⁰ bytes, and 2²⁸ wider values.
inline constexpr extent large_bytes{1 << 15, 1 << 15};
inline constexpr extent large_values{1 << 14, 1 << 14};

void fill_with_noise(cuda_context& gpu, void* data, std::int64_t bytes);

template <class T>
image<T> noise_image(cuda_context& gpu, extent size) {
  image<T> result{gpu, size};
  fill_with_noise(gpu, result.data(), result.frame_stride());
  return result;
}

bool same_bytes_sync(cuda_context& gpu, const void* first, const void* second, std::int64_t bytes);

// Runs a CUB algorithm, given as a function of its scratch and the scratch's size, with the scratch kept.
class cub_call {
 public:
  using algorithm = std::function<cudaError_t(void*, std::size_t&)>;

  cub_call(cuda_context& gpu, algorithm run) : run_(std::move(run)) {
    check(run_(nullptr, bytes_));
    scratch_ = array<std::byte>{gpu, static_cast<std::int64_t>(bytes_) + 1};
  }

  void operator()() { check(run_(scratch_.data(), bytes_)); }

 private:
  algorithm run_;
  std::size_t bytes_ = 0;
  array<std::byte> scratch_;
};

void bench_histograms(report& results, cuda_context& gpu);
void bench_select(report& results, cuda_context& gpu);
void bench_append(report& results, cuda_context& gpu);
void bench_rows(report& results, cuda_context& gpu);
void bench_lines(report& results, cuda_context& gpu);
void bench_segments(report& results, cuda_context& gpu);
void bench_fast(report& results, cuda_context& gpu);
void bench_corners(report& results, cuda_context& gpu);
void bench_keypoint_lists(report& results, cuda_context& gpu);
void bench_contrast(report& results, cuda_context& gpu);
void bench_edges(report& results, cuda_context& gpu);
void bench_circles(report& results, cuda_context& gpu);
void bench_shadows(report& results, cuda_context& gpu);
void bench_pipelines(report& results, cuda_context& gpu);

}  // namespace muster::bench
