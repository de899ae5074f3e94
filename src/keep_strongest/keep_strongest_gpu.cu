#include "core/ranking.cuh"
#include "keep_strongest/keep_strongest_paths.hpp"

namespace muster::detail {

void keep_strongest_on_gpu(const call& call, const ranking<keypoint_key>& order,
                           list_view<const keypoint> input, list_view<keypoint> strongest) {
  rank_on_gpu(call, order, input, keypoint_maker{}, strongest);
}

}  // namespace muster::detail
