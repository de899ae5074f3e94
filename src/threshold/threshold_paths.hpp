#pragma once

#include "core/pixel_map.hpp"
#include "select/select_paths.hpp"

namespace muster::detail {

// One checked threshold, of an image that isn't empty.
struct threshold_job {
  mapped_regions regions;
  key_test test;
};

void threshold_on_cpu(const call& call, const threshold_job& job);
void threshold_on_gpu(const call& call, const threshold_job& job);

}  // namespace muster::detail
