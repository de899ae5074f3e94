#include "muster/local_maxima.hpp"

#include <cmath>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"
#include "local_maxima/local_maxima_paths.hpp"

namespace muster {

void local_maxima(context& context, const any_view& scores, list_view<keypoint> peaks,
                  const local_maxima_options& options) {
  detail::call call{context, "local_maxima"};
  const auto image = detail::score_image::checked(call, scores);
  call.check("peaks", peaks.raw(), image.samples.batch);
  const mask_view mask = call.check_mask(options.mask, image.samples, true);
  call.check_apart("peaks", peaks.raw(), "scores", image.samples);
  call.check_apart("peaks", peaks.raw(), "options.mask", detail::region_of(mask));
  detail::check_between(call, "options.radius", options.radius, 1, max_peak_radius);
  if (std::isnan(options.threshold.value_or(0)))
    call.fail(error_code::invalid_argument, "options.threshold is NaN");
  if (options.ties < peak_ties::first || options.ties > peak_ties::none) {
    call.fail(error_code::invalid_argument,
              detail::message("options.ties is ", static_cast<int>(options.ties),
                              "; it must be first, all or none"));
  }

  const std::int64_t lowest_key =
      options.threshold ? image.keys.first_above(*options.threshold) : image.keys.lowest;
  if (image.samples.empty() || lowest_key > image.keys.highest) {
    clear(context, peaks);
    return;
  }
  // A lone pixel could tie only with what is outside the image.
  const peak_ties ties = image.samples.frame_items() == 1 ? peak_ties::all : options.ties;
  const detail::peak_job job{.scores = image,
                             .peaks = peaks,
                             .mask = mask,
                             .radius = options.radius,
                             .lowest_key = static_cast<std::uint32_t>(lowest_key),
                             .may_tie_before = ties == peak_ties::all,
                             .may_tie_after = ties != peak_ties::none};
  if (!call.on_gpu()) {
    local_maxima_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    local_maxima_on_gpu(call, job);
  }
}

}  // namespace muster
