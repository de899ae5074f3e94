#include "core/spacing.cuh"
#include "keep_strongest/keep_strongest_paths.hpp"

namespace muster::detail {

void keep_strongest_on_gpu(const call& call, const strongest_job& job) {
  rank_and_space_on_gpu(call, job.order, job.input, job.geometry, keypoint_maker{}, job.strongest);
}

}  // namespace muster::detail
