#include "draw/histogram_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "draw/chart.hpp"

namespace muster::cli {
namespace {

constexpr double fill_opacity = 0.22;
constexpr double inset_opacity = 0.85;
constexpr double inset_share = 0.4;     // of the canvas's width and height
constexpr double inset_margin = 0.025;  // of its shorter side
constexpr double headroom = 1.05;

cv::Scalar colour_of(const std::string& channel) {
  static const cv::Scalar red{62, 57, 224};
  static const cv::Scalar green{86, 163, 40};
  static const cv::Scalar blue{224, 112, 42};
  static const cv::Scalar gray{92, 78, 68};
  if (channel == "r") return red;
  if (channel == "g") return green;
  return channel == "b" ? blue : gray;
}

double top_count(const image_histogram& histogram) {
  std::uint64_t highest = 1;
  for (const channel_counts& channel : histogram.channels) {
    highest = std::max(highest, std::ranges::max(channel.totals.counts));
  }
  return static_cast<double>(highest) * headroom;
}

// The outline of the bars, from the area's lower left corner to its lower right.
std::vector<cv::Point> outline_of(const std::vector<std::uint64_t>& counts, cv::Size area, double top) {
  const std::int64_t bins = std::ssize(counts);
  const std::int64_t bars = std::min<std::int64_t>(bins, area.width);
  const int floor = area.height - 1;
  std::vector<cv::Point> outline{{0, floor}};
  for (std::int64_t bar = 0; bar < bars; ++bar) {
    const std::uint64_t count =
        *std::max_element(counts.begin() + bar * bins / bars, counts.begin() + (bar + 1) * bins / bars);
    const int y = floor - cvRound(static_cast<double>(count) / top * floor);
    outline.emplace_back(static_cast<int>(bar * (area.width - 1) / bars), y);
    outline.emplace_back(static_cast<int>((bar + 1) * (area.width - 1) / bars), y);
  }
  outline.emplace_back(area.width - 1, floor);
  return outline;
}

void draw_curves(cv::Mat area, const image_histogram& histogram, double top, int thickness) {
  std::vector<std::vector<cv::Point>> outlines;
  for (const channel_counts& channel : histogram.channels) {
    outlines.push_back(outline_of(channel.totals.counts, area.size(), top));
    cv::Mat filled = area.clone();
    cv::fillPoly(filled, std::vector<std::vector<cv::Point>>{outlines.back()}, colour_of(channel.name));
    cv::addWeighted(filled, fill_opacity, area, 1 - fill_opacity, 0, area);
  }
  for (std::size_t index = 0; index < outlines.size(); ++index) {
    cv::polylines(area, outlines[index], false, colour_of(histogram.channels[index].name), thickness);
  }
}

}  // namespace

cv::Mat plot_histogram(const image_histogram& histogram, const std::string& title) {
  const double top = top_count(histogram);
  const std::size_t bins = histogram.channels.front().totals.counts.size();
  chart plot{title,
             {fmt::format("value, in {} bin{}", bins, bins == 1 ? "" : "s"), histogram.range.low,
              histogram.range.high},
             {"pixels", 0, top, 1}};
  draw_curves(plot.area(), histogram, top, chart::line_thickness);
  std::vector<legend_entry> legend;
  legend.reserve(histogram.channels.size());
  for (const channel_counts& channel : histogram.channels)
    legend.push_back({channel.name, colour_of(channel.name)});
  plot.add_legend(legend);
  return plot.finish();
}

void inset_histogram(cv::Mat& canvas, const image_histogram& histogram) {
  const cv::Size size{cvCeil(canvas.cols * inset_share), cvCeil(canvas.rows * inset_share)};
  const int margin = cvFloor(std::min(canvas.cols, canvas.rows) * inset_margin);
  cv::Mat corner =
      canvas(cv::Rect{{canvas.cols - size.width - margin, canvas.rows - size.height - margin}, size});

  // Drawn at one size and then fitted, so that it looks the same on any image.
  const cv::Size drawn_size{1024, 640};
  const cv::Scalar white = cv::Scalar::all(255);
  cv::Mat panel{drawn_size, CV_8UC3, white};
  draw_curves(panel, histogram, top_count(histogram), chart::line_thickness);
  cv::resize(panel, panel, size, 0, 0, cv::INTER_AREA);
  cv::addWeighted(panel, inset_opacity, corner, 1 - inset_opacity, 0, corner);
}

}  // namespace muster::cli
