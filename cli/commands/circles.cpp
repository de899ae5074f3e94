#include <algorithm>
#include <cmath>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/marks.hpp"
#include "edges/edge_finder.hpp"
#include "muster/hough_circles.hpp"

namespace muster::cli {
namespace {

// The default radii run from this share of the image's diagonal to half of its shorter side.
constexpr double smallest_radius_share = 0.01;
constexpr double smallest_default_radius = 8;

// A blur moves the edges of a hairline apart, and rounds off a circle of only a few sigmas.
constexpr double line_width_per_blur = 3.2;
constexpr double least_radius_per_blur = 4;

constexpr double default_min_score = hough_circles_options{}.min_score;

struct circles_options {
  edge_options edges;
  std::optional<number_pair> radius;
  std::optional<double> min_score;
  double tolerance = hough_circles_options{}.tolerance;
  std::optional<double> line_width;
  std::optional<double> min_distance;
  std::optional<std::int64_t> max;
};

// A score needs the faint side of an outline too, and smooth enough to show which way it faces.
edge_defaults for_whole_outlines(const circles_options& options) {
  const double most_blur = options.radius ? options.radius->first / least_radius_per_blur : max_blur_sigma;
  return {.diagonal_per_blur = 400,
          .most_blur = std::clamp(most_blur, 1.0, max_blur_sigma),
          .share_of_strong = 0.35};
}

double default_line_width(double sigma) {
  return std::clamp(rounded(line_width_per_blur * sigma, 2), hough_circles_options{}.line_width,
                    max_circle_line_width);
}

// Further digits would be noise.
double to_thousandths(float value) { return std::round(value * 1000.0) / 1000 + 0.0; }

class circles_command final : public command {
 public:
  circles_command(context& context, const circles_options& options)
      : context_(context), options_(options), finder_(context, options.edges, for_whole_outlines(options)) {
    if (options.radius && options.radius->first > options.radius->second) {
      throw usage_error{fmt::format("--radius is {} {}; MIN must not be above MAX", options.radius->first,
                                    options.radius->second)};
    }
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"file", "x", "y", "radius", "score"};
  }

  void process(const frame& input, table& rows) override {
    choices chosen;
    const blurred_image image = finder_.blur(input, chosen);
    const number_pair radius = options_.radius ? *options_.radius : choose_radii(input, chosen);
    const hough_circles_options search{
        .min_radius = radius.first,
        .max_radius = radius.second,
        .low = image.canny.low,
        .high = image.canny.high,
        .norm = image.canny.norm,
        .min_score = chosen.settle("--min-score", options_.min_score, default_min_score),
        .tolerance = options_.tolerance,
        .line_width = chosen.settle("--line-width", options_.line_width, default_line_width(image.sigma)),
        .min_distance = chosen.settle("--min-distance", options_.min_distance, radius.first),
        .count = options_.max,
        .mask = image.canny.mask};
    chosen.say_for(input.path);

    result_ = collect_sync(context_, circles_, [&](list_view<circle> found) {
      image.pixels.visit_unsigned([&](auto pixels) { hough_circles(context_, pixels, found, search); });
    });
    for (const circle& found : result_) {
      rows.row(input.name, to_thousandths(found.x), to_thousandths(found.y), to_thousandths(found.radius),
               to_thousandths(found.score));
    }
    if (!options_.min_score && std::ssize(result_) < options_.max.value_or(0)) {
      say(input.path,
          fmt::format("found {}, which is fewer than --max; a lower --min-score admits less complete circles",
                      result_.size()));
    }
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_circles(canvas, result_); }

 private:
  static number_pair choose_radii(const frame& input, choices& chosen) {
    const double half_side =
        std::min(std::min(input.pixels.cols, input.pixels.rows) / 2.0, max_circle_radius);
    const double smallest =
        std::max(smallest_default_radius,
                 std::round(std::min(smallest_radius_share * diagonal_of(input), half_side / 2)));
    const double largest = std::max(smallest, std::ceil(half_side));
    chosen.note("--radius", smallest, largest);
    return {smallest, largest};
  }

  context& context_;
  circles_options options_;
  edge_finder finder_;
  list<circle> circles_;
  std::vector<circle> result_;
};

}  // namespace

action define_circles(flag_set& flags) {
  const auto options = std::make_shared<circles_options>();
  flags.add_pair({"--radius", "MIN MAX", "The radii to look for, in pixels"}, options->radius,
                 min_circle_radius, max_circle_radius);
  flags.add_number({"--min-score", "S", "The share of its outline that a circle must show (default 0.6)"},
                   options->min_score, 0.0, 1.0);
  flags.add_number(
      {"--min-distance", "D", "Drop a circle centred within D pixels of a stronger one; 0 drops none"},
      options->min_distance, 0.0, longest_length);
  flags.add_number({"--tolerance", "T",
                    fmt::format("How far out of round a circle may be, as a share of its radius (default {})",
                                options->tolerance)},
                   options->tolerance, 0.0, max_circle_tolerance);
  flags.add_number({"--line-width", "W", "A ring up to W pixels wide is one circle, and a wider one two"},
                   options->line_width, 0.0, max_circle_line_width);
  add_max_flag(flags, options->max);
  add_edge_flags(flags, options->edges);
  flags.set_footer(
      "Prints file,x,y,radius,score, by highest score. The defaults follow the image's size and content, "
      "and\n"
      "the command says what it chose.\n\n"
      "Example: muster circles coins.png --draw circles.png");
  return add_batch_flags<circles_command>(flags, options);
}

}  // namespace muster::cli
