#pragma once

// Sub-pixel positions for any list of keypoints. The list has a frame for each of the image's. The output has
// the same keypoints in the same order, with their scores, and is marked incomplete if the input had lost
// items. A keypoint whose nearest pixel is outside the image, or that has a NaN coordinate, stays as it is.
//
// The output may be the input itself, whose count then stays as it is. Any other overlap is refused.
// A side of the image is at most max_keypoint_side.

#include <cstdint>

#include "muster/any_view.hpp"
#include "muster/fast.hpp"
#include "muster/list.hpp"

namespace muster {

inline constexpr int max_refine_radius = 31;
inline constexpr int max_refine_iterations = 100;

struct refine_corners_options {
  /// The window reaches this far in x and in y, from 1 to max_refine_radius. It should hold one corner.
  int radius = 5;

  /// The most steps that a keypoint takes, from 1 to max_refine_iterations.
  int iterations = 30;

  /// It stops after a step no longer than this, in pixels.
  double epsilon = 0.001;
};

/// Moves each keypoint to where the edges in its window meet. The method is that of OpenCV's cornerSubPix,
/// except that a gradient counts by its size and not its square, which places sharp edges better. The image's
/// border pixels are repeated. A keypoint stays where it was if a step takes it out of the image or more than
/// `radius` from its start in x or y, or if its window is flat or has gradients in one direction.
void refine_corners(context& context, image_view<const std::uint8_t> image, list_view<const keypoint> input,
                    list_view<keypoint> refined, const refine_corners_options& options = {});
void refine_corners(context& context, image_view<const std::uint16_t> image, list_view<const keypoint> input,
                    list_view<keypoint> refined, const refine_corners_options& options = {});

/// For the peaks of a one-channel image. In x, and then in y, moves each to the top of the parabola through
/// its nearest pixel and that pixel's two neighbours, which is at most half a pixel from it. A coordinate
/// stays as it is at the border, if a neighbour is higher, if all three are equal, or if one isn't finite.
void refine_peaks(context& context, const any_view& scores, list_view<const keypoint> input,
                  list_view<keypoint> refined);

}  // namespace muster
