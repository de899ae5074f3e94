#include "muster/hough_segments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "hough_segments/segments_paths.hpp"
#include "line_grid/checked_space.hpp"

namespace muster::detail::segments {
namespace {

// Longer than any segment, in pixels.
constexpr double out_of_reach = 2.0 * max_hough_side;

search_rules rules_of(const hough_segments_options& options) {
  const double min_length = std::min(options.min_length, out_of_reach);
  const int max_gap = static_cast<int>(std::min<double>(options.max_gap, max_hough_side));
  const int least_votes = static_cast<int>(std::clamp<std::int64_t>(options.votes, 1, max_hough_side)) + 1;

  // Each stroke, or the gap after it, must hold the middle of a window.
  const int least_rows = std::max(least_votes, static_cast<int>(min_length / std::numbers::sqrt2) + 1);
  const auto step =
      static_cast<int>(std::bit_floor<unsigned>(std::clamp(std::max(least_rows, max_gap + 1), 4, 16)));

  const line_grid& grid = options.grid;
  const direction<double> normal = direction_of((grid.min_theta + grid.max_theta) / 2);
  const double half_range = (grid.max_theta - grid.min_theta + grid.theta_step) / 2;
  const double sine = half_range < std::numbers::pi / 2 ? direction_of(half_range).sine : std::numbers::sqrt2;
  return {.tolerance = static_cast<int>(
              std::clamp<double>(grid.rho_step, min_segment_tolerance, max_segment_tolerance) * one_pixel),
          .max_gap = max_gap,
          .least_votes = least_votes,
          .least_squared_length = static_cast<std::int64_t>(std::ceil(min_length * min_length)),
          .window_step = step,
          .least_seed_votes = std::max(std::min(least_votes / 2, 2 * step / (max_gap + 2)), 2),
          .normal_x = normal.cosine,
          .normal_y = normal.sine,
          .most_squared_sine = sine * sine};
}

// A segment owns more than half of its votes, and a cell of claims gives its owner two at most.
std::int64_t most_votes_in_all(const workspace& work) {
  return std::int64_t{work.tiles()} * workspace::claims_per_tile * 4;
}

workspace plan_workspace(scratch_plan& plan, extent size, memory_kind memory, const search_rules& rules) {
  workspace work{};
  work.rules = rules;
  work.size = size;
  work.tiles_across = divide_up(size.width, lane_count);
  work.tiles_down = divide_up(size.height, lane_count);
  work.steep_windows = (divide_up(size.height, rules.window_step) + 1) * work.tiles_across;
  work.flat_windows = (divide_up(size.width, rules.window_step) + 1) * work.tiles_down;

  const std::int64_t batch = size.batch;
  const std::int64_t most_seeds = std::int64_t{work.windows()} * most_seeds_per_window;
  const std::int64_t most_keys = std::min(most_seeds, most_votes_in_all(work) / rules.least_votes);
  work.words = plan.take<bits>(batch * 2 * work.tiles() * lane_count);
  work.seed_slopes = plan.take<std::uint8_t>(batch * work.windows() * lane_count);
  work.claims = plan.take<std::uint64_t>(batch * work.tiles() * workspace::claims_per_tile);
  work.seeds = plan.take<seed>(batch * most_seeds);
  work.candidates = plan.take<candidate>(batch * most_seeds);
  work.lengths = plan.take<list_lengths>(1);
  work.keys = {plan.take<segment_key>(batch * most_keys), plan.take<list_state>(batch), memory, most_keys,
               size.batch};
  return work;
}

segment_geometry plan_geometry(scratch_plan& plan, const workspace& work, const ranking_request& request,
                               double min_distance) {
  constexpr int least_side_bits = 6;
  constexpr int votes_per_piece = 8;
  const double distance = std::min(min_distance, out_of_reach);
  const int reach = static_cast<int>(std::ceil(distance));

  // A segment has a vote for every 2 × (max_gap + 1) rows, which bounds the pieces that it is filed in.
  int side_bits = least_side_bits;
  while (1 << side_bits < std::max(2 * reach + 1, 2 * votes_per_piece * (work.rules.max_gap + 1)))
    ++side_bits;
  const std::int64_t most_pieces =
      std::min(request.key_capacity, request.count) + most_votes_in_all(work) / votes_per_piece;
  return {{distance * distance, reach, side_bits},
          bucket_store<segment_geometry::shape>::plan(plan, most_pieces, request.spaced ? request.batch : 0)};
}

void search(context& context, image_view<const std::uint8_t> edges, list_view<segment> output,
            const hough_segments_options& options) {
  call call{context, "hough_segments"};
  call.check_image("edges", region_of(edges));
  check_hough_extent(call, "edges", edges.extent());
  call.check("segments", output.raw(), edges.batch());
  const mask_view mask = call.check_mask(options.mask, region_of(edges), true);
  call.check_apart("segments", output.raw(), "edges", region_of(edges));
  call.check_apart("segments", output.raw(), "options.mask", region_of(mask));
  static_cast<void>(checked_space(call, edges.extent(), options.grid));
  check_not_negative(call, "options.votes", options.votes);
  check_not_negative(call, "options.min_length", options.min_length);
  check_not_negative(call, "options.max_gap", options.max_gap);
  check_not_negative(call, "options.min_distance", options.min_distance);
  const std::int64_t count = checked_count(call, options.count);
  if (region_of(edges).empty()) {
    clear(context, output);
    return;
  }

  const search_job job = plan_scratch(call, [&](scratch_plan& plan) {
    const workspace work = plan_workspace(plan, edges.extent(), output.memory(), rules_of(options));
    const ranking_request request{.key_capacity = work.keys.capacity(),
                                  .output_capacity = output.capacity(),
                                  .batch = edges.batch(),
                                  .count = count,
                                  .spaced = options.min_distance > 0};
    return search_job{edges,
                      mask,
                      output,
                      work,
                      plan_ranking<segment_key>(call, plan, request),
                      plan_geometry(plan, work, request, options.min_distance)};
  });
  if (!call.on_gpu()) {
    search_on_cpu(call, job);
  } else if constexpr (has_cuda) {
    search_on_gpu(call, job);
  }
}

}  // namespace
}  // namespace muster::detail::segments

void muster::hough_segments(context& context, image_view<const std::uint8_t> edges,
                            list_view<segment> segments, const hough_segments_options& options) {
  detail::segments::search(context, edges, segments, options);
}
