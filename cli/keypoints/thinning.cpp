#include "keypoints/thinning.hpp"

#include <utility>

#include "common_flags.hpp"
#include "muster/image.hpp"
#include "muster/keep_per_cell.hpp"
#include "muster/keep_strongest.hpp"

namespace muster::cli {

void add_thinning_flags(flag_set& flags, thinning& options) {
  flags.add_number(
      {"--min-distance", "D", "Drop a corner closer than D pixels to a stronger one that is kept"},
      options.min_distance, 0.0, longest_length);
  flags.add_number({"--grid", "PX", "Keep the strongest in each square of this side"}, options.grid, 1,
                   max_side);
  flags.add_number({"--per-cell", "N", "How many to keep in each square (default 1)"}, options.per_cell,
                   std::int64_t{1}, max_items);
  add_max_flag(flags, options.max);
}

void thinner::apply(const thinning& cuts, list<keypoint>& keypoints) {
  if (spare_.batch() == 0 || spare_.capacity() < keypoints.capacity()) {
    spare_ = {};  // so that the two are never held at once
    spare_ = list<keypoint>{context_, keypoints.capacity()};
  }
  const auto rank = [&](const keep_strongest_options& options) {
    keep_strongest(context_, keypoints.view(), spare_, options);
    std::swap(keypoints, spare_);
  };
  if (!cuts.grid) {
    rank({.count = cuts.max, .min_distance = cuts.min_distance});
    return;
  }
  if (cuts.min_distance > 0) rank({.min_distance = cuts.min_distance});
  keep_per_cell(context_, keypoints.view(), spare_,
                {.cell_size = *cuts.grid, .count = cuts.per_cell.value_or(1)});
  std::swap(keypoints, spare_);
  rank({.count = cuts.max});
}

}  // namespace muster::cli
