#include "muster/keep_strongest.hpp"

#include "core/backend.hpp"
#include "core/message.hpp"
#include "keep_strongest/keep_strongest_paths.hpp"

namespace muster {

void keep_strongest(context& context, list_view<const keypoint> input, list_view<keypoint> strongest,
                    const keep_strongest_options& options) {
  detail::call call{context, "keep_strongest"};
  call.check("input", input.raw(), input.batch());
  call.check("strongest", strongest.raw(), input.batch());
  call.check_apart("strongest", strongest.raw(), "input", input.raw().items);
  call.check_apart("strongest", strongest.raw(), "input", input.raw().state_region());
  const detail::strongest_job job{input, strongest, options.count.value_or(input.capacity())};
  if (job.count < 0) {
    call.fail(error_code::invalid_argument,
              detail::message("options.count is ", job.count, "; it can't be negative"));
  }

  if (input.batch() == 0) return;
  if (!call.on_gpu()) {
    keep_strongest_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    keep_strongest_on_gpu(call, job);
  }
}

}  // namespace muster
