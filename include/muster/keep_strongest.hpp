#pragma once

#include <cstdint>
#include <optional>

#include "muster/list.hpp"

namespace muster {

struct keep_strongest_options {
  /// How many to keep in each frame. The default keeps them all, and so only sorts.
  std::optional<std::int64_t> count = {};

  /// Going from the strongest down, a keypoint is dropped if it is strictly closer than this to one that was
  /// kept, and `count` applies to those left. 0 keeps them all. Closer means dx² + dy² < min_distance², with
  /// each step rounded to double. Equal positions are closer than any distance, and a keypoint with a NaN or
  /// infinite coordinate is close to none.
  double min_distance = 0;
};

/// The exact best `count` keypoints of each frame, strongest first. Equal scores go by position, smaller y
/// and then smaller x, so the input's order doesn't matter. NaN scores come last, in the order of
/// their bits, and −0 is below +0.
/// If the input had lost items, the output is the best of those stored and is marked incomplete.
/// The least of `count` and the two capacities is at most 400 million. With a minimum distance, so is the
/// input's capacity.
void keep_strongest(context& context, list_view<const keypoint> input, list_view<keypoint> strongest,
                    const keep_strongest_options& options = {});

}  // namespace muster
