#pragma once

#include <cstdint>

#include "core/score_image.hpp"
#include "muster/refine.hpp"

namespace muster::detail {

// A checked input and output, which are apart or else the same list.
struct refined_lists {
  list_view<const keypoint> input;
  list_view<keypoint> output;

  // How many of a frame's keypoints can have a place in the output, and how many do.
  [[nodiscard]] std::int64_t most() const { return smaller(input.capacity(), output.capacity()); }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t count(int frame) const {
    return smaller(input.frame(frame).stored(), output.capacity());
  }

  MUSTER_HOST_DEVICE void write_state(int frame) const {
    if (output.states() == input.states()) return;
    const list_view<const keypoint> items = input.frame(frame);
    output.states()[frame] = {static_cast<std::uint64_t>(items.stored()), items.whole() ? 0U : 1U};
  }
};

// Whether a position's nearest pixel is in the image. NaN's isn't.
MUSTER_HOST_DEVICE inline bool is_in_image(double x, double y, const region& image) {
  return x >= -0.5 && x < static_cast<double>(image.width) - 0.5 && y >= -0.5 && y < image.height - 0.5;
}

struct corner_refinement {
  region image;  // of 8 or 16 bits
  refined_lists lists;
  refine_corners_options options;
  float weights[2 * max_refine_radius + 1];  // of the window's rows, and of its columns
};

struct peak_refinement {
  score_image scores;
  refined_lists lists;
};

void refine_corners_on_cpu(call& call, const corner_refinement& job);
void refine_corners_on_gpu(const call& call, const corner_refinement& job);
void refine_peaks_on_gpu(const call& call, const peak_refinement& job);

}  // namespace muster::detail
