#pragma once

#include <cstdint>

#include "muster/canny.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

inline constexpr std::uint8_t edge_level = 255;

// Thresholds as whole magnitudes, which under L2 are squared lengths. Low is at most high, and neither is
// above the largest magnitude that the pixels can have.
struct edge_rule {
  std::int64_t low;
  std::int64_t high;
  gradient_norm norm;
};

// Where the result goes.
struct edge_output {
  image_view<std::uint8_t> edges;
  mask_view mask;  // has null data if there is none

  [[nodiscard]] MUSTER_HOST_DEVICE bool has_mask() const { return mask.data() != nullptr; }

  [[nodiscard]] MUSTER_HOST_DEVICE bool admits(int x, int y, int frame) const {
    return !has_mask() || mask(x, y, frame) != 0;
  }

  MUSTER_HOST_DEVICE void write(int x, int y, int frame, bool is_edge) const {
    edges(x, y, frame) = is_edge && admits(x, y, frame) ? edge_level : 0;
  }
};

// One checked Canny, on an image that isn't empty.
template <class Pixel>
struct canny_job {
  image_view<const Pixel> image;
  edge_rule rule;
  edge_output output;
};

void canny_on_cpu(call& call, const canny_job<std::uint8_t>& job);
void canny_on_cpu(call& call, const canny_job<std::uint16_t>& job);
void canny_on_gpu(call& call, const canny_job<std::uint8_t>& job);
void canny_on_gpu(call& call, const canny_job<std::uint16_t>& job);

}  // namespace muster::detail
