#pragma once

// Both back ends compare keys, as in sample_keys.hpp, except that −0 has +0's and NaN has 0. Outside the
// image the key is 0 too. An integer type's lowest value ties with that, which matters only to a frame's
// first pixel: any other has a real pixel before it, which is at least as high.
//
// A pixel is a peak of its window if it is one of its own row there, and passes the same test against the
// maxima of the window's rows above and below. So the rows are searched first, and then the columns.

#include <cstdint>

#include "core/score_image.hpp"
#include "muster/local_maxima.hpp"

namespace muster::detail {

// One checked search, on frames that aren't empty.
struct peak_job {
  score_image scores;
  list_view<keypoint> peaks;
  mask_view mask;  // with null data if there is none
  int radius;
  std::uint32_t lowest_key;  // that a peak may have
  bool may_tie_before;       // with a pixel earlier in raster order
  bool may_tie_after;

  [[nodiscard]] MUSTER_HOST_DEVICE keypoint peak_at(int x, int y, int frame) const {
    return {static_cast<float>(x), static_cast<float>(y), scores.value<float>(x, y, frame)};
  }
};

void local_maxima_on_cpu(call& call, const peak_job& job);
void local_maxima_on_gpu(call& call, const peak_job& job);

}  // namespace muster::detail
