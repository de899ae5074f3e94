#pragma once

// From a response to a list of corners, for both back ends. The candidates are gathered as keys, cut down to
// those that can matter, and then ranked and spaced.

#include <cstdint>

#include "core/spacing_buckets.hpp"
#include "corners/response.hpp"

namespace muster::detail {

// A candidate's strength, y and x in one number, complemented so that the strongest is the least.
struct corner_key {
  std::uint64_t weakness;

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const corner_key& other, bool or_equal = false) const {
    // No key is 0, since the strongest score is finite.
    return weakness - (or_equal ? 1 : 0) < other.weakness;
  }
};

// Packs keys and unpacks them. max_corner_pixels leaves a position 32 bits at most.
struct corner_packing {
  int x_bits;
  int position_bits;

  [[nodiscard]] MUSTER_HOST_DEVICE corner_key key(std::int32_t strength, int x, int y) const {
    const std::uint32_t position = static_cast<std::uint32_t>(y) << x_bits | static_cast<std::uint32_t>(x);
    return {~(static_cast<std::uint64_t>(strength) << position_bits | position)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE point pixel_of(const corner_key& key) const {
    const auto position =
        static_cast<std::uint32_t>(~key.weakness & ((std::uint64_t{1} << position_bits) - 1));
    return {static_cast<int>(position & ((1U << x_bits) - 1)), static_cast<int>(position >> x_bits)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE float score_of(const corner_key& key) const {
    return same_bits<float>(static_cast<std::uint32_t>(~key.weakness >> position_bits));
  }

  MUSTER_HOST_DEVICE keypoint operator()(int /*frame*/, const corner_key& key) const {
    const point at = pixel_of(key);
    return {static_cast<float>(at.x), static_cast<float>(at.y), score_of(key)};
  }
};

// In floats, as OpenCV has it, which is exact for distances up to 4,096.
struct corner_distance {
  struct alignas(8) shape {
    float x;
    float y;
  };

  corner_packing packing;
  float least_square;  // of a distance between two that are kept

  [[nodiscard]] MUSTER_HOST_DEVICE shape shape_of(int frame, const corner_key& key) const {
    const keypoint corner = packing(frame, key);
    return {corner.x, corner.y};
  }
  [[nodiscard]] MUSTER_HOST_DEVICE static point position(shape at) {
    return {static_cast<int>(at.x), static_cast<int>(at.y)};
  }
  [[nodiscard]] MUSTER_HOST_DEVICE bool near(shape a, shape b) const {
    return times(a.x - b.x, a.x - b.x) + times(a.y - b.y, a.y - b.y) < least_square;
  }
};

// What a GPU needs to cut a frame's candidates down: a histogram for each digit of the keys.
struct cut_counters {
  static constexpr int digit_bits = 10;
  static constexpr int bins = 1 << digit_bits;
  static constexpr int most_passes = divide_up(64, digit_bits);

  std::int32_t histograms[most_passes][bins];
  task_counters tasks;
};

// The candidates of a batch. Frames are 3 × 3 or more.
struct corner_search {
  image_view<const float> response;  // each row is aligned to 4 scores, and is a multiple of 4 long
  extent size;                       // the image's
  mask_view mask;
  double quality;
  corner_packing packing;
  std::int64_t depth;  // how many of a frame's best candidates can matter

  // The keys get every candidate if they fit, and else the best `depth` or more. The rest starts at zero.
  list_view<corner_key> keys;
  list_state* totals;  // counts every candidate
  std::int32_t* strongest;
  cut_counters* cuts;  // null on a CPU, and if the keys can't overflow

  // What a candidate scores above.
  [[nodiscard]] MUSTER_HOST_DEVICE float threshold(int frame) const {
    return static_cast<float>(times(static_cast<double>(same_bits<float>(strongest[frame])), quality));
  }
};

struct corner_choice {
  corner_search search;
  ranking<corner_key> order;
  bucket_geometry<corner_distance> spacing;
};

void choose_on_cpu(call& call, const corner_choice& choice, list_view<keypoint> corners);
void choose_on_gpu(call& call, const corner_choice& choice, list_view<keypoint> corners);

}  // namespace muster::detail
