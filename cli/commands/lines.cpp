#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/accumulator_plot.hpp"
#include "draw/marks.hpp"
#include "edges/default_votes.hpp"
#include "edges/line_input.hpp"
#include "edges/straight_runs.hpp"
#include "muster/hough_lines.hpp"

namespace muster::cli {
namespace {

// The default --min-distance, as a share of the image's diagonal.
constexpr double distance_share = 0.02;
constexpr double least_default_distance = 5;  // between the two edges of a blurred hairline

// --accumulator holds eight bytes for each, which makes 2 GiB.
constexpr std::int64_t most_drawn_cells = std::int64_t{1} << 28;

struct lines_options {
  line_options common;
  std::optional<double> min_run;
  std::optional<std::string> accumulator;
};

void check_drawable(const line_space& space) {
  if (std::int64_t{space.angles()} * space.rho_bins() > most_drawn_cells) {
    throw std::runtime_error{
        fmt::format("the accumulator is too large to draw: it has {} x {} cells, and the limit is {}; give "
                    "a larger --rho or --theta",
                    space.angles(), space.rho_bins(), most_drawn_cells)};
  }
}

class lines_command final : public command {
 public:
  lines_command(context& context, const lines_options& options)
      : context_(context),
        options_(options),
        input_(context, options.common),
        straight_(context),
        counter_(context) {}

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"file", "rho", "theta_deg", "votes"};
  }

  [[nodiscard]] std::vector<picture_request> pictures() const override {
    if (!options_.accumulator) return {};
    const auto plot = [this](const frame& input) { return plot_votes(input); };
    return {{{"--accumulator", *options_.accumulator, "accumulator"}, plot}};
  }

  void process(const frame& input, table& rows) override {
    const line_options& given = options_.common;
    choices chosen;
    voters_ = input_.prepare(input, chosen);
    if (options_.accumulator) check_drawable(line_space{voters_.edges.extent(), voters_.grid.in_radians()});
    keep_straight_runs(input, chosen);
    const double distance = std::max(least_default_distance, std::ceil(distance_share * diagonal_of(input)));
    const bool chooses_votes = !given.votes && !given.max;
    const hough_lines_options search{
        .grid = voters_.grid.in_radians(),
        .votes = chooses_votes ? fewest_votes_in(input) : given.votes.value_or(0),
        .min_distance = chosen.settle("--min-distance", given.min_distance, distance),
        .count = given.max};
    result_ = min_run_ > 0 ? find_along_runs(input, search) : find(search);
    if (chooses_votes) {
      const std::int64_t threshold =
          std::max(search.votes, readable_votes(result_, diagonal_of(input), min_run_ > 0));
      std::erase_if(result_, [&](const line& found) { return std::cmp_less_equal(found.votes, threshold); });
      chosen.note("--votes", static_cast<double>(threshold));
    }
    chosen.say_for(input.path);
    for (const line& found : result_) {
      rows.row(input.name, voters_.grid.tidy_rho(found.rho), voters_.grid.tidy_degrees(found.theta),
               found.votes);
    }
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_lines(canvas, result_); }

 private:
  std::vector<line> find(const hough_lines_options& search) {
    return collect_sync(context_, lines_,
                        [&](list_view<line> found) { hough_lines(context_, voters_.edges, found, search); });
  }

  // A line through foliage crosses more edge pixels than a dashed line has, so foliage mustn't vote.
  void keep_straight_runs(const frame& input, choices& chosen) {
    min_run_ = options_.min_run.value_or(options_.common.has_own_edges() ? 0 : default_run_length(input));
    if (min_run_ > 0) {
      voting_edges on_runs = voters_;
      runs_ = straight_.keep_only_runs(on_runs, min_run_);
      if (runs_.empty() && must_reach_max()) min_run_ = 0;
      if (min_run_ > 0) voters_ = on_runs;
    }
    chosen.settle("--min-run", options_.min_run, min_run_);
  }

  // Only --votes may leave fewer lines than --max asks for.
  [[nodiscard]] bool must_reach_max() const { return options_.common.max && !options_.common.votes; }

  std::vector<line> find_along_runs(const frame& input, hough_lines_options search) {
    const std::int64_t most = std::exchange(search.count, std::nullopt).value_or(max_items);
    const std::vector<line> candidates = find(search);
    run_follower follower{runs_, min_run_, search.grid, search.min_distance};
    std::vector<bool> follows;
    std::int64_t room = most;
    for (const line& candidate : candidates) {
      follows.push_back(room > 0 && follower.accept(candidate));
      if (follows.back()) --room;
    }
    const std::int64_t followers = most - room;
    if (!must_reach_max()) room = 0;
    std::vector<line> kept;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (follows[index] || room-- > 0) kept.push_back(candidates[index]);
    }
    if (std::ssize(kept) > followers) {
      say(input.path,
          fmt::format("lines that follow straight edges: {}; others were added to reach --max", followers));
    }
    return kept;
  }

  std::int64_t fewest_votes_in(const frame& input) {
    const double density = counter_.count(voters_.edges) / static_cast<double>(input.pixels.total());
    return fewest_votes(diagonal_of(input), density, voters_.grid.rho_step);
  }

  [[nodiscard]] cv::Mat plot_votes(const frame& input) const {
    const line_space space{voters_.edges.extent(), voters_.grid.in_radians()};
    const bin_counts votes{context_, space.rho_bins(), space.angles()};
    hough_accumulate(context_, voters_.edges, votes, {.grid = space.grid()});
    return plot_accumulator(context_, votes.as_image(), space, result_,
                            std::filesystem::path{input.path}.filename().string());
  }

  context& context_;
  lines_options options_;
  line_input input_;
  straight_runs straight_;
  pixel_counter counter_;
  voting_edges voters_;
  double min_run_ = 0;
  std::vector<segment> runs_;  // unless min_run_ is 0
  list<line> lines_;
  std::vector<line> result_;
};

}  // namespace

action define_lines(flag_set& flags) {
  const auto options = std::make_shared<lines_options>();
  add_line_flags(flags, options->common, "line");
  flags.add_number(
      {"--min-run", "L", "Lines must follow edges that run straight for L pixels; 0 for no such test"},
      options->min_run, 0.0, longest_length);
  flags.add_path(
      {"--accumulator", "PNG", "Plot the votes of every line; for many images, give a FOLDER/", output_group},
      options->accumulator);
  flags.set_footer(
      "Prints file,rho,theta_deg,votes, strongest first, for the lines x cos(theta) + y sin(theta) = rho.\n"
      "The defaults follow the image's size and content, and the command says what it chose. With --edges, "
      "or\n"
      "both --low and --high, they include --rho 1 --theta 1 --min-run 0, as in OpenCV.\n\n"
      "Example: muster lines rocket.jpg --draw lines.png");
  return add_batch_flags<lines_command>(flags, options);
}

}  // namespace muster::cli
