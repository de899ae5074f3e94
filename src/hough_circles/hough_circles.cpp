#include "muster/hough_circles.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"
#include "hough_circles/examiner.hpp"
#include "hough_circles/hough_circles_paths.hpp"

namespace muster {
namespace detail {
namespace {

void check_options(const call& call, const hough_circles_options& options) {
  check_between(call, "options.min_radius", options.min_radius, min_circle_radius, max_circle_radius);
  check_between(call, "options.max_radius", options.max_radius, options.min_radius, max_circle_radius);
  check_edge_options(call, options);
  check_between(call, "options.min_score", options.min_score, 0, 1);
  check_between(call, "options.tolerance", options.tolerance, 0, max_circle_tolerance);
  check_between(call, "options.line_width", options.line_width, 0, max_circle_line_width);
  check_not_negative(call, "options.min_distance", options.min_distance);
}

// The level that starts at the radius `low`.
radius_level level_from(double low, const hough_circles_options& options, extent size) {
  constexpr double cells_per_radius = 9.25;
  constexpr double width_in_cells = 1.5;
  constexpr double cell = 1 << cell_fraction_bits;
  // Noise and rounding scatter the votes, and the boxes round a centre get some.
  constexpr double share_of_votes_in_box = 0.55;
  constexpr int fewest_votes = 4;

  const double cells_per_step = std::round(cell / steps_per_pixel / std::max(low / cells_per_radius, 1.0));
  const double side = cell / steps_per_pixel / cells_per_step;
  const double half_width = std::min(width_in_cells * side, options.max_radius - low) / 2;
  const double radius = low + half_width;
  // With its centre outside the frame, less than half of a circle is inside.
  const int margin = options.min_score < 0.5 ? static_cast<int>(radius / side) + 1 : 1;
  const auto cells_for = [&](int pixels) { return static_cast<int>((pixels + 1) / side) + 1 + 2 * margin; };
  const double votes = 2 * std::numbers::pi * radius * options.min_score * share_of_votes_in_box;
  return {.radius = static_cast<float>(radius),
          .half_width = static_cast<float>(half_width),
          .cell_side = static_cast<float>(side),
          .line_width = static_cast<float>(options.line_width),
          .cells_per_step = static_cast<int>(cells_per_step),
          .cells_per_normal = static_cast<int>(std::round(cell * radius / side / unit_length)),
          .margin = margin,
          .columns = cells_for(size.width),
          .rows = cells_for(size.height),
          .min_votes = std::max(static_cast<int>(votes), fewest_votes)};
}

radius_levels plan_levels(const hough_circles_options& options, extent size) {
  constexpr double rounding = 0.01;
  radius_levels levels{};
  for (double low = options.min_radius; levels.count == 0 || low < options.max_radius - rounding;) {
    const radius_level level = level_from(low, options, size);
    levels.level[levels.count++] = level;
    low += 2 * level.half_width;
  }
  std::reverse(levels.level, levels.level + levels.count);
  return levels;
}

// A level's candidates are more than peak_reach cells apart.
std::int64_t most_candidates(const radius_levels& levels) {
  std::int64_t most = 0;
  for (const radius_level& level : std::span{levels.level, static_cast<std::size_t>(levels.count)})
    most += std::int64_t{divide_up(level.columns, peak_reach + 1)} * divide_up(level.rows, peak_reach + 1);
  return most;
}

// An edge pixel has one owner at most, and a result owns more than two thirds of the points that it needs.
std::int64_t most_circles(const circle_rules& rules, extent size) {
  return std::int64_t{size.width} * size.height /
         (points_needed(rules.min_radius - radius_slack, rules) * 2 / 3 + 1);
}

template <class T>
list_view<T> take_list(scratch_plan& plan, memory_kind memory, std::int64_t capacity, int batch) {
  return {plan.take<T>(capacity * batch), plan.take<list_state>(batch), memory, capacity, batch};
}

circles_job plan_job(call& call, extent size, list_view<circle> circles, const hough_circles_options& options,
                     std::int64_t count) {
  constexpr int claimants_per_square = 4;
  const circle_rules rules{static_cast<float>(options.min_radius), static_cast<float>(options.max_radius),
                           static_cast<float>(options.min_score), static_cast<float>(options.tolerance)};
  const radius_levels levels = plan_levels(options, size);
  const ranking_request request{most_circles(rules, size), circles.capacity(), size.batch, count,
                                options.min_distance > 0};
  const auto distance = static_cast<float>(std::min(options.min_distance, 4.0 * max_circle_image_side));
  const int across = divide_up(size.width, square_side);
  const int down = divide_up(size.height, square_side);
  const std::int64_t squares = std::int64_t{across} * down * size.batch;
  const int room =
      divide_up(std::min(size.width, square_side) * std::min(size.height, square_side), square_side) *
      square_side;
  const int workers = call.on_gpu() ? 0 : cpu_workers(call, size);
  const memory_kind memory = circles.memory();
  return plan_scratch(call, [&](scratch_plan& plan) {
    // Each row of the edges holds whole squares.
    const image_view<std::uint8_t> edges{
        plan.take<std::uint8_t>(std::int64_t{across} * square_side * size.height * size.batch), memory, size,
        across * square_side};
    return circles_job{
        .rules = rules,
        .levels = levels,
        .stages = {edges,
                   {plan.take<edge_point>(squares * room), plan.take<int>(squares), across, down, room},
                   plan.take<std::uint64_t>(squares * room),
                   take_list<centre_candidate>(plan, memory, most_candidates(levels), size.batch),
                   take_list<claimant>(plan, memory, squares / size.batch * claimants_per_square, size.batch),
                   take_list<circle_key>(plan, memory, request.key_capacity, size.batch)},
        .order = plan_ranking<circle_key>(call, plan, request),
        .spacing = plan_buckets(plan, request, centre_distance{distance}, distance),
        .circles = circles,
        .workspaces = plan.take<int>(workers * cpu_workspace_ints(levels)),
        .workers = workers};
  });
}

template <class Pixel>
void find_circles(context& context, image_view<const Pixel> image, list_view<circle> circles,
                  const hough_circles_options& options) {
  call call{context, "hough_circles"};
  check_image_within(call, "image", region_of(image), max_circle_image_side);
  call.check("circles", circles.raw(), image.batch());
  const mask_view mask = call.check_mask(options.mask, region_of(image), true);
  call.check_apart("circles", circles.raw(), "image", region_of(image));
  call.check_apart("circles", circles.raw(), "options.mask", region_of(mask));
  check_options(call, options);
  const std::int64_t count = checked_count(call, options.count);
  if (image.width() == 0 || image.height() == 0 || image.batch() == 0) {
    clear(context, circles);
    return;
  }

  const circles_job job = plan_job(call, image.extent(), circles, options, count);
  canny(context, image, job.stages.edges, {options.low, options.high, options.norm, options.mask});
  if (!call.on_gpu()) {
    circles_on_cpu(call, image, job);
  } else if constexpr (has_cuda) {
    circles_on_gpu(call, image, job);
  }
}

}  // namespace
}  // namespace detail

void hough_circles(context& context, image_view<const std::uint8_t> image, list_view<circle> circles,
                   const hough_circles_options& options) {
  detail::find_circles(context, image, circles, options);
}

void hough_circles(context& context, image_view<const std::uint16_t> image, list_view<circle> circles,
                   const hough_circles_options& options) {
  detail::find_circles(context, image, circles, options);
}

}  // namespace muster
