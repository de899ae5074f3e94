#pragma once

#include <cstdint>

#include "core/ranking.hpp"
#include "hough_segments/nearness.hpp"
#include "hough_segments/workspace.hpp"

namespace muster::detail::segments {

// One checked search, on frames that aren't empty, with all of its scratch.
struct search_job {
  image_view<const std::uint8_t> edges;
  mask_view mask;  // null data if there is none
  list_view<segment> output;
  workspace work;
  ranking<segment_key> order;
  segment_geometry geometry;
};

void search_on_cpu(const call& call, const search_job& job);
void search_on_gpu(const call& call, const search_job& job);

}  // namespace muster::detail::segments
