#include "muster/corners.hpp"

#include <cmath>
#include <limits>

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "corners/choice_plan.hpp"

namespace muster {
namespace detail {
namespace {

template <class Pixel, class Options>
response_job<Pixel> checked_response(const call& call, image_view<const Pixel> image,
                                     const Options& options) {
  const bool is_harris = options.measure == corner_measure::harris;
  if (!is_harris && options.measure != corner_measure::shi_tomasi) {
    call.fail(error_code::invalid_argument, message("options.measure is ", static_cast<int>(options.measure),
                                                    "; it must be shi_tomasi or harris"));
  }
  check_between(call, "options.harris_k", options.harris_k, 0, 0.25);
  check_between(call, "options.window", options.window, 2, max_corner_window);
  if (options.aperture != 3 && options.aperture != 5 && options.aperture != max_aperture) {
    call.fail(error_code::invalid_argument,
              message("options.aperture is ", options.aperture, "; it must be 3, 5 or 7"));
  }
  const double unit = (options.window * std::numeric_limits<Pixel>::max()) << (options.aperture - 1);
  const double scale = 1 / (unit * unit);
  return {.image = image,
          .response = {},
          .window = options.window,
          .aperture = options.aperture,
          .scorer = {options.measure, static_cast<float>(options.harris_k),
                     static_cast<float>(is_harris ? scale * scale : scale / 2)}};
}

template <class Pixel>
void respond(call& call, const response_job<Pixel>& job) {
  if (!call.on_gpu()) {
    respond_on_cpu(call, job);
  } else if constexpr (has_cuda) {
    respond_on_gpu(call, job);
  }
}

template <class Pixel>
void find_response(context& context, image_view<const Pixel> image, image_view<float> response,
                   const corner_response_options& options) {
  call call{context, "corner_response"};
  call.check_image("image", region_of(image));
  call.check_output_image("response", region_of(response), image.extent());
  call.check_apart("response", region_of(response), "image", region_of(image));
  response_job<Pixel> job = checked_response(call, image, options);
  job.response = response;
  if (!region_of(image).empty()) respond(call, job);
}

template <class Pixel>
void find(context& context, image_view<const Pixel> image, list_view<keypoint> corners,
          const find_corners_options& options) {
  call call{context, "find_corners"};
  const region pixels = region_of(image);
  check_image_within(call, "image", pixels, max_keypoint_side);
  if (pixels.frame_items() > max_corner_pixels) {
    call.fail(error_code::too_large, message("image is ", image.width(), " x ", image.height(),
                                             "; a frame has at most ", max_corner_pixels, " pixels"));
  }
  call.check("corners", corners.raw(), image.batch());
  const mask_view mask = call.check_mask(options.mask, pixels, true);
  call.check_apart("corners", corners.raw(), "image", pixels);
  call.check_apart("corners", corners.raw(), "options.mask", region_of(mask));
  response_job<Pixel> job = checked_response(call, image, options);
  check_between(call, "options.quality", options.quality, 0, 1);
  check_not_negative(call, "options.min_distance", options.min_distance);
  const std::int64_t count = checked_count(call, options.count);

  if (image.width() < 3 || image.height() < 3 || image.batch() == 0) {
    clear(context, corners);
    return;
  }
  const choice_bounds bounds = bounds_of(image.extent(), options.min_distance, count, corners.capacity());
  choice_scratch scratch =
      plan_scratch(call, [&](scratch_plan& plan) { return plan_choice(call, plan, image.extent(), bounds); });
  corner_search& search = scratch.choice.search;
  job.mask = search.mask = mask;
  job.response = scratch.response;
  job.strongest = search.strongest;
  search.quality = std::abs(options.quality);  // −0 would make a threshold whose bits are out of order

  call.zero(search.keys.states(), scratch.bytes_to_zero);
  respond(call, job);
  if (!call.on_gpu()) {
    choose_on_cpu(call, scratch.choice, corners);
  } else if constexpr (has_cuda) {
    choose_on_gpu(call, scratch.choice, corners);
  }
}

}  // namespace
}  // namespace detail

void corner_response(context& context, image_view<const std::uint8_t> image, image_view<float> response,
                     const corner_response_options& options) {
  detail::find_response(context, image, response, options);
}

void corner_response(context& context, image_view<const std::uint16_t> image, image_view<float> response,
                     const corner_response_options& options) {
  detail::find_response(context, image, response, options);
}

void find_corners(context& context, image_view<const std::uint8_t> image, list_view<keypoint> corners,
                  const find_corners_options& options) {
  detail::find(context, image, corners, options);
}

void find_corners(context& context, image_view<const std::uint16_t> image, list_view<keypoint> corners,
                  const find_corners_options& options) {
  detail::find(context, image, corners, options);
}

}  // namespace muster
