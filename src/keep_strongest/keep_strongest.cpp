#include "muster/keep_strongest.hpp"

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "keep_strongest/keep_strongest_paths.hpp"

namespace muster {

void keep_strongest(context& context, list_view<const keypoint> input, list_view<keypoint> strongest,
                    const keep_strongest_options& options) {
  detail::call call{context, "keep_strongest"};
  call.check("input", input.raw(), input.batch());
  call.check("strongest", strongest.raw(), input.batch());
  call.check_apart("strongest", strongest.raw(), "input", input.raw().items);
  call.check_apart("strongest", strongest.raw(), "input", input.raw().state_region());
  detail::check_not_negative(call, "options.min_distance", options.min_distance);
  const detail::ranking_request request{.key_capacity = input.capacity(),
                                        .output_capacity = strongest.capacity(),
                                        .batch = input.batch(),
                                        .count = detail::checked_count(call, options.count),
                                        .spaced = options.min_distance > 0};

  if (input.batch() == 0) return;
  const auto job = detail::plan_scratch(call, [&](detail::scratch_plan& plan) {
    return detail::strongest_job{input, strongest,
                                 detail::plan_ranking<detail::keypoint_key>(call, plan, request),
                                 detail::keypoint_geometry::plan(plan, request, options.min_distance)};
  });
  if (!call.on_gpu()) {
    rank_and_space_on_cpu(call, job.order, input, job.geometry, detail::keypoint_maker{}, strongest);
  } else if constexpr (detail::has_cuda) {
    keep_strongest_on_gpu(call, job);
  }
}

}  // namespace muster
