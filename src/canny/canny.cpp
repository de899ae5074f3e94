#include "muster/canny.hpp"

#include <algorithm>
#include <limits>

#include "canny/canny_paths.hpp"
#include "core/backend.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"

namespace muster {
namespace {

detail::edge_rule checked_rule(const detail::call& call, const canny_options& options, int largest_pixel) {
  detail::check_edge_options(call, options);
  const auto whole = [&](double threshold) {
    const double longest = 6.0 * largest_pixel;
    const double length = std::min(threshold, longest);
    return static_cast<std::int64_t>(options.norm == gradient_norm::l2 ? length * length : length);
  };
  const auto [low, high] = std::minmax(options.low, options.high);
  return {whole(low), whole(high), options.norm};
}

template <class Pixel>
void find_edges(context& context, image_view<const Pixel> image, image_view<std::uint8_t> edges,
                const canny_options& options) {
  detail::call call{context, "canny"};
  const detail::region input = detail::region_of(image);
  call.check_image("image", input);
  if (input.frame_items() > max_canny_pixels) {
    call.fail(error_code::too_large, detail::message("image is ", image.width(), " x ", image.height(),
                                                     "; a frame has at most ", max_canny_pixels, " pixels"));
  }
  call.check_output_image("edges", detail::region_of(edges), image.extent());
  const mask_view mask = call.check_mask(options.mask, input, true);
  call.check_apart("edges", detail::region_of(edges), "image", input);
  call.check_apart("edges", detail::region_of(edges), "options.mask", detail::region_of(mask));
  const detail::canny_job<Pixel> job{
      image, checked_rule(call, options, std::numeric_limits<Pixel>::max()), {edges, mask}};

  if (input.empty()) return;
  if (!call.on_gpu()) {
    canny_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    canny_on_gpu(call, job);
  }
}

}  // namespace

void canny(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> edges,
           const canny_options& options) {
  find_edges(context, image, edges, options);
}

void canny(context& context, image_view<const std::uint16_t> image, image_view<std::uint8_t> edges,
           const canny_options& options) {
  find_edges(context, image, edges, options);
}

}  // namespace muster
