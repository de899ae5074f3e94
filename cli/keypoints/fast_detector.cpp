#include "keypoints/fast_detector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

constexpr const char* fast_group = "FAST";
constexpr int default_threshold_at_8_bits = fast_options{}.threshold;

// A whole difference exceeds a threshold just when it exceeds that threshold's whole part.
int whole_threshold(const frame& input, double threshold) {
  const int largest = input.pixels.elemSize() == 1 ? top_of_8_bits : top_of_16_bits;
  const bool type_sets_limit = input.pixels.elemSize() <= sizeof(std::uint16_t);
  if (threshold > largest && type_sets_limit) {
    throw std::runtime_error{
        fmt::format("--threshold is {}, but for this image it must be from 0 to {}", threshold, largest)};
  }
  return static_cast<int>(std::min<double>(threshold, largest));
}

}  // namespace

const char* fast_flags::given() const {
  if (threshold) return "--threshold";
  return no_suppress ? "--no-suppress" : nullptr;
}

void add_fast_flags(flag_set& flags, fast_flags& options) {
  flags.add_number(
      {"--threshold", "T", "The contrast that a corner must exceed, in the image's own units", fast_group},
      options.threshold, 0.0, largest_value);
  flags.add_switch({"--no-suppress", "", "Keep corners that have a neighbour as strong", fast_group},
                   options.no_suppress);
}

std::vector<keypoint> fast_detector::find(const frame& input, const unsigned_image& image,
                                          list<keypoint>& corners) {
  const double threshold = flags_.threshold ? *flags_.threshold : choose_threshold(input, image);
  const fast_options options{.threshold = whole_threshold(input, threshold * image.gain),
                             .suppress = !flags_.no_suppress,
                             .mask = image.mask};
  return collect_sync(context_, corners, [&](list_view<keypoint> found) {
    image.pixels.visit_unsigned([&](auto pixels) { fast(context_, pixels, found, options); });
  });
}

double fast_detector::choose_threshold(const frame& input, const unsigned_image& image) {
  if (input.pixels.elemSize() == 1) {
    say(fmt::format("chose --threshold {}, the default for 8-bit images", default_threshold_at_8_bits));
    return default_threshold_at_8_bits;
  }
  const double share = image.typical_width * default_threshold_at_8_bits / top_of_8_bits;
  const double threshold = input.pixels.depth() == CV_32F ? share : std::round(share);
  say(input.path,
      fmt::format("chose --threshold {}, for values that span about {:g}", threshold, image.typical_width));
  return threshold;
}

}  // namespace muster::cli
