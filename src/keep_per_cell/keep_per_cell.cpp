#include "muster/keep_per_cell.hpp"

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "keep_per_cell/keep_per_cell_paths.hpp"

namespace muster {

void keep_per_cell(context& context, list_view<const keypoint> input, list_view<keypoint> kept,
                   const keep_per_cell_options& options) {
  detail::call call{context, "keep_per_cell"};
  call.check("input", input.raw(), input.batch());
  call.check("kept", kept.raw(), input.batch());
  call.check_apart("kept", kept.raw(), "input", input.raw().items);
  call.check_apart("kept", kept.raw(), "input", input.raw().state_region());
  detail::check_between(call, "options.cell_size", options.cell_size, 1, max_side);
  detail::check_not_negative(call, "options.count", options.count);
  if (input.capacity() > detail::most_ranked_keys) {
    call.fail(error_code::too_large, detail::message("input has a capacity of ", input.capacity(),
                                                     "; the most is ", detail::most_ranked_keys));
  }

  if (input.batch() == 0) return;
  const detail::cell_job job{input, kept, detail::cell_grid{options.cell_size}, options.count};
  if (!call.on_gpu()) {
    keep_per_cell_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    keep_per_cell_on_gpu(call, job);
  }
}

}  // namespace muster
