#pragma once

// Choosing among any detector's keypoints.

#include <cstdint>
#include <optional>

#include "flags.hpp"
#include "muster/list.hpp"

namespace muster::cli {

// The cuts, in the order in which they apply.
struct thinning {
  double min_distance = 0;
  std::optional<int> grid = {};
  std::optional<std::int64_t> per_cell = {};
  std::optional<std::int64_t> max = {};

  [[nodiscard]] bool cuts() const { return min_distance > 0 || grid || max; }
};

void add_thinning_flags(flag_set& flags, thinning& options);

class thinner {
 public:
  explicit thinner(context& context) : context_(context) {}

  // Leaves in `keypoints` those that pass every cut, strongest first. It may get other memory.
  void apply(const thinning& cuts, list<keypoint>& keypoints);

 private:
  context& context_;
  list<keypoint> spare_;
};

}  // namespace muster::cli
