#pragma once

// From pixels to a corner score, for both back ends.

#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "core/mirror.hpp"
#include "core/sample_keys.hpp"
#include "muster/corners.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

inline constexpr int max_aperture = 7;

// Sobel's filter across the direction of the gradient, `offset` from its centre: binomial coefficients.
MUSTER_HOST_DEVICE constexpr int smoothing_weight(int aperture, int offset) {
  const int steps_from_end = aperture / 2 - larger(offset, -offset);
  int weight = steps_from_end < 0 ? 0 : 1;
  for (int step = 1; step <= steps_from_end; ++step) weight = weight * (aperture - step) / step;
  return weight;
}

// And along it: a shorter smoothing, convolved with −1 0 1.
MUSTER_HOST_DEVICE constexpr int change_weight(int aperture, int offset) {
  return smoothing_weight(aperture - 2, offset - 1) - smoothing_weight(aperture - 2, offset + 1);
}

// Sums of the gradients' products. At 16 bits, with the widest aperture and window, they stay under 2⁶¹.
template <class Sum>
struct tensor {
  Sum xx;
  Sum xy;
  Sum yy;

  template <class Value>
  MUSTER_HOST_DEVICE void add_gradient(Value x, Value y) {
    xx += static_cast<Sum>(x) * x;
    xy += static_cast<Sum>(x) * y;
    yy += static_cast<Sum>(y) * y;
  }

  MUSTER_HOST_DEVICE friend tensor operator+(const tensor& a, const tensor& b) {
    return {a.xx + b.xx, a.xy + b.xy, a.yy + b.yy};
  }
};

// Correctly rounded. On a GPU this is the usual sequence without its branch to a slow path for 0, the one
// value outside its range that can come here.
MUSTER_HOST_DEVICE MUSTER_ALWAYS_INLINE float root_of_whole_number(float square) {
#ifdef __CUDA_ARCH__
  float inverse = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(square, 1)));
  const float root = times(square, inverse);
  return fmaf(fmaf(-root, root, square), times(0.5F, inverse), root);
#else
  return std::sqrt(square);
#endif
}

struct corner_scorer {
  corner_measure measure;
  float harris_k;
  float scale;  // to OpenCV's units

  template <corner_measure Measure, class Sum>
  [[nodiscard]] MUSTER_HOST_DEVICE MUSTER_ALWAYS_INLINE float score(const tensor<Sum>& sums) const {
    const auto xx = static_cast<float>(sums.xx);
    const auto xy = static_cast<float>(sums.xy);
    const auto yy = static_cast<float>(sums.yy);
    const float trace = xx + yy;
    if constexpr (Measure == corner_measure::harris) {
      return times(times(xx, yy) - times(xy, xy) - times(times(harris_k, trace), trace), scale);
    } else {
      return times(trace - root_of_whole_number(times(xx - yy, xx - yy) + times(xy + xy, xy + xy)), scale);
    }
  }
};

// Positive floats are in the order of their bits, and the others come before them all.
MUSTER_HOST_DEVICE inline std::int32_t strength_of(float score) { return same_bits<std::int32_t>(score); }

// One checked response, of an image that isn't empty.
template <class Pixel>
struct response_job {
  image_view<const Pixel> image;
  image_view<float> response;  // a GPU also fills up to 3 columns past the image's, if there are any
  int window = 0;
  int aperture = 0;
  corner_scorer scorer = {};

  // If not null, each frame's is raised to the highest strength that the mask admits.
  std::int32_t* strongest = nullptr;
  mask_view mask = {};

  [[nodiscard]] MUSTER_HOST_DEVICE int reach_back() const { return window / 2; }
};

void respond_on_cpu(call& call, const response_job<std::uint8_t>& job);
void respond_on_cpu(call& call, const response_job<std::uint16_t>& job);
void respond_on_gpu(call& call, const response_job<std::uint8_t>& job);
void respond_on_gpu(call& call, const response_job<std::uint16_t>& job);

}  // namespace muster::detail
