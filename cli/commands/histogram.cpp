#include "muster/histogram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "console.hpp"
#include "draw/histogram_plot.hpp"
#include "errors.hpp"
#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {
namespace {

constexpr int default_bins = 256;
constexpr int most_bins = 1 << 24;
constexpr value_range unsigned_byte_range{0, 256};
constexpr value_range signed_byte_range{-128, 128};

struct histogram_command_options {
  int bins = default_bins;
  std::optional<number_pair> range;
  bool gray = false;
  std::optional<std::string> plot;
};

// The narrowest range that holds `values` in 256 bins whose width is a power of two, so that every bin takes
// as many integers. It starts at 0 if it can, which gives 12-bit data [0, 4096).
value_range range_for_integers(const value_span& values, int bins) {
  for (std::int64_t width = 1;; width *= 2) {
    const auto step = static_cast<double>(width);
    const double length = std::max<double>(step * default_bins, bins);
    if (values.lowest >= 0 && values.highest < length) return {0, length};
    const double low = std::floor(values.lowest / step) * step;
    if (values.highest < low + length) return {low, low + length};
  }
}

value_range range_for_floats(const value_span& values) {
  if (values.width() == 0) return {values.lowest, values.lowest + std::max(1.0, std::abs(values.lowest))};
  return {values.lowest, std::nextafter(values.highest, std::numeric_limits<double>::infinity())};
}

// The library bins by the exact edge, and this is that edge rounded for printing.
double edge_of(const value_range& range, int edge, int bins) {
  if (edge == 0) return range.low;
  if (edge == bins) return range.high;
  using wide = long double;
  return static_cast<double>((wide{range.low} * (bins - edge) + wide{range.high} * edge) / bins);
}

class histogram_command final : public command {
 public:
  histogram_command(context& context, histogram_command_options options)
      : context_(context), options_(std::move(options)), staging_(context), ranks_(context) {
    if (options_.range && options_.range->first >= options_.range->second) {
      throw usage_error{fmt::format("--range is {} {}; LO must be less than HI", options_.range->first,
                                    options_.range->second)};
    }
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"file", "channel", "low", "high", "count"};
  }

  [[nodiscard]] bool wants_colour() const override { return !options_.gray; }

  [[nodiscard]] std::vector<picture_request> pictures() const override {
    if (!options_.plot) return {};
    const auto plot = [this](const frame& input) {
      return plot_histogram(result_, std::filesystem::path{input.path}.filename().string());
    };
    return {{{"--plot", *options_.plot, "plot"}, plot}};
  }

  void process(const frame& input, table& rows) override {
    const staged_image image = staging_.upload(input.pixels);
    result_.range = choose_range(input, image);
    count(image, input.mask);
    for (const channel_counts& channel : result_.channels) {
      write_rows(input, channel, rows);
      report_uncounted(input, channel);
    }
  }

  void draw(const frame& /*input*/, cv::Mat& canvas) override { inset_histogram(canvas, result_); }

 private:
  value_range choose_range(const frame& input, const staged_image& image) {
    if (options_.range) return {options_.range->first, options_.range->second};
    if (image.type == sample_type::uint8) return unsigned_byte_range;
    if (image.type == sample_type::int8) return signed_byte_range;
    ranks_.survey(image, input.mask);
    const value_span values = ranks_.full_span();
    const value_range range = image.type == sample_type::float32 ? range_for_floats(values)
                                                                 : range_for_integers(values, options_.bins);
    say(input.path, fmt::format("chose --range {} {}, to hold the values present", range.low, range.high));
    return range;
  }

  void count(const staged_image& image, mask_view mask) {
    if (counts_.bins() != options_.bins || counts_.channels() != image.channels) {
      counts_ = bin_counts{context_, options_.bins, image.channels};
    }
    histogram(context_, image.view(), counts_, {.range = result_.range, .mask = mask});
    std::vector<bin_totals> totals = counts_.fetch_batch_sync(context_);
    result_.channels.clear();
    if (image.channels == 1) {
      result_.channels.push_back({"gray", std::move(totals.front())});
      return;
    }
    // OpenCV stores blue first.
    auto stored = totals.rbegin();
    for (const char* name : {"r", "g", "b"}) result_.channels.push_back({name, std::move(*stored++)});
  }

  void write_rows(const frame& input, const channel_counts& channel, table& rows) const {
    const table::text name = rows.encode(channel.name);
    const int bins = options_.bins;
    for (int bin = 0; bin < bins; ++bin) {
      rows.row(input.name, name, edge_of(result_.range, bin, bins), edge_of(result_.range, bin + 1, bins),
               channel.totals.counts[static_cast<std::size_t>(bin)]);
    }
  }

  static void report_uncounted(const frame& input, const channel_counts& channel) {
    const bin_totals& totals = channel.totals;
    if (totals.below + totals.above + totals.nan == 0) return;
    say(input.path, fmt::format("{}: in no bin: {} below, {} above, {} NaN", channel.name, totals.below,
                                totals.above, totals.nan));
  }

  context& context_;
  histogram_command_options options_;
  staging staging_;
  value_ranks ranks_;
  bin_counts counts_;
  image_histogram result_;
};

}  // namespace

action define_histogram(flag_set& flags) {
  const auto options = std::make_shared<histogram_command_options>();
  flags.add_number({"--bins", "N", "The number of even bins (default 256)"}, options->bins, 1, most_bins);
  flags.add_pair({"--range", "LO HI", "Count from LO up to, and not including, HI"}, options->range,
                 -largest_value, largest_value);
  flags.add_switch({"--gray", "", "Count gray values, not red, green and blue"}, options->gray);
  flags.add_path({"--plot", "PNG", "Plot the histogram; for many images, give a FOLDER/", output_group},
                 options->plot);
  flags.set_footer(
      "Prints file,channel,low,high,count for every bin. The range defaults to [0, 256) for 8-bit images,\n"
      "and to the values present for others. Counts below, above and NaN go to standard error.\n\n"
      "Example: muster histogram rocket.jpg --plot histogram.png");
  return add_batch_flags<histogram_command>(flags, options);
}

}  // namespace muster::cli
