#pragma once

#include "core/keypoint_key.hpp"
#include "keep_strongest/keypoint_geometry.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// One checked call, with its scratch.
struct strongest_job {
  list_view<const keypoint> input;
  list_view<keypoint> strongest;
  ranking<keypoint_key> order;
  keypoint_geometry geometry;
};

void keep_strongest_on_gpu(const call& call, const strongest_job& job);

}  // namespace muster::detail
