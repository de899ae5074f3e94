#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/commands.hpp"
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
      if (image.pixels.type == sample_type::uint8) {
        fast(context_, image.pixels.as<std::uint8_t>(), found, options);
      } else {
        fast(context_, image.pixels.as<std::uint16_t>(), found, options);
      }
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

std::unique_ptr<command> make_keypoints(context& context, const keypoints_options& options) {
  return std::make_unique<keypoints_command>(context, options);
}

}  // namespace muster::cli
