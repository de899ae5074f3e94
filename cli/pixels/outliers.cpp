#include "pixels/outliers.hpp"

#include <opencv2/core.hpp>

namespace muster::cli {
namespace {

// An end value is lone if it is this many of the others' widths from them.
constexpr double lone_gap = 2;

cv::Mat admitted_within(const frame& input, const value_span& limits) {
  cv::Mat admitted;
  cv::inRange(input.pixels, limits.lowest, limits.highest, admitted);
  if (!input.host_mask.empty()) admitted &= input.host_mask;
  return admitted;
}

value_span span_of(const cv::Mat& pixels, const cv::Mat& admitted) {
  value_span span;
  cv::minMaxIdx(pixels, &span.lowest, &span.highest, nullptr, nullptr, admitted);
  return span;
}

}  // namespace

value_span values_within(const frame& input, const value_span& limits) {
  return span_of(input.pixels, admitted_within(input, limits));
}

value_span without_lone_extreme(const frame& input, const value_span& all) {
  const cv::Mat admitted = admitted_within(input, all);
  for (const double end : {all.lowest, all.highest}) {
    const value_span rest = span_of(input.pixels, admitted & (input.pixels != end));
    if (rest.width() > 0 && all.width() - rest.width() > lone_gap * rest.width()) return rest;
  }
  return all;
}

}  // namespace muster::cli
