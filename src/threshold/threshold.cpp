#include "muster/threshold.hpp"

#include "core/backend.hpp"
#include "threshold/threshold_paths.hpp"

namespace muster {

void threshold(context& context, const any_view& image, image_view<std::uint8_t> output,
               const value_test& test, const threshold_options& options) {
  const detail::call call{context, "threshold"};
  call.check_samples("image", image, 1);
  if (!image.is_image()) call.fail(error_code::invalid_argument, "image is an array, which has no rows");
  const detail::region written = detail::region_of(output);
  const mask_view mask = check_pixel_map(call, image.region(), written, options.mask);
  const detail::key_test keys = checked_test(call, test, image.type(), output.batch(), {written});

  if (written.empty()) return;
  const detail::threshold_job job{detail::mapped_regions::of(image.region(), written, mask), keys};
  if (!call.on_gpu()) {
    threshold_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    threshold_on_gpu(call, job);
  }
}

}  // namespace muster
