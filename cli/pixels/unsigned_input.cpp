#include "pixels/unsigned_input.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "console.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {

unsigned_image unsigned_input::prepare(const frame& input, int reach, integer_steps steps) {
  const bool widens = steps == integer_steps::widened;
  const int depth = input.pixels.depth();
  if ((depth == CV_8U || depth == CV_8S) && !widens) {
    const value_scale shift{.origin = std::numeric_limits<std::int8_t>::min()};
    const cv::Mat bytes = depth == CV_8U ? input.pixels : rescale(input.pixels, shift, CV_8U);
    return {pixels_.upload(bytes), input.mask, 1, top_of_8_bits};
  }

  // The survey ignores the mask, since the pixels outside it are still their neighbours' surroundings.
  unsigned_image result{pixels_.upload(input.pixels), input.mask};
  ranks_.survey(result.pixels);
  result.typical_width = ranks_.typical_span().width();
  if (depth == CV_16U && !widens) return result;

  const value_span span = ranks_.full_span();
  value_scale scale{.origin = span.lowest};
  if (depth == CV_32F || span.width() > top_of_16_bits) {
    scale = stretch(span, top_of_16_bits);
    say(input.path, fmt::format("values from {:g} to {:g} were scaled to 16 bits, in steps of {:.3g}",
                                span.lowest, span.highest, 1 / scale.gain));
  } else if (widens) {
    scale.gain = std::bit_floor(static_cast<unsigned>(stretch(span, top_of_16_bits).gain));
  }
  if (ranks_.count() < input.pixels.total()) result.mask = mask_non_finite(input, reach);
  result.pixels = pixels_.upload(rescale(input.pixels, scale, CV_16U));
  result.gain = scale.gain;
  return result;
}

// Whatever number stood in for a missing value would look like a feature.
mask_view unsigned_input::mask_non_finite(const frame& input, int reach) {
  say(input.path, fmt::format("NaN or infinite pixels: {}; nothing within {} pixels of one is reported",
                              input.pixels.total() - ranks_.count(), reach));
  constexpr double largest = std::numeric_limits<float>::max();
  cv::Mat usable;
  cv::inRange(input.pixels, -largest, largest, usable);
  cv::erode(usable, usable, cv::Mat::ones(2 * reach + 1, 2 * reach + 1, CV_8U));
  if (!input.host_mask.empty()) usable &= input.host_mask;
  return mask_.upload(usable).as<std::uint8_t>();
}

}  // namespace muster::cli
