#pragma once

#include <cstdint>
#include <optional>

#include "histogram/histogram_paths.hpp"
#include "muster/detail/call.hpp"
#include "muster/hough_lines.hpp"

namespace muster::detail {

// The pixels of an edge image, or the points of a list.
struct voters {
  bool listed = false;
  image_view<const std::uint8_t> edges = {};
  list_view<const point> points = {};
  mask_view mask = {};  // null data if there is none
};

struct wanted_lines {
  list_view<line> output;
  std::uint64_t threshold = 0;
  double min_distance = 0;
  std::int64_t count = 0;
};

// One checked call, of one frame or more. hough_lines has voters and lines; its two halves have `counts` in
// place of one of those.
struct lines_job {
  line_space space;
  std::optional<voters> input = {};
  bin_counts_view counts = {};
  bool accumulate = false;  // the voters add to what `counts` holds
  std::optional<wanted_lines> lines = {};
};

void hough_lines_on_cpu(call& call, const lines_job& job);
void hough_lines_on_gpu(call& call, const lines_job& job);

}  // namespace muster::detail
