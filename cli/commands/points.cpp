#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/marks.hpp"
#include "errors.hpp"
#include "muster/select.hpp"
#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {
namespace {

constexpr std::uint64_t pixels_per_default_point = 100;

// A point is eight times the size of a byte pixel, so a large image is listed a band at a time.
constexpr int band_pixels = 1 << 22;

struct points_options {
  std::optional<double> above;
  std::optional<double> below;
};

class points_command final : public command {
 public:
  points_command(context& context, const points_options& options)
      : context_(context), options_(options), staging_(context), ranks_(context) {
    if (options.above && options.below && *options.above >= *options.below) {
      throw usage_error{
          fmt::format("no value is both --above {} and --below {}", *options.above, *options.below)};
    }
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"file", "x", "y"}; }

  void process(const frame& input, table& rows) override {
    image_ = staging_.upload(input.pixels);
    test_ = {.above = options_.above, .below = options_.below};
    if (!options_.above && !options_.below) test_.above = choose_level(input);
    for_each_point(input, [&](int x, int y) { rows.row(input.name, x, y); });
  }

  void draw(const frame& input, cv::Mat& canvas) override {
    for_each_point(input, [&](int x, int y) { mark_pixel(canvas, x, y); });
  }

 private:
  // The level with the brightest hundredth above it. If more than that share the highest value, as in a
  // mask or an overexposed photograph, it is the next value down.
  double choose_level(const frame& input) {
    ranks_.survey(image_, input.mask);
    const std::uint64_t count = ranks_.count();
    const value_ranks::ranked_value highest = count == 0 ? value_ranks::ranked_value{} : ranks_.at(count - 1);
    if (highest.smaller == 0) {
      say(input.path, fmt::format("chose --above {}, as no pixel is brighter than another", highest.value));
      return highest.value;
    }
    const std::uint64_t left_out = std::min(count - count / pixels_per_default_point, highest.smaller);
    const double level = ranks_.at(left_out - 1).value;
    say(input.path, fmt::format("chose --above {}, for the brightest pixels", level));
    return level;
  }

  template <class Visit>
  void for_each_point(const frame& input, const Visit& visit) {
    const int width = image_.size.width;
    const int band_height = std::max(1, band_pixels / width);
    for (int top = 0; top < image_.size.height; top += band_height) {
      const int height = std::min(band_height, image_.size.height - top);
      const mask_view mask = input.host_mask.empty() ? mask_view{} : input.mask.crop(0, top, width, height);
      const std::vector<point> points = collect_sync(context_, points_, [&](list_view<point> found) {
        select(context_, image_.rows(top, height).view(), found, test_, {.mask = mask});
      });
      for (const point& found : points) visit(found.x, top + found.y);
    }
  }

  context& context_;
  points_options options_;
  staging staging_;
  value_ranks ranks_;
  list<point> points_;
  staged_image image_;
  value_test test_;
};

}  // namespace

action define_points(flag_set& flags) {
  const auto options = std::make_shared<points_options>();
  flags.add_number({"--above", "V", "Keep values strictly above V"}, options->above, -largest_value,
                   largest_value);
  flags.add_number({"--below", "V", "Keep values strictly below V"}, options->below, -largest_value,
                   largest_value);
  flags.set_footer(
      "Prints file,x,y in raster order. Colour becomes gray, and V is in the image's own units.\n"
      "With neither bound it lists the brightest 1% of the pixels, and says what level that is.\n\n"
      "Example: muster points coins.png --above 200 --draw bright.png");
  return add_batch_flags<points_command>(flags, options);
}

}  // namespace muster::cli
