#pragma once

#include <cfloat>
#include <cmath>

#include "refine/refine_paths.hpp"

namespace muster::detail {

// One coordinate of a peak, where sample_at(step) is the sample that many pixels on from its nearest.
template <class SampleAt>
MUSTER_HOST_DEVICE float top_of_parabola(float coordinate, int pixel, int side, const SampleAt& sample_at) {
  if (pixel == 0 || pixel == side - 1) return coordinate;
  const double rise = sample_at(0) - sample_at(-1);
  const double fall = sample_at(0) - sample_at(1);
  const double bend = rise + fall;
  if (!(rise >= 0 && fall >= 0 && bend > 0 && bend <= DBL_MAX)) return coordinate;
  return static_cast<float>(pixel + (rise - fall) / (bend + bend));
}

MUSTER_HOST_DEVICE inline keypoint refined_peak(const score_image& scores, int frame, const keypoint& peak) {
  if (!is_in_image(peak.x, peak.y, scores.samples)) return peak;
  const auto x = static_cast<int>(floor(peak.x + 0.5));
  const auto y = static_cast<int>(floor(peak.y + 0.5));
  return {top_of_parabola(peak.x, x, scores.width(),
                          [&](int step) { return scores.value<double>(x + step, y, frame); }),
          top_of_parabola(peak.y, y, scores.height(),
                          [&](int step) { return scores.value<double>(x, y + step, frame); }),
          peak.score};
}

}  // namespace muster::detail
