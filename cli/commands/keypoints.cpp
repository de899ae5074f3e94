#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "draw/marks.hpp"
#include "keypoints/corner_detector.hpp"
#include "keypoints/fast_detector.hpp"
#include "keypoints/thinning.hpp"
#include "muster/refine.hpp"

namespace muster::cli {
namespace {

// Room for a photograph's corners, so that the first image needn't be searched twice.
constexpr std::int64_t first_capacity = 1 << 14;

struct keypoints_options {
  std::optional<corner_measure> measure;  // none for FAST
  fast_flags fast;
  corner_flags corners;
  thinning cuts;
  bool subpixel = false;
  std::optional<int> subpixel_radius;
};

std::optional<corner_measure> parse_detector(const std::string& name) {
  if (name == "fast") return std::nullopt;
  if (name == "harris") return corner_measure::harris;
  if (name == "shi-tomasi") return corner_measure::shi_tomasi;
  throw usage_error{fmt::format("--detector is '{}'; it must be fast, harris or shi-tomasi", name)};
}

void refuse_unused_flags(const keypoints_options& options) {
  const auto refuse = [](const char* flag, const char* needed) {
    if (flag != nullptr) throw usage_error{fmt::format("{} applies only with {}", flag, needed)};
  };
  if (options.corners.harris_k && options.measure != corner_measure::harris)
    refuse("--harris-k", "--detector harris");
  if (options.measure) refuse(options.fast.given(), "--detector fast");
  if (!options.measure) refuse(options.corners.given(), "--detector harris or shi-tomasi");
  if (options.cuts.per_cell && !options.cuts.grid) refuse("--per-cell", "--grid");
  if (options.subpixel_radius && !options.subpixel) refuse("--subpixel-radius", "--subpixel");
}

class keypoints_command final : public command {
 public:
  keypoints_command(context& context, const keypoints_options& options)
      : context_(context),
        cuts_(options.cuts),
        input_(context),
        fast_(context, options.fast),
        thinner_(context),
        keypoints_(context, first_capacity) {
    refuse_unused_flags(options);
    if (options.subpixel)
      refinement_.emplace().radius = options.subpixel_radius.value_or(refine_corners_options{}.radius);
    if (!options.measure) return;
    // find_corners makes these cuts far faster, but it can't cap what a grid is still to see.
    corners_.emplace(context, *options.measure, options.corners, std::exchange(cuts_.min_distance, 0),
                     cuts_.grid ? std::nullopt : std::exchange(cuts_.max, std::nullopt));
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"file", "x", "y", "score"}; }

  void process(const frame& input, table& rows) override {
    // FAST's threshold and scores are in the image's own units, which clipping would falsify.
    const unsigned_image image =
        input_.prepare(input, reach(), integer_steps::own, corners_ ? far_values::clipped : far_values::kept);
    result_ = corners_ ? corners_->find(input, image, keypoints_) : fast_.find(input, image, keypoints_);
    if (cuts_.cuts()) thinner_.apply(cuts_, keypoints_);
    if (refinement_) {
      image.pixels.visit_unsigned([&](auto pixels) {
        refine_corners(context_, pixels, keypoints_.view(), keypoints_, *refinement_);
      });
    }
    if (cuts_.cuts() || refinement_) result_ = keypoints_.fetch_sync(context_);
    write_rows(input, image, rows);
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_keypoints(canvas, result_); }

 private:
  // Refinement may move its window by its radius, and takes interpolated gradients at the rim.
  [[nodiscard]] int reach() const {
    return std::max(corners_ ? corners_->reach() : fast_detector::reach,
                    refinement_ ? 2 * refinement_->radius + 2 : 0);
  }

  void write_rows(const frame& input, const unsigned_image& image, table& rows) const {
    const bool was_scaled = input.pixels.elemSize() > sizeof(std::uint16_t);
    for (const keypoint& corner : result_) {
      const auto write = [&](auto score) {
        rows.row(input.name, table::single{corner.x}, table::single{corner.y}, score);
      };
      if (!corners_) {
        write(corner.score / image.gain);
      } else if (was_scaled) {
        write(corners_->unscaled(corner.score, image));
      } else {
        write(table::single{corner.score});
      }
    }
  }

  context& context_;
  thinning cuts_;  // those that the detector leaves
  std::optional<refine_corners_options> refinement_;
  unsigned_input input_;
  fast_detector fast_;
  std::optional<corner_detector> corners_;
  thinner thinner_;
  list<keypoint> keypoints_;
  std::vector<keypoint> result_;
};

}  // namespace

action define_keypoints(flag_set& flags) {
  const auto options = std::make_shared<keypoints_options>();
  flags.add_text({"--detector", "NAME", "fast (default), harris or shi-tomasi"},
                 [options](const std::string& name) { options->measure = parse_detector(name); });
  add_thinning_flags(flags, options->cuts);
  flags.add_switch({"--subpixel", "", "Move each corner to where its edges meet"}, options->subpixel);
  flags.add_number({"--subpixel-radius", "R", "How far to look for those edges (default 5)"},
                   options->subpixel_radius, 1, max_refine_radius);
  add_fast_flags(flags, options->fast);
  add_corner_flags(flags, options->corners);
  flags.set_footer(
      "Prints file,x,y,score, strongest first; FAST's rows are in raster order unless some cut is asked "
      "for.\n"
      "The steps go --min-distance, --grid, --max, --subpixel, and each is off unless given. FAST's\n"
      "threshold defaults to 20 for 8-bit images, and to the same share of the values present for others.\n\n"
      "Example: muster keypoints rocket.jpg --detector shi-tomasi --min-distance 10 --max 500 --draw "
      "out.png");
  return add_batch_flags<keypoints_command>(flags, options);
}

}  // namespace muster::cli
