#pragma once

// Views of OpenCV's matrices, with no copy. Only code that includes this header needs OpenCV.

#include <cstdint>
#include <opencv2/core/cuda.hpp>
#include <opencv2/core/mat.hpp>
#include <string>
#include <type_traits>

#include "muster/any_view.hpp"

namespace muster {

namespace detail {

inline sample_type sample_type_of_depth(int depth) {
  switch (depth) {
    case CV_8U:
      return sample_type::uint8;
    case CV_8S:
      return sample_type::int8;
    case CV_16U:
      return sample_type::uint16;
    case CV_16S:
      return sample_type::int16;
    case CV_32S:
      return sample_type::int32;
    case CV_32F:
      return sample_type::float32;
    default:
      throw error{error_code::invalid_argument,
                  "view_of: the matrix has depth " + std::to_string(depth) +
                      "; convert it to 8-, 16- or 32-bit integers or to CV_32F"};
  }
}

template <class Matrix>
concept opencv_matrix = std::is_base_of_v<cv::Mat, Matrix> || std::is_same_v<Matrix, cv::cuda::GpuMat>;

template <class Matrix>
constexpr memory_kind memory_of_matrix =
    std::is_base_of_v<cv::Mat, Matrix> ? memory_kind::host : memory_kind::device;

}  // namespace detail

/// A view of a two-dimensional cv::Mat or a cv::cuda::GpuMat, of whatever type it has.
template <detail::opencv_matrix Matrix>
any_view view_of(const Matrix& matrix) {
  if (matrix.rows < 0)
    throw error{error_code::invalid_argument, "view_of: the matrix has more than 2 dimensions"};
  return {matrix.data,       detail::memory_of_matrix<Matrix>, detail::sample_type_of_depth(matrix.depth()),
          matrix.channels(), extent{matrix.cols, matrix.rows}, static_cast<std::int64_t>(matrix.step)};
}

/// A typed view, as in view_of<const std::uint8_t>(gray) or view_of<pixel<float, 3>>(colour).
/// Throws error_code::invalid_argument if the matrix has another type.
template <detail::has_format T, detail::opencv_matrix Matrix>
image_view<T> view_of(const Matrix& matrix) {
  using format = detail::format_of<std::remove_const_t<T>>;
  const any_view any = view_of(matrix);
  if (!matrix.empty() && (any.type() != format::type || any.channels() != format::channels)) {
    throw error{error_code::invalid_argument,
                "view_of: the matrix has type " + std::to_string(matrix.type()) + ", which isn't the view's"};
  }
  return {reinterpret_cast<T*>(matrix.data),
          any.region().memory,
          {matrix.cols, matrix.rows},
          any.region().row_stride};
}

}  // namespace muster
