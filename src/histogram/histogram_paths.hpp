#pragma once

#include <optional>

#include "histogram/binning.hpp"
#include "histogram/edges.hpp"
#include "muster/detail/call.hpp"
#include "muster/histogram.hpp"

namespace muster::detail {

// One checked histogram of an input that isn't empty.
struct histogram_job {
  region pixels;
  int sample_size = 1;
  int channels = 1;
  mask_view mask;  // null data if there is none
  bin_counts_view counts;
  bool accumulate = false;

  // Without an integer_binner, the path fills a table from `edges` and points `by_table` at it.
  std::optional<integer_binner> by_integers;
  table_binner by_table;
  edge_rule edges;
};

// options.range or options.edges, or else the whole range of an integer type.
edge_rule checked_edges(const call& call, const histogram_options& options, sample_type type, int bins);

void histogram_on_cpu(call& call, const histogram_job& job);
void histogram_on_gpu(call& call, const histogram_job& job);

inline void zero_counts(const call& call, const bin_counts_view& counts) {
  call.zero(counts.data(), static_cast<std::size_t>(region_of(counts).frame_stride * counts.batch()));
}

}  // namespace muster::detail
