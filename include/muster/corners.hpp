#pragma once

#include <cstdint>
#include <optional>

#include "muster/image.hpp"
#include "muster/list.hpp"

namespace muster {

inline constexpr int max_corner_window = 31;

/// The most pixels in a frame that find_corners takes.
inline constexpr std::int64_t max_corner_pixels = std::int64_t{1} << 31;

/// How a score is made from the structure tensor.
enum class corner_measure {
  shi_tomasi,  ///< Its smaller eigenvalue.
  harris,      ///< Its determinant, less `harris_k` times the square of its trace.
};

struct corner_response_options {
  corner_measure measure = corner_measure::shi_tomasi;

  /// From 0 to 0.25, past which no score is positive.
  double harris_k = 0.04;

  /// The side of the square over which gradients are summed, from 2 to max_corner_window. An even one reaches
  /// further up and to the left.
  int window = 3;

  /// The side of the Sobel filter: 3, 5 or 7.
  int aperture = 3;
};

struct find_corners_options {
  /// As in corner_response_options.
  corner_measure measure = corner_measure::shi_tomasi;
  double harris_k = 0.04;
  int window = 3;
  int aperture = 3;

  /// A corner scores above this share, from 0 to 1, of the highest score that the frame's mask admits.
  double quality = 0.01;

  /// Going from the strongest down, a corner is dropped if it is strictly closer than this to one that was
  /// kept. 0 keeps them all.
  double min_distance = 0;

  /// How many to keep in each frame, after spacing. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// Applies after suppression: a pixel outside the mask still suppresses its neighbours.
  mask_view mask = {};
};

/// Each pixel's score, in the units of OpenCV's cornerMinEigenVal and cornerHarris: gradients are divided by
/// 2^(aperture − 1) × window × the type's largest value. The tensor is summed exactly, in integers, and
/// rounded to float once. The image, and then the gradients' products, are mirrored at the border without
/// repeating it. `response` has the image's extent, and lies apart from it.
void corner_response(context& context, image_view<const std::uint8_t> image, image_view<float> response,
                     const corner_response_options& options = {});
void corner_response(context& context, image_view<const std::uint16_t> image, image_view<float> response,
                     const corner_response_options& options = {});

/// Corners by the rule of OpenCV's goodFeaturesToTrack, strongest first, with their scores. A corner is a
/// pixel off the border whose score is positive, passes `quality`, and is no lower than any of its 8
/// neighbours'. Of equal scores the later in raster order comes first. No cap applies before the spacing.
void find_corners(context& context, image_view<const std::uint8_t> image, list_view<keypoint> corners,
                  const find_corners_options& options = {});
void find_corners(context& context, image_view<const std::uint16_t> image, list_view<keypoint> corners,
                  const find_corners_options& options = {});

}  // namespace muster
