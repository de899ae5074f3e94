#include "pixels/tone_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "console.hpp"
#include "pixels/outliers.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

cv::Mat as_unsigned(const cv::Mat& pixels, const std::optional<value_span>& range) {
  const bool is_deep = pixels.elemSize() > 1;
  const int depth = is_deep ? CV_16U : CV_8U;
  if (range) return rescale(pixels, stretch(*range, is_deep ? top_of_16_bits : top_of_8_bits), depth);
  if (pixels.depth() == depth) return pixels;
  const int lowest =
      is_deep ? std::numeric_limits<std::int16_t>::min() : std::numeric_limits<std::int8_t>::min();
  return rescale(pixels, {.origin = static_cast<double>(lowest)}, depth);
}

cv::Mat rounded_to_levels(const cv::Mat& pixels, std::optional<int> count) {
  const double top = pixels.depth() == CV_8U ? top_of_8_bits : top_of_16_bits;
  if (!count || *count > top) return pixels;
  const double step = top / (*count - 1);
  return rescale(rescale(pixels, {.gain = 1 / step}, pixels.depth()), {.gain = step}, pixels.depth());
}

}  // namespace

tone_image tone_input::prepare(const frame& input, std::optional<value_span> range, deep_levels levels,
                               std::optional<int> level_count, choices& chosen) {
  if (!range) {
    range = choose_range(input, levels);
    if (range) chosen.note("--range", range->lowest, range->highest);
  }
  return {pixels_.upload(rounded_to_levels(as_unsigned(input.pixels, range), level_count)),
          mask_non_finite(input)};
}

std::optional<value_span> tone_input::choose_range(const frame& input, deep_levels levels) {
  const bool must_scale = input.pixels.elemSize() > sizeof(std::uint16_t);
  if (input.pixels.elemSize() == 1 || (!must_scale && levels == deep_levels::own)) return std::nullopt;

  ranks_.survey(pixels_.upload(input.pixels), input.mask);
  const value_span all = ranks_.full_span();
  if (all.width() == 0) {
    if (!must_scale) return std::nullopt;
    return value_span{all.lowest, all.lowest + std::max(1.0, std::abs(all.lowest))};
  }
  const double room = levels == deep_levels::filled ? room_for_ordinary_values : room_for_outliers;
  const value_span limits = around(ranks_.typical_span(), room, all);
  const bool clips = limits.width() < all.width();
  const value_span span = clips ? values_within(input, limits) : all;
  if (must_scale || clips) {
    say(input.path, fmt::format("values from {:g} to {:g} were scaled to 16 bits{}", span.lowest,
                                span.highest, clips ? ", and the few beyond were clipped" : ""));
  }
  if (const value_span rest = without_lone_extreme(input, span); rest.width() < span.width()) {
    say(input.path,
        fmt::format("all values but one lie from {:g} to {:g}; if that one marks missing data, give those as "
                    "--range, or leave it out with --mask",
                    rest.lowest, rest.highest));
  }
  return span;
}

mask_view tone_input::mask_non_finite(const frame& input) {
  if (input.pixels.depth() != CV_32F) return input.mask;
  cv::Mat usable = finite_pixels(input.pixels);
  const int missing = cv::countNonZero(~usable);
  if (missing == 0) return input.mask;
  say(input.path, fmt::format("NaN or infinite pixels: {}; they aren't counted, and become 0", missing));
  if (!input.host_mask.empty()) usable &= input.host_mask;
  return mask_.upload(usable).as<std::uint8_t>();
}

}  // namespace muster::cli
