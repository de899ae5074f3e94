#include <algorithm>
#include <cmath>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "draw/marks.hpp"
#include "edges/line_input.hpp"
#include "edges/straight_runs.hpp"

namespace muster::cli {
namespace {

// The default --min-distance merges the two edges of a thin stroke, which a blur sets a few sigmas apart.
constexpr double distance_per_run_length = 0.25;

constexpr double gap_per_run_length = 0.07;
constexpr double least_default_gap = 2;

// --max shortens the default length as far as this.
constexpr double shortest_length = 4;

struct segments_options {
  line_options common;
  std::optional<double> min_length;
  std::optional<double> max_gap;
};

class segments_command final : public command {
 public:
  segments_command(context& context, const segments_options& options)
      : options_(options), input_(context, options.common), runs_(context) {}

  [[nodiscard]] std::vector<std::string> columns() const override { return {"file", "x1", "y1", "x2", "y2"}; }

  void process(const frame& input, table& rows) override {
    const line_options& given = options_.common;
    choices chosen;
    const voting_edges voters = input_.prepare(input, chosen);
    const double usual_length = default_run_length(input);
    hough_segments_options search = search_for_runs(voters.grid.in_radians(), usual_length);
    search.max_gap =
        chosen.settle("--max-gap", options_.max_gap,
                      std::max(least_default_gap, std::round(gap_per_run_length * usual_length)));
    search.min_distance = chosen.settle("--min-distance", given.min_distance,
                                        std::round(distance_per_run_length * usual_length));
    search.count = given.max;

    for (double length = options_.min_length.value_or(usual_length);; length = std::ceil(length / 2)) {
      search.min_length = options_.min_length.value_or(length);
      search.votes = given.votes.value_or(search_for_runs(search.grid, length).votes);
      result_ = runs_.find(voters.edges, search);
      if (!wants_more() || length <= shortest_length) break;
    }
    chosen.settle("--min-length", options_.min_length, search.min_length);
    chosen.settle("--votes", given.votes, search.votes);
    chosen.say_for(input.path);
    for (const segment& found : result_) rows.row(input.name, found.x1, found.y1, found.x2, found.y2);
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_segments(canvas, result_); }

 private:
  // Whether a default has left fewer than --max asks for.
  [[nodiscard]] bool wants_more() const {
    return !options_.common.votes && std::ssize(result_) < options_.common.max.value_or(0);
  }

  segments_options options_;
  line_input input_;
  straight_runs runs_;
  std::vector<segment> result_;
};

}  // namespace

action define_segments(flag_set& flags) {
  const auto options = std::make_shared<segments_options>();
  flags.add_number({"--min-length", "L", "A segment's ends are at least L pixels apart"}, options->min_length,
                   0.0, longest_length);
  flags.add_number({"--max-gap", "G", "At most G pixels in a row may be missing from a segment"},
                   options->max_gap, 0.0, longest_length);
  add_line_flags(flags, options->common, "segment");
  flags.set_footer(
      "Prints file,x1,y1,x2,y2, strongest first. The defaults follow the image's size and content, and the\n"
      "command says what it chose.\n\n"
      "Example: muster segments camera.png --draw segments.png");
  return add_batch_flags<segments_command>(flags, options);
}

}  // namespace muster::cli
