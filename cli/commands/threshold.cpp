#include "muster/threshold.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "choices.hpp"
#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/marks.hpp"
#include "pixels/outliers.hpp"
#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {
namespace {

constexpr int otsu_bins = 1 << 16;

struct threshold_command_options {
  std::optional<double> level;
};

// The number of fewest digits from `low` up to, and not including, `high`.
double plainest_between(double low, double high) {
  for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    const double plain = rounded((low + high) / 2, digits);
    if (plain >= low && plain < high) return plain;
  }
  return low;
}

class threshold_command final : public image_command {
 public:
  threshold_command(context& context, const threshold_command_options& options)
      : context_(context), options_(options), staging_(context), ranks_(context), level_(context, 1) {}

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_region(canvas, result_image()); }

 private:
  cv::Mat make_image(const frame& input) override {
    const staged_image image = staging_.upload(input.pixels);
    const double level = options_.level ? *options_.level : choose_level(input, image);
    resize(context_, passed_, image.size);
    threshold(context_, image.view(), passed_, above(level), {.mask = input.mask});
    report_nan(input);
    return download_image(context_, passed_.view());
  }

  double choose_level(const frame& input, const staged_image& image) {
    ranks_.survey(image, input.mask);
    const value_span values = ranks_.full_span();
    if (values.width() == 0)
      say(input.path,
          "no pixel is brighter than another, so no level splits them; note that transparency is ignored");
    const bool is_unsigned = image.type == sample_type::uint8 || image.type == sample_type::uint16;
    const double level =
        is_unsigned ? level_of_pixels(image, input.mask) : level_of_bins(image, input.mask, values);
    choices chosen;
    chosen.note("--level", level);
    chosen.say_for(input.path);
    if (input.pixels.elemSize() > 1 && values.width() > 0) report_extremes(input, level, values);
    return level;
  }

  void report_extremes(const frame& input, double level, const value_span& values) {
    const auto splits = [&](const value_span& span) { return level >= span.lowest && level < span.highest; };
    if (splits(ranks_.typical_span()) && splits(without_lone_extreme(input, values))) return;
    say(input.path,
        "that level splits off only extreme values; if they are hot pixels or mark missing data, leave them "
        "out with --mask");
  }

  double level_of_pixels(const staged_image& image, mask_view mask) {
    image.visit_unsigned([&](auto pixels) { otsu(context_, pixels, level_, {.mask = mask}); });
    return download_sync(context_, level_.view()).front();
  }

  // Integers get a bin each if they fit, and so the level that unsigned ones would.
  double level_of_bins(const staged_image& image, mask_view mask, const value_span& values) {
    if (values.width() == 0) return values.lowest;
    const bool is_float = image.type == sample_type::float32;
    const double step =
        is_float ? values.width() / (otsu_bins - 1) : std::ceil((values.width() + 1) / otsu_bins);
    const value_range range{values.lowest, values.lowest + step * otsu_bins};
    if (counts_.bins() != otsu_bins) counts_ = bin_counts{context_, otsu_bins};
    histogram(context_, image.view(), counts_, {.range = range, .mask = mask});
    otsu(context_, counts_, level_, {.range = range});
    const double level = download_sync(context_, level_.view()).front();
    return is_float ? plainest_between(level, level + step / 2) : std::floor(level);
  }

  static void report_nan(const frame& input) {
    if (input.pixels.depth() != CV_32F) return;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    cv::Mat numbers;
    cv::inRange(input.pixels, -infinity, infinity, numbers);
    const int missing = cv::countNonZero(~numbers);
    if (missing > 0) say(input.path, fmt::format("NaN pixels: {}; they become 0", missing));
  }

  context& context_;
  threshold_command_options options_;
  staging staging_;
  value_ranks ranks_;
  bin_counts counts_;
  array<double> level_;
  image<std::uint8_t> passed_;
};

}  // namespace

action define_threshold(flag_set& flags) {
  const auto options = std::make_shared<threshold_command_options>();
  flags.add_number({"--level", "V", "Values strictly above V become white (default: Otsu's level)"},
                   options->level, -largest_value, largest_value);
  flags.set_footer(
      "Saves 255 where a pixel is above the level, and 0 elsewhere. Colour becomes gray, and V is in the\n"
      "image's own units. Without --level the command says what it chose for each image.\n\n"
      "Example: muster threshold coins.png -o white.png");
  return add_batch_flags<threshold_command>(flags, options);
}

}  // namespace muster::cli
