#pragma once

#include <cstdint>

#include "muster/detail/call.hpp"
#include "muster/fast.hpp"

namespace muster::detail {

// One checked FAST, on frames large enough to have a corner.
template <class Pixel>
struct fast_job {
  image_view<const Pixel> image;
  list_view<keypoint> corners;
  fast_options options;  // the mask has null data if there is none
};

void fast_on_cpu(call& call, const fast_job<std::uint8_t>& job);
void fast_on_cpu(call& call, const fast_job<std::uint16_t>& job);
void fast_on_gpu(call& call, const fast_job<std::uint8_t>& job);
void fast_on_gpu(call& call, const fast_job<std::uint16_t>& job);

}  // namespace muster::detail
