#pragma once

#include <optional>

#include "muster/any_view.hpp"
#include "muster/fast.hpp"
#include "muster/list.hpp"

namespace muster {

inline constexpr int max_peak_radius = 128;

/// What becomes of a pixel that has an equal in its window, and nothing higher.
enum class peak_ties {
  first,  ///< It is a peak unless an equal comes before it in raster order. A flat top gives its first pixel.
  all,    ///< It is a peak, as when an image is compared with its max-pooling or dilation.
  none,   ///< It is not a peak.
};

struct local_maxima_options {
  /// The window reaches this far in x and in y, from 1 to max_peak_radius. It is cut off at the border.
  int radius = 1;

  /// A peak is strictly above this. The comparison is exact, whatever the samples' type.
  std::optional<double> threshold = {};

  peak_ties ties = peak_ties::first;

  /// Applies after suppression: a pixel outside the mask still suppresses its neighbours.
  mask_view mask = {};
};

/// The pixels of a one-channel image that are the highest in the square window round them, in raster order.
/// Samples are compared in their own type, and a peak's score is its sample, rounded to float. NaN is never a
/// peak and suppresses nothing, and −0 equals +0. A side is at most max_keypoint_side.
void local_maxima(context& context, const any_view& scores, list_view<keypoint> peaks,
                  const local_maxima_options& options = {});

}  // namespace muster
