#include "draw/accumulator_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <span>

#include "degrees.hpp"
#include "draw/chart.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

constexpr double degrees_per_tick = 30;  // where that makes a fair number of them
constexpr int ring_radius = 5 * chart::oversampling;

// More rings would hide the votes.
constexpr std::size_t most_rings = 100;

// The bins that a pixel can vote for: an accumulator has room for width + height, and not just the diagonal.
cv::Range reachable_bins(const line_space& space) {
  const int reach = cvCeil(std::hypot(space.image().width, space.image().height) / space.grid().rho_step);
  return {std::max(0, space.zero_bin() - reach), std::min(space.rho_bins(), space.zero_bin() + reach + 1)};
}

// The items that fall to one of `parts`; at least one.
cv::Range share_of(std::int64_t items, int part, int parts) {
  const auto first = static_cast<int>(items * part / parts);
  return {first, std::max(first + 1, static_cast<int>(items * (part + 1) / parts))};
}

// The highest vote under each pixel, with theta to the right and rho upward. A column's angles are fetched at
// a time, so that the host needn't hold a second accumulator.
cv::Mat_<float> highest_votes(context& context, image_view<const std::uint64_t> votes, cv::Size size) {
  cv::Mat_<float> highest(size, 0);
  for (int x = 0; x < size.width; ++x) {
    const cv::Range angles = share_of(votes.height(), x, size.width);
    const std::vector<std::uint64_t> cells =
        download_sync(context, votes.crop(0, angles.start, votes.width(), angles.size()));
    for (int angle = 0; angle < angles.size(); ++angle) {
      for (int y = 0; y < size.height; ++y) {
        const cv::Range bins = share_of(votes.width(), size.height - 1 - y, size.height);
        const auto under =
            std::span{cells}.subspan(std::int64_t{angle} * votes.width() + bins.start, bins.size());
        highest(y, x) = std::max(highest(y, x), static_cast<float>(std::ranges::max(under)));
      }
    }
  }
  return highest;
}

// Shares from 0 to 1. The root shows the faint curves of single pixels beside the peaks.
cv::Mat colours_of(const cv::Mat& shares) {
  cv::Mat colours;
  cv::sqrt(shares, colours);
  colours.convertTo(colours, CV_8U, top_of_8_bits);
  cv::applyColorMap(colours, colours, cv::COLORMAP_INFERNO);
  return colours;
}

legend_entry legend_for(double share, const std::string& label) {
  return {label, colours_of(cv::Mat_<float>(1, 1, static_cast<float>(share))).at<cv::Vec3b>(0)};
}

// From the outer edge of the first cell to that of the last.
axis axis_over(const std::string& label, double first, double step, int cells) {
  return {label, first - step / 2, first + (cells - 0.5) * step};
}

}  // namespace

cv::Mat plot_accumulator(context& context, image_view<const std::uint64_t> votes, const line_space& space,
                         const std::vector<line>& lines, const std::string& title) {
  const line_grid& grid = space.grid();
  const cv::Range bins = reachable_bins(space);
  axis theta =
      axis_over("theta, in degrees", to_degrees(grid.min_theta), to_degrees(grid.theta_step), space.angles());
  const double intervals = (theta.high - theta.low) / degrees_per_tick;
  if (intervals > 2 && intervals < 7) theta.fixed_step = degrees_per_tick;
  const axis rho = axis_over("rho", space.rho(bins.start), grid.rho_step, bins.size());
  chart plot{title, theta, rho};
  cv::Mat area = plot.area();

  const cv::Mat highest = highest_votes(context, votes.crop(bins.start, 0, bins.size(), votes.height()),
                                        area.size() / chart::oversampling);
  const double most = std::max(1.0, cv::norm(highest, cv::NORM_INF));
  cv::resize(colours_of(highest / most), area, area.size(), 0, 0, cv::INTER_NEAREST);

  const cv::Scalar cyan{255, 235, 40};
  for (const line& found : std::span{lines}.first(std::min(lines.size(), most_rings))) {
    const double x = (to_degrees(found.theta) - theta.low) / (theta.high - theta.low);
    const double y = (rho.high - found.rho) / (rho.high - rho.low);
    cv::circle(area, {cvRound(x * area.cols), cvRound(y * area.rows)}, ring_radius, cyan,
               chart::oversampling);
  }
  const double quarter = std::round(most / 4);
  plot.add_legend({{"a line found", cyan},
                   legend_for(0, "0"),
                   legend_for(quarter / most, fmt::format("{}", quarter)),
                   legend_for(1, fmt::format("{} votes", most))});
  return plot.finish();
}

}  // namespace muster::cli
