#pragma once

// The scratch that choosing corners takes, from the image's size and the options alone.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/backend.hpp"
#include "corners/choice.hpp"

namespace muster::detail {

// How much a choice can involve, whatever the pixels are.
struct choice_bounds {
  double distance;
  float least_square;
  std::int64_t inner_pixels;
  std::int64_t depth;
  ranking_request request;
};

inline choice_bounds bounds_of(extent size, double min_distance, std::int64_t count,
                               std::int64_t output_capacity) {
  const double distance = std::min<double>(min_distance, size.width + size.height);
  const auto least_square = static_cast<float>(std::ceil(distance * distance));
  const bool spaced = least_square > 1;
  const std::int64_t inner_pixels = std::int64_t{size.width - 2} * (size.height - 2);
  std::int64_t depth = std::min({count, output_capacity, inner_pixels});
  if (spaced) {
    // A square of this side holds one corner at most, and a corner drops only those in the square round it.
    const auto cell = std::max(static_cast<std::int64_t>(distance / 1.5), std::int64_t{1});
    const auto round = 2 * static_cast<std::int64_t>(std::ceil(distance)) - 1;
    count = std::min(count,
                     divide_up<std::int64_t>(size.width, cell) * divide_up<std::int64_t>(size.height, cell));
    depth = count <= inner_pixels / (round * round) ? count * round * round : inner_pixels;
  }
  // With this much room to spare, a photograph's candidates seldom need a cut.
  constexpr std::int64_t pixels_per_spare_key = 32;
  constexpr std::int64_t fewest_spare_keys = 4096;
  const std::int64_t spare = std::max({depth / 2, inner_pixels / pixels_per_spare_key, fewest_spare_keys});
  return {distance,
          least_square,
          inner_pixels,
          depth,
          {std::min(depth + spare, inner_pixels), output_capacity, size.batch, count, spaced}};
}

struct choice_scratch {
  corner_choice choice;
  image_view<float> response;
  std::int64_t bytes_to_zero;  // from the keys' states on
};

inline choice_scratch plan_choice(const call& call, scratch_plan& plan, extent size,
                                  const choice_bounds& bounds) {
  const int batch = size.batch;
  const ranking_request& request = bounds.request;
  const memory_kind memory = call.backend().memory();
  const bool may_overflow = request.key_capacity < bounds.inner_pixels;
  corner_search search{};
  search.size = size;
  search.depth = bounds.depth;
  search.packing.x_bits = std::bit_width(size.width - 1U);
  search.packing.position_bits = search.packing.x_bits + std::bit_width(size.height - 1U);

  auto* states = plan.take<list_state>(batch);
  search.totals = may_overflow ? plan.take<list_state>(batch) : states;
  search.strongest = plan.take<std::int32_t>(batch);
  search.cuts = may_overflow && call.on_gpu() ? plan.take<cut_counters>(batch) : nullptr;
  const std::int64_t bytes_to_zero = plan.bytes();

  constexpr int row_multiple = 4;
  const int pitch = divide_up(size.width, row_multiple) * row_multiple;
  const image_view<float> response{
      plan.take<float>(std::int64_t{pitch} * size.height * batch), memory, {pitch, size.height, batch}};
  search.response = response;
  search.keys = {plan.take<corner_key>(request.key_capacity * batch), states, memory, request.key_capacity,
                 batch};
  ranking<corner_key> order = plan_ranking<corner_key>(call, plan, request);
  order.uncut = search.totals;
  const corner_distance rule{search.packing, bounds.least_square};
  return {{search, order, plan_buckets(plan, request, rule, bounds.distance)}, response, bytes_to_zero};
}

}  // namespace muster::detail
