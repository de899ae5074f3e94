#include <algorithm>

#include "keep_strongest/keep_strongest_paths.hpp"

namespace muster::detail {

void keep_strongest_on_cpu(call& call, const strongest_job& job) {
  call.parallel_for(job.input.batch(), [&](std::int64_t index) {
    const auto frame = static_cast<int>(index);
    const list_view<const keypoint> input = job.input.frame(frame);
    keypoint* output = job.output.frame(frame).data();
    // A heap in the output needs no scratch, and rejects most items with one comparison.
    std::partial_sort_copy(input.data(), input.data() + input.stored(), output, output + job.room(),
                           [](const keypoint& a, const keypoint& b) {
                             return keypoint_key::of(a).precedes(keypoint_key::of(b));
                           });
    job.output.states()[frame] = job.state_of(frame);
  });
}

}  // namespace muster::detail
