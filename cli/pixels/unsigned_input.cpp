#include "pixels/unsigned_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "console.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

// Scaling gives this many widths of room on each side to the values that matter, and clips the rest, such as
// a mark for missing data. Pixels outside the mask matter a little, as their neighbours' surroundings.
constexpr double room_outside_mask = 1;

// With fewer steps than this for its typical values, an image has lost its features.
constexpr double fewest_typical_steps = 32;

}  // namespace

unsigned_image unsigned_input::prepare(const frame& input, int reach, integer_steps steps, far_values far) {
  const bool widens = steps == integer_steps::widened;
  const int depth = input.pixels.depth();
  if ((depth == CV_8U || depth == CV_8S) && !widens) {
    const value_scale shift{.origin = std::numeric_limits<std::int8_t>::min()};
    const cv::Mat bytes = depth == CV_8U ? input.pixels : rescale(input.pixels, shift, CV_8U);
    return {pixels_.upload(bytes), input.mask, 1, top_of_8_bits};
  }

  unsigned_image result{pixels_.upload(input.pixels), input.mask};
  ranks_.survey(result.pixels);
  const value_span all = ranks_.full_span();
  const std::uint64_t finite = ranks_.count();
  if (input.mask.data() != nullptr) ranks_.survey(result.pixels, input.mask);
  const value_span typical = ranks_.typical_span();
  result.typical_width = typical.width();
  const value_span admitted = ranks_.full_span();
  if (around(typical, room_for_ordinary_values, admitted).width() < admitted.width())
    result.values_without_outliers = typical;
  if (depth == CV_16U && !widens) return result;

  value_scale scale{.origin = all.lowest};
  if (depth == CV_32F || all.width() > top_of_16_bits) {
    value_span span = around(admitted, room_outside_mask, all);
    if (widens || far == far_values::clipped) span = around(typical, room_for_outliers, span);
    scale = stretch(span, top_of_16_bits);
    say(input.path, fmt::format("values from {:g} to {:g} were scaled to 16 bits, in steps of {:.3g}{}",
                                span.lowest, span.highest, 1 / scale.gain,
                                span.width() < all.width() ? ", and those beyond were clipped" : ""));
    if (typical.width() > 0 && typical.width() * scale.gain < fewest_typical_steps) {
      say(input.path, fmt::format("nearly all values lie from {:g} to {:g}, and get too few steps; leave the "
                                  "others out with --mask",
                                  typical.lowest, typical.highest));
    }
  } else if (widens) {
    scale.gain = std::bit_floor(static_cast<unsigned>(stretch(all, top_of_16_bits).gain));
  }
  if (finite < input.pixels.total()) {
    say(input.path, fmt::format("NaN or infinite pixels: {}; nothing within {} pixels of one is reported",
                                input.pixels.total() - finite, reach));
    result.mask = mask_non_finite(input, reach);
  }
  result.pixels = pixels_.upload(input.pixels.size(), CV_16U,
                                 [&](const cv::Mat& scaled) { rescale_into(input.pixels, scale, scaled); });
  result.gain = scale.gain;
  return result;
}

// Whatever number stood in for a missing value would look like a feature.
mask_view unsigned_input::mask_non_finite(const frame& input, int reach) {
  cv::Mat usable = finite_pixels(input.pixels);
  cv::erode(usable, usable, cv::Mat::ones(2 * reach + 1, 2 * reach + 1, CV_8U));
  if (!input.host_mask.empty()) usable &= input.host_mask;
  return mask_.upload(usable).as<std::uint8_t>();
}

}  // namespace muster::cli
