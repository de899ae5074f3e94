#include "muster/equalize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <opencv2/core.hpp>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/marks.hpp"
#include "pixels/rescale.hpp"
#include "pixels/tone_input.hpp"

namespace muster::cli {
namespace {

constexpr int levels_at_8_bits = top_of_8_bits + 1;
constexpr int levels_at_16_bits = top_of_16_bits + 1;

constexpr int default_tiles = clahe_options{}.tiles_x;
constexpr int most_tiles = 256;
constexpr int most_deep_tiles = 32;
static_assert(most_tiles * most_tiles <= max_clahe_tiles);
static_assert(most_deep_tiles * most_deep_tiles <= max_deep_clahe_tiles);

// The library's default, which is OpenCV's, turns a photograph's sky into noise.
constexpr double default_clip_at_8_bits = 2;
constexpr double largest_clip = 1e9;

// Values that span less of 16 bits than this come out dark at the clip limits that people know.
constexpr double narrow_span = levels_at_16_bits / 4.0;

// A limit is at least one pixel, and so means nothing unless a tile has a few pixels for each level in use.
constexpr std::size_t tile_pixels_per_level = 4;

struct equalize_command_options {
  bool clahe = false;
  std::optional<double> clip;
  std::optional<int> tiles;
  std::optional<int> levels;
  std::optional<number_pair> range;
};

class equalize_command final : public image_command {
 public:
  equalize_command(context& context, const equalize_command_options& options)
      : context_(context), options_(options), input_(context), ranks_(context) {
    if (!options.clahe && (options.clip || options.tiles))
      throw usage_error{fmt::format("{} applies only with --clahe", options.clip ? "--clip" : "--tiles")};
    if (!options.clahe && options.levels) throw usage_error{"--levels applies only with --clahe"};
    if (!options.range) return;
    range_ = value_span{options.range->first, options.range->second};
    if (range_->width() <= 0) {
      throw usage_error{
          fmt::format("--range is {} {}; LO must be less than HI", range_->lowest, range_->highest)};
    }
  }

  [[nodiscard]] output_request::kind result_content() const override {
    return output_request::kind::gray_image;
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override {
    show_right_half(canvas, to_8_bits(result_image()));
  }

 private:
  cv::Mat make_image(const frame& input) override {
    const int tiles = options_.tiles.value_or(default_tiles);
    if (input.pixels.elemSize() > 1 && tiles > most_deep_tiles) {
      throw std::runtime_error{
          fmt::format("--tiles is {}, but past 8 bits it must be from 1 to {}", tiles, most_deep_tiles)};
    }
    choices chosen;
    const deep_levels levels = options_.clahe && !options_.clip ? deep_levels::filled : deep_levels::own;
    const tone_image image =
        input_.prepare(input, range_, levels, settle_levels(input, tiles, chosen), chosen);
    ranks_.survey(image.pixels, image.mask);
    if (ranks_.distinct_values() <= 1)
      say(input.path,
          "no pixel is brighter than another, so there is no contrast to spread; note that transparency is "
          "ignored");
    const clahe_options tiling{.clip_limit = options_.clahe ? settle_clip(input, image, chosen) : 0,
                               .tiles_x = tiles,
                               .tiles_y = tiles,
                               .mask = image.mask};
    chosen.say_for(input.path);

    cv::Mat result =
        image.pixels.type == sample_type::uint8 ? apply(image, tiling, bytes_) : apply(image, tiling, words_);
    if (input.pixels.depth() == CV_32F) result.setTo(0, ~finite_pixels(input.pixels));
    return result;
  }

  std::optional<int> settle_levels(const frame& input, int tiles, choices& chosen) const {
    if (options_.levels || !options_.clahe || options_.clip || input.pixels.elemSize() == 1)
      return options_.levels;
    const std::size_t filled =
        input.pixels.total() / static_cast<std::size_t>(tiles * tiles) / tile_pixels_per_level;
    if (filled >= levels_at_16_bits) return std::nullopt;
    const int levels = std::max(static_cast<int>(std::bit_floor(filled)), levels_at_8_bits);
    chosen.note("--levels", levels);
    return levels;
  }

  // The limit is relative to the mean of all levels, so levels that no pixel has would make it stricter.
  // `ranks_` has surveyed the image.
  double settle_clip(const frame& input, const tone_image& image, choices& chosen) {
    if (image.pixels.type == sample_type::uint8)
      return chosen.settle("--clip", options_.clip, default_clip_at_8_bits);
    if (options_.clip.value_or(0) > 0 && !range_ && ranks_.typical_span().width() < narrow_span) {
      say(input.path,
          "--clip is relative to all 65536 levels, and this image spans few of them, so the result may be "
          "dark; leave --clip out to see a --range and --clip that suit it");
    }
    const double levels_per_value =
        static_cast<double>(levels_at_16_bits) / std::max(ranks_.distinct_values(), levels_at_8_bits);
    return chosen.settle("--clip", options_.clip, rounded(default_clip_at_8_bits * levels_per_value, 3));
  }

  template <class T>
  cv::Mat apply(const tone_image& input, const clahe_options& tiling, image<T>& output) {
    resize(context_, output, input.pixels.size);
    if (options_.clahe) {
      clahe(context_, input.pixels.as<T>(), output, tiling);
    } else {
      equalize(context_, input.pixels.as<T>(), output, {.mask = input.mask});
    }
    return download_image(context_, output.view());
  }

  context& context_;
  equalize_command_options options_;
  std::optional<value_span> range_;
  tone_input input_;
  value_ranks ranks_;
  image<std::uint8_t> bytes_;
  image<std::uint16_t> words_;
};

}  // namespace

action define_equalize(flag_set& flags) {
  const auto options = std::make_shared<equalize_command_options>();
  flags.add_switch({"--clahe", "", "Equalize tile by tile, with a limit on the contrast"}, options->clahe);
  flags.add_number({"--clip", "C", "That limit, as in OpenCV; 0 for none (default: 2 at 8 bits)"},
                   options->clip, 0.0, largest_clip);
  flags.add_number({"--tiles", "N", "The tiles across and down (default 8)"}, options->tiles, 1, most_tiles);
  flags.add_number({"--levels", "N", "First round to this many levels, so that small tiles fill them"},
                   options->levels, 2, levels_at_16_bits);
  flags.add_pair({"--range", "LO HI", "First stretch these values over all levels, and clip the rest"},
                 options->range, -largest_value, largest_value);
  flags.set_footer(
      "Saves a gray image with its levels spread evenly: in 8 bits for an 8-bit input, and 16 for others.\n"
      "With --clahe, the defaults for deeper images follow the values present, and the command says what it\n"
      "chose. A --mask picks the pixels that are counted, and all are changed.\n\n"
      "Example: muster equalize rocket.jpg --clahe -o clear.png");
  return add_batch_flags<equalize_command>(flags, options);
}

}  // namespace muster::cli
