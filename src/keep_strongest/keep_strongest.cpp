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
  const detail::ranking_request request{.key_capacity = input.capacity(),
                                        .output_capacity = strongest.capacity(),
                                        .batch = input.batch(),
                                        .count = detail::checked_count(call, options.count)};

  if (input.batch() == 0) return;
  const auto order = detail::plan_scratch(call, [&](detail::scratch_plan& plan) {
    return detail::plan_ranking<detail::keypoint_key>(call, plan, request);
  });
  if (!call.on_gpu()) {
    rank_on_cpu(call, order, input, detail::keypoint_maker{}, strongest);
  } else if constexpr (detail::has_cuda) {
    keep_strongest_on_gpu(call, order, input, strongest);
  }
}

}  // namespace muster
