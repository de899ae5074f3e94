#include "muster/corners.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "corners/choice.hpp"
#include "muster/fast.hpp"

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

// How much a choice can involve, whatever the pixels are.
struct choice_bounds {
  double distance;
  float least_square;
  std::int64_t inner_pixels;
  std::int64_t depth;
  ranking_request request;
};

choice_bounds bounds_of(extent size, double min_distance, std::int64_t count, std::int64_t output_capacity) {
  const double distance = std::min<double>(min_distance, size.width + size.height);
  const auto least_square = static_cast<float>(std::ceil(distance * distance));
  const bool spaced = least_square > 1;
  const std::int64_t inner_pixels = std::int64_t{size.width - 2} * (size.height - 2);
  std::int64_t depth = std::min({count, output_capacity, inner_pixels});
  if (spaced) {
    // A square of this side holds one corner at most, and a corner drops only those in the square round it.
    const auto cell = std::max(static_cast<std::int64_t>(distance / 1.5), std::int64_t{1});
    const auto round = 2 * static_cast<std::int64_t>(std::ceil(distance)) - 1;
    count = std::min(count,
                     divide_up<std::int64_t>(size.width, cell) * divide_up<std::int64_t>(size.height, cell));
    depth = count <= inner_pixels / (round * round) ? count * round * round : inner_pixels;
  }
  // With this much room to spare, a photograph's candidates seldom need a cut.
  constexpr std::int64_t pixels_per_spare_key = 32;
  constexpr std::int64_t fewest_spare_keys = 4096;
  const std::int64_t spare = std::max({depth / 2, inner_pixels / pixels_per_spare_key, fewest_spare_keys});
  return {distance,
          least_square,
          inner_pixels,
          depth,
          {std::min(depth + spare, inner_pixels), output_capacity, size.batch, count, spaced}};
}

struct choice_scratch {
  corner_choice choice;
  image_view<float> response;
  std::int64_t bytes_to_zero;  // from the keys' states on
};

choice_scratch plan_choice(const call& call, scratch_plan& plan, extent size, const choice_bounds& bounds) {
  const int batch = size.batch;
  const ranking_request& request = bounds.request;
  const memory_kind memory = call.backend().memory();
  const bool may_overflow = request.key_capacity < bounds.inner_pixels;
  corner_search search{};
  search.size = size;
  search.depth = bounds.depth;
  search.packing.x_bits = std::bit_width(size.width - 1U);
  search.packing.position_bits = search.packing.x_bits + std::bit_width(size.height - 1U);

  auto* states = plan.take<list_state>(batch);
  search.totals = may_overflow ? plan.take<list_state>(batch) : states;
  search.strongest = plan.take<std::int32_t>(batch);
  search.cuts = may_overflow && call.on_gpu() ? plan.take<cut_counters>(batch) : nullptr;
  const std::int64_t bytes_to_zero = plan.bytes();

  constexpr int row_multiple = 4;
  const int pitch = divide_up(size.width, row_multiple) * row_multiple;
  const image_view<float> response{
      plan.take<float>(std::int64_t{pitch} * size.height * batch), memory, {pitch, size.height, batch}};
  search.response = response;
  search.keys = {plan.take<corner_key>(request.key_capacity * batch), states, memory, request.key_capacity,
                 batch};
  ranking<corner_key> order = plan_ranking<corner_key>(call, plan, request);
  order.uncut = search.totals;
  const corner_distance rule{search.packing, bounds.least_square};
  return {{search, order, plan_buckets(plan, request, rule, bounds.distance)}, response, bytes_to_zero};
}

template <class Pixel>
void find(context& context, image_view<const Pixel> image, list_view<keypoint> corners,
          const find_corners_options& options) {
  call call{context, "find_corners"};
  const region pixels = region_of(image);
  call.check_image("image", pixels);
  if (std::max(image.width(), image.height()) > max_keypoint_side ||
      pixels.frame_items() > max_corner_pixels) {
    call.fail(error_code::too_large,
              message("image is ", image.width(), " x ", image.height(), "; a side is at most ",
                      max_keypoint_side, ", and a frame ", max_corner_pixels, " pixels"));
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
