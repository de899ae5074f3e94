#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/marks.hpp"
#include "muster/fast.hpp"
#include "muster/keep_strongest.hpp"
#include "pixels/rescale.hpp"
#include "pixels/unsigned_input.hpp"

namespace muster::cli {
namespace {

constexpr int fast_ring_radius = 3;
constexpr int default_threshold_at_8_bits = fast_options{}.threshold;

struct keypoints_options {
  std::optional<double> threshold;
  bool no_suppress = false;
  std::optional<std::int64_t> max;
};

class keypoints_command final : public command {
 public:
  keypoints_command(context& context, const keypoints_options& options)
      : context_(context), options_(options), input_(context) {}

  [[nodiscard]] std::vector<std::string> columns() const override { return {"file", "x", "y", "score"}; }

  void process(const frame& input, table& rows) override {
    const unsigned_image image = input_.prepare(input, fast_ring_radius);
    const double threshold = options_.threshold ? *options_.threshold : choose_threshold(input, image);
    detect(image, {.threshold = whole_threshold(input, threshold * image.gain),
                   .suppress = !options_.no_suppress,
                   .mask = image.mask});
    if (options_.max) keep(*options_.max);
    for (const keypoint& corner : result_)
      rows.row(input.name, corner.x, corner.y, corner.score / image.gain);
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_keypoints(canvas, result_); }

 private:
  double choose_threshold(const frame& input, const unsigned_image& image) {
    if (input.pixels.elemSize() == 1) {
      if (!std::exchange(said_default_, true)) {
        say(fmt::format("chose --threshold {}, the default for 8-bit images", default_threshold_at_8_bits));
      }
      return default_threshold_at_8_bits;
    }
    const double share = image.typical_width * default_threshold_at_8_bits / top_of_8_bits;
    const double threshold = input.pixels.depth() == CV_32F ? share : std::round(share);
    say(input.path,
        fmt::format("chose --threshold {}, for values that span about {:g}", threshold, image.typical_width));
    return threshold;
  }

  // A whole difference exceeds a threshold just when it exceeds that threshold's whole part.
  static int whole_threshold(const frame& input, double threshold) {
    const int largest = input.pixels.elemSize() == 1 ? top_of_8_bits : top_of_16_bits;
    const bool type_sets_limit = input.pixels.elemSize() <= sizeof(std::uint16_t);
    if (threshold > largest && type_sets_limit) {
      throw std::runtime_error{
          fmt::format("--threshold is {}, but for this image it must be from 0 to {}", threshold, largest)};
    }
    return static_cast<int>(std::min<double>(threshold, largest));
  }

  void detect(const unsigned_image& image, const fast_options& options) {
    result_ = collect_sync(context_, corners_, [&](list_view<keypoint> found) {
      image.pixels.visit_unsigned([&](auto pixels) { fast(context_, pixels, found, options); });
    });
  }

  void keep(std::int64_t most) {
    const std::int64_t count = std::min(most, std::ssize(result_));
    if (strongest_.batch() == 0 || strongest_.capacity() < count)
      strongest_ = list<keypoint>{context_, count};
    keep_strongest(context_, corners_.view(), strongest_, {.count = count});
    result_ = strongest_.fetch_sync(context_);
  }

  context& context_;
  keypoints_options options_;
  unsigned_input input_;
  list<keypoint> corners_;
  list<keypoint> strongest_;
  std::vector<keypoint> result_;
  bool said_default_ = false;
};

}  // namespace

action define_keypoints(flag_set& flags) {
  const auto options = std::make_shared<keypoints_options>();
  flags.add_text({"--detector", "NAME", "fast (default): FAST-9/16"}, [](const std::string& name) {
    if (name != "fast") throw usage_error{fmt::format("--detector is '{}'; it must be fast", name)};
  });
  flags.add_number({"--threshold", "T", "The contrast that a corner must exceed, in the image's own units"},
                   options->threshold, 0.0, largest_value);
  flags.add_switch({"--no-suppress", "", "Keep corners that have a neighbour as strong"},
                   options->no_suppress);
  add_max_flag(flags, options->max);
  flags.set_footer(
      "Prints file,x,y,score in raster order, or strongest first with --max. The threshold defaults to 20\n"
      "for 8-bit images, and to the same share of the values present for others.\n\n"
      "Example: muster keypoints rocket.jpg --max 500 --draw keypoints.png");
  return add_batch_flags<keypoints_command>(flags, options);
}

}  // namespace muster::cli
