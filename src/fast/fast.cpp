#include "muster/fast.hpp"

#include <limits>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"
#include "fast/fast_paths.hpp"
#include "fast/ring.hpp"

namespace muster {
namespace {

template <class Pixel>
void find_corners(context& context, image_view<const Pixel> image, list_view<keypoint> corners,
                  fast_options options) {
  detail::call call{context, "fast"};
  check_image_within(call, "image", detail::region_of(image), max_keypoint_side);
  call.check("corners", corners.raw(), image.batch());
  options.mask = call.check_mask(options.mask, detail::region_of(image), true);
  call.check_apart("corners", corners.raw(), "image", detail::region_of(image));
  call.check_apart("corners", corners.raw(), "options.mask", detail::region_of(options.mask));
  detail::check_between(call, "options.threshold", options.threshold, 0, std::numeric_limits<Pixel>::max());

  const detail::fast_job<Pixel> job{image, corners, options};
  if (image.width() <= 2 * detail::ring_radius || image.height() <= 2 * detail::ring_radius ||
      image.batch() == 0) {
    clear(context, corners);
  } else if (!call.on_gpu()) {
    fast_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    fast_on_gpu(call, job);
  }
}

}  // namespace

void fast(context& context, image_view<const std::uint8_t> image, list_view<keypoint> corners,
          const fast_options& options) {
  find_corners(context, image, corners, options);
}

void fast(context& context, image_view<const std::uint16_t> image, list_view<keypoint> corners,
          const fast_options& options) {
  find_corners(context, image, corners, options);
}

}  // namespace muster
