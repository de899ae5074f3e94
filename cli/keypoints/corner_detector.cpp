#include "keypoints/corner_detector.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "choices.hpp"
#include "console.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

constexpr const char* corner_group = "Harris and Shi-Tomasi";
constexpr find_corners_options library_defaults;
constexpr double largest_harris_k = 0.25;

int parse_aperture(const std::string& text) {
  if (text == "3" || text == "5" || text == "7") return std::stoi(text);
  throw usage_error{fmt::format("--aperture is '{}'; it must be 3, 5 or 7", text)};
}

// The pixels that --mask admits, and whose scores draw on no value outside `values`.
cv::Mat far_from_outliers(const frame& input, const value_span& values, int reach) {
  cv::Mat usable;
  cv::inRange(input.pixels, values.lowest, values.highest, usable);
  cv::erode(usable, usable, cv::Mat::ones(2 * reach + 1, 2 * reach + 1, CV_8U));
  if (!input.host_mask.empty()) usable &= input.host_mask;
  return usable;
}

}  // namespace

const char* corner_flags::given() const {
  if (quality) return "--quality";
  if (window) return "--window";
  if (aperture) return "--aperture";
  return harris_k ? "--harris-k" : nullptr;
}

void add_corner_flags(flag_set& flags, corner_flags& options) {
  flags.add_number(
      {"--quality", "Q", "A corner scores above this share of the best (default 0.01)", corner_group},
      options.quality, 0.0, 1.0);
  flags.add_number(
      {"--window", "N", "The side of the square that gradients are summed over (default 3)", corner_group},
      options.window, 2, max_corner_window);
  flags.add_text({"--aperture", "3|5|7", "The side of the Sobel filter (default 3)", corner_group},
                 [&options](const std::string& text) { options.aperture = parse_aperture(text); });
  flags.add_number(
      {"--harris-k", "K", "How much Harris's score holds against edges (default 0.04)", corner_group},
      options.harris_k, 0.0, largest_harris_k);
}

corner_detector::corner_detector(context& context, corner_measure measure, const corner_flags& flags,
                                 double min_distance, std::optional<std::int64_t> count)
    : context_(context),
      options_{.measure = measure,
               .harris_k = flags.harris_k.value_or(library_defaults.harris_k),
               .window = flags.window.value_or(library_defaults.window),
               .aperture = flags.aperture.value_or(library_defaults.aperture),
               .min_distance = min_distance,
               .count = count},
      quality_(flags.quality),
      mask_(context) {}

std::vector<keypoint> corner_detector::find(const frame& input, const unsigned_image& image,
                                            list<keypoint>& corners) {
  find_corners_options options = options_;
  options.quality = quality_ ? *quality_ : choose_quality(input, image, corners);
  options.mask = image.mask;
  return collect(image, options, corners);
}

// The library measures gradients in the whole range of 16 bits, and a score is their square or fourth power.
double corner_detector::unscaled(float score, const unsigned_image& image) const {
  const double range = top_of_16_bits / image.gain;
  const double square = range * range;
  return score * (options_.measure == corner_measure::harris ? square * square : square);
}

// One hot pixel outscores every real corner a hundredfold, and would be the only one to pass.
double corner_detector::choose_quality(const frame& input, const unsigned_image& image,
                                       list<keypoint>& corners) {
  if (image.values_without_outliers) {
    const staged_image mask = mask_.upload(far_from_outliers(input, *image.values_without_outliers, reach()));
    const double ordinary = best_score(image, mask.as<std::uint8_t>(), corners);
    const double best = best_score(image, image.mask, corners);
    if (ordinary > 0 && ordinary < best) {
      const double quality = rounded(library_defaults.quality * ordinary / best, 3);
      say(input.path, fmt::format("chose --quality {}, as a few pixels lie far beyond the rest", quality));
      return quality;
    }
  }
  say(fmt::format("chose --quality {}, the default", library_defaults.quality));
  return library_defaults.quality;
}

double corner_detector::best_score(const unsigned_image& image, mask_view mask, list<keypoint>& corners) {
  find_corners_options options = options_;
  options.min_distance = 0;
  options.count = 1;
  options.mask = mask;
  const std::vector<keypoint> best = collect(image, options, corners);
  return best.empty() ? 0 : best.front().score;
}

std::vector<keypoint> corner_detector::collect(const unsigned_image& image,
                                               const find_corners_options& options, list<keypoint>& corners) {
  return collect_sync(context_, corners, [&](list_view<keypoint> found) {
    image.pixels.visit_unsigned([&](auto pixels) { find_corners(context_, pixels, found, options); });
  });
}

}  // namespace muster::cli
