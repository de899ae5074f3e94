#include <algorithm>
#include <cmath>
#include <filesystem>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "draw/accumulator_plot.hpp"
#include "draw/marks.hpp"
#include "edges/line_input.hpp"
#include "edges/straight_runs.hpp"
#include "muster/hough_lines.hpp"

namespace muster::cli {
namespace {

// Default lengths, as shares of the image's diagonal.
constexpr double distance_share = 0.02;
constexpr double shortest_line_share = 0.04;

// The default --votes lets about this many lines through, while it stays between these shares of the
// strongest line's votes.
constexpr std::int64_t readable_lines = 30;
constexpr double least_share_of_strongest = 0.15;
constexpr double most_share_of_strongest = 0.5;

constexpr double fewest_default_votes = 10;

// Among a million lines, chance gives hardly any this many standard deviations more votes than the mean.
constexpr double chance_deviations = 6;

// --accumulator holds eight bytes for each, which makes 2 GiB.
constexpr std::int64_t most_drawn_cells = std::int64_t{1} << 28;

struct lines_options {
  line_options common;
  std::optional<double> min_run;
  std::optional<std::string> accumulator;
};

class lines_command final : public command {
 public:
  lines_command(context& context, const lines_options& options)
      : context_(context),
        options_(options),
        input_(context, options.common),
        runs_(context),
        counter_(context) {}

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"file", "rho", "theta_deg", "votes"};
  }

  [[nodiscard]] std::vector<picture_request> pictures() const override {
    if (!options_.accumulator) return {};
    const auto plot = [this](const frame& input) { return plot_votes(input); };
    return {{"--accumulator", *options_.accumulator, "accumulator", plot}};
  }

  void process(const frame& input, table& rows) override {
    const line_options& given = options_.common;
    choices chosen;
    voters_ = input_.prepare(input, chosen);
    keep_straight_runs(input, chosen);
    hough_lines_options search{.grid = voters_.grid.in_radians(),
                               .threshold = given.votes.value_or(0),
                               .min_distance = chosen.settle("--min-distance", given.min_distance,
                                                             std::ceil(distance_share * diagonal_of(input))),
                               .count = given.max};
    if (!given.votes && !given.max) {
      search.threshold = choose_votes(input, search);
      chosen.note("--votes", static_cast<double>(search.threshold));
    }
    chosen.say_for(input.path);

    result_ = find(search);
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
    const double automatic = options_.common.has_own_edges() ? 0 : default_run_length(input);
    double length = options_.min_run.value_or(automatic);
    if (length > 0) {
      const edge_view straight = runs_.edges_on(voters_, length);
      // Where nothing is straight, --max still asks for the best that there is.
      if (!options_.min_run && options_.common.max && counter_.count(straight) == 0) {
        length = 0;
      } else {
        voters_.edges = straight;
      }
    }
    chosen.settle("--min-run", options_.min_run, length);
  }

  std::int64_t choose_votes(const frame& input, hough_lines_options search) {
    const double diagonal = diagonal_of(input);
    const double density = counter_.count(voters_.edges) / static_cast<double>(input.pixels.total());
    const double by_chance = density * diagonal * voters_.grid.rho_step;
    const double least = std::max({fewest_default_votes, shortest_line_share * diagonal,
                                   by_chance + chance_deviations * std::sqrt(by_chance)});
    search.threshold = std::llround(least);
    search.count = readable_lines;
    const std::vector<line> best = find(search);
    if (best.empty()) return search.threshold;

    const auto strongest = static_cast<double>(best.front().votes);
    const double crowded =
        std::ssize(best) == readable_lines ? static_cast<double>(best.back().votes - 1) : 0;
    const double by_rank =
        std::clamp(crowded, least_share_of_strongest * strongest, most_share_of_strongest * strongest);
    return std::llround(std::max(least, by_rank));
  }

  [[nodiscard]] cv::Mat plot_votes(const frame& input) const {
    const line_space space{voters_.edges.extent(), voters_.grid.in_radians()};
    if (std::int64_t{space.angles()} * space.rho_bins() > most_drawn_cells) {
      throw std::runtime_error{
          fmt::format("the accumulator is too large to draw: it has {} x {} cells, and the limit is {}; give "
                      "a larger --rho or --theta",
                      space.angles(), space.rho_bins(), most_drawn_cells)};
    }
    const bin_counts votes{context_, space.rho_bins(), space.angles()};
    hough_accumulate(context_, voters_.edges, votes, {.grid = space.grid()});
    return plot_accumulator(context_, votes.as_image(), space, result_,
                            std::filesystem::path{input.path}.filename().string());
  }

  context& context_;
  lines_options options_;
  line_input input_;
  straight_runs runs_;
  pixel_counter counter_;
  voting_edges voters_;
  list<line> lines_;
  std::vector<line> result_;
};

}  // namespace

action define_lines(flag_set& flags) {
  const auto options = std::make_shared<lines_options>();
  add_line_flags(flags, options->common, "line");
  flags.add_number({"--min-run", "L", "Only edges that run straight for L pixels vote; 0 lets all vote"},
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
