#pragma once

#include <cstdint>
#include "core/sample_keys.hpp"
#include "core/spacing_buckets.hpp"
#include "hough_circles/centre_votes.hpp"
#include "hough_circles/outline.hpp"
#include "muster/detail/call.hpp"
#include "muster/hough_circles.hpp"

namespace muster::detail {

// What makes a circle.
struct circle_rules {
  float min_radius;
  float max_radius;
  float min_score;
  float tolerance;
};

// A circle that has claimed its points.
struct claimant {
  outline shape;
  float score;
  std::uint64_t claim;
};

// Results go by highest score, then by largest radius, then from the top, then from the left.
struct alignas(16) circle_key {
  circle item;

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const circle_key& other, bool or_equal = false) const {
    return words_precede(
        {word_of(other.item.score), word_of(other.item.radius), word_of(item.y), word_of(item.x)},
        {word_of(item.score), word_of(item.radius), word_of(other.item.y), word_of(other.item.x)}, or_equal);
  }

  MUSTER_HOST_DEVICE static std::uint32_t word_of(float value) {
    return key_of_float_bits(same_bits<std::uint32_t>(value));
  }
};

struct circle_of_key {
  MUSTER_HOST_DEVICE circle operator()(int /*frame*/, const circle_key& key) const { return key.item; }
};

// The rule of min_distance.
struct centre_distance {
  using shape = circle;

  float min_distance;

  MUSTER_HOST_DEVICE static circle shape_of(int /*frame*/, const circle_key& key) { return key.item; }
  MUSTER_HOST_DEVICE static point position(const circle& item) {
    return {static_cast<int>(item.x), static_cast<int>(item.y)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool near(const circle& weaker, const circle& stronger) const {
    const float dx = weaker.x - stronger.x;
    const float dy = weaker.y - stronger.y;
    const float squared = times(dx, dx) + times(dy, dy);
    if (squared >= times(min_distance, min_distance)) return false;
    const float concentric = larger(2.0F, times(smaller(weaker.radius, stronger.radius), 0.05F));
    return squared > times(concentric, concentric);
  }
};

// What the stages hand on to each other.
struct circle_stages {
  image_view<std::uint8_t> edges;
  edge_squares squares;
  std::uint64_t* claims;  // the best claim on each of the squares' points
  list_view<centre_candidate> candidates;
  list_view<claimant> claimants;
  list_view<circle_key> found;  // in no order

  MUSTER_HOST_DEVICE void empty_lists(int frame) const {
    candidates.states()[frame] = {};
    claimants.states()[frame] = {};
    found.states()[frame] = {};
  }
};

// One checked and planned search, on frames that have pixels.
struct circles_job {
  circle_rules rules;
  radius_levels levels;
  circle_stages stages;
  ranking<circle_key> order;
  bucket_geometry<centre_distance> spacing;
  list_view<circle> circles;

  // On a CPU, cpu_workspace_ints for each of the workers.
  int* workspaces;
  int workers;
};

int cpu_workers(const call& call, extent size);
std::int64_t cpu_workspace_ints(const radius_levels& levels);

// These go on from stages.edges.
void circles_on_cpu(const call& call, image_view<const std::uint8_t> image, const circles_job& job);
void circles_on_cpu(const call& call, image_view<const std::uint16_t> image, const circles_job& job);
void circles_on_gpu(const call& call, image_view<const std::uint8_t> image, const circles_job& job);
void circles_on_gpu(const call& call, image_view<const std::uint16_t> image, const circles_job& job);

}  // namespace muster::detail
