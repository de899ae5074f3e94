#pragma once

// The geometry that spacing.hpp needs for keypoints. Their coordinates are any floats, so the buckets follow
// the distance down below a pixel, and go on past any image. Each then holds only a few of those kept.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "core/keypoint_key.hpp"
#include "core/spacing_buckets.hpp"

namespace muster::detail {

struct alignas(8) keypoint_position {
  float x;
  float y;

  [[nodiscard]] MUSTER_HOST_DEVICE bool is_finite() const {
    return fabsf(x) <= FLT_MAX && fabsf(y) <= FLT_MAX;
  }
};

struct keypoint_distance {
  double squared;
  double buckets_per_pixel;  // a bucket is a little over twice the distance across
  float reach;               // at least the distance

  static keypoint_distance of(double min_distance) {
    // Floats that differ are further apart than the first and closer than the second, so no result changes.
    const double distance = std::clamp(min_distance, 0x1p-150, 0x1p130);
    constexpr double room_for_rounding = 1 + 0x1p-16;
    const float reach =
        distance < FLT_MAX ? std::nextafter(static_cast<float>(distance), INFINITY) : INFINITY;
    return {distance * distance, 1 / (2 * distance * room_for_rounding), reach};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool near(const keypoint_position& a, const keypoint_position& b) const {
    // Most pairs end here, with no doubles, which many GPUs are slow at.
    if (!(fabsf(a.x - b.x) <= reach && fabsf(a.y - b.y) <= reach)) return false;
    const double dx = static_cast<double>(a.x) - b.x;
    const double dy = static_cast<double>(a.y) - b.y;
    return times(dx, dx) + times(dy, dy) < squared;
  }

  // Filed with a shift of half a bucket, all that is near a coordinate is in its unshifted bucket or the
  // next.
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t bucket_of(float coordinate, double shift) const {
    // Further out, floats are many buckets apart, and so near only to their equals.
    constexpr double last_bucket = 0x1p28;
    const double bucket = times(double{coordinate}, buckets_per_pixel);
    if (fabs(bucket) > last_bucket) return same_bits<std::uint32_t>(coordinate);
    return static_cast<std::uint32_t>(static_cast<int>(floor(bucket + shift)));
  }
};

// bucket_lists spreads a patch of buckets evenly, but a wide lattice can fall into a few of its lists. So
// each patch is moved by a hash of where it is.
struct keypoint_index {
  static constexpr std::uint32_t patch_side = 2048;

  keypoint_distance distance;
  bucket_lists<keypoint_position> lists;

  [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const { return lists.words_to_zero(); }

  [[nodiscard]] MUSTER_HOST_DEVICE bool crowded(const keypoint_position& weaker) const {
    if (!weaker.is_finite()) return false;
    const auto is_near = [&](const keypoint_position& kept) { return distance.near(weaker, kept); };
    const std::uint32_t column = distance.bucket_of(weaker.x, 0);
    const std::uint32_t row = distance.bucket_of(weaker.y, 0);
    if ((column + 1) % patch_side != 0 && (row + 1) % patch_side != 0) {
      const point place = place_of(column, row);
      return lists.any_in_square(place.x, place.y, is_near);
    }
    for (std::uint32_t corner = 0; corner < 4; ++corner) {
      const point place = place_of(column + corner % 2, row + corner / 2);
      if (lists.any(place.x, place.y, is_near)) return true;
    }
    return false;
  }

  MUSTER_HOST_DEVICE void keep(const keypoint_position& kept) const {
    if (!kept.is_finite()) return;
    const point place = place_of(distance.bucket_of(kept.x, 0.5), distance.bucket_of(kept.y, 0.5));
    lists.add(place.x, place.y, kept);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE static point place_of(std::uint32_t column, std::uint32_t row) {
    std::uint64_t hash = (std::uint64_t{row / patch_side} << 32 | column / patch_side) * golden_step;
    hash = (hash ^ hash >> 32) * golden_step;
    // 30 bits leave room in an int for the patch.
    return {static_cast<int>((hash >> 34) + column % patch_side), static_cast<int>(row % patch_side)};
  }
};

struct keypoint_geometry : keypoint_distance {
  using shape = keypoint_position;

  bucket_store<shape> store;

  static keypoint_geometry plan(scratch_plan& plan, const ranking_request& request, double min_distance) {
    const std::int64_t most_kept = std::min(request.key_capacity, request.count);
    return {of(min_distance), bucket_store<shape>::plan(plan, most_kept, request.spaced ? request.batch : 0)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE static shape shape_of(int /*frame*/, const keypoint_key& key) {
    return {float_of_key(key.x), float_of_key(key.y)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE keypoint_index index_of(int frame, std::int64_t most_kept) const {
    return {*this, store.of_at_most(frame, most_kept)};
  }
};

}  // namespace muster::detail
