#include "muster/shadows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/exact_math.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"
#include "shadows/shadows_paths.hpp"

namespace muster {
namespace {

using detail::cell_pass;
using detail::message;
using detail::region_of;
using detail::shadow_views;
using detail::sun_ray;

constexpr double right_angle = 90;

void check_cell(const detail::call& call, cell_size cell) {
  const auto fail = [&](const auto&... rule) {
    call.fail(error_code::invalid_argument,
              message("options.cell_size is ", cell.x, " x ", cell.y, "; ", rule...));
  };
  if (!std::isfinite(cell.x) || !std::isfinite(cell.y) || cell.x <= 0 || cell.y <= 0)
    fail("both must be finite and positive");
  if (std::max(cell.x, cell.y) / std::min(cell.x, cell.y) > max_cell_aspect)
    fail("one is at most ", max_cell_aspect, " times the other");
}

void check_options(const detail::call& call, const shadow_options& options) {
  check_cell(call, options.cell_size);
  if (options.method != shadow_method::sweep && options.method != shadow_method::march) {
    call.fail(error_code::invalid_argument,
              message("options.method is ", static_cast<int>(options.method), "; it must be sweep or march"));
  }
  if (!options.max_distance) return;
  detail::check_not_negative(call, "options.max_distance", *options.max_distance);
  if (options.method != shadow_method::march) {
    call.fail(error_code::invalid_argument,
              message("options.max_distance is ", *options.max_distance,
                      ", but only the march has one; set options.method to march"));
  }
}

shadow_views checked_inputs(const detail::call& call, image_view<const float> heights,
                            const shadow_options& options) {
  check_image_within(call, "heights", region_of(heights), max_terrain_side);
  check_options(call, options);
  return {heights, call.check_mask(options.mask, region_of(heights), true)};
}

void check_output(const detail::call& call, const char* name, const detail::region& output,
                  const shadow_views& inputs) {
  call.check_output_image(name, output, inputs.heights.extent());
  call.check_apart(name, output, "heights", region_of(inputs.heights));
  call.check_apart(name, output, "options.mask", region_of(inputs.mask));
}

void check_sun(const detail::call& call, const std::string& name, sun_position sun) {
  if (!std::isfinite(sun.azimuth))
    call.fail(error_code::invalid_argument,
              message(name, ".azimuth is ", sun.azimuth, "; it must be finite"));
  detail::check_between(call, (name + ".altitude").c_str(), sun.altitude, -right_angle, right_angle);
}

// Folds the angle in degrees, where that is exact, so that suns in mirror image get rays in mirror image.
detail::direction<double> direction_in_degrees(double angle) {
  const auto sine = [](double degrees) {
    return detail::direction_of(degrees * (std::numbers::pi / (2 * right_angle))).sine;
  };
  const double turned = std::remainder(angle, 4 * right_angle);
  const double from_axis = std::abs(std::remainder(turned, 2 * right_angle));
  return {std::copysign(sine(right_angle - from_axis), right_angle - std::abs(turned)),
          std::copysign(sine(from_axis), turned)};
}

sun_ray ray_to(sun_position sun, cell_size cell) {
  constexpr double steepest_rise = 1e25;  // a float holds it, times the longest way across a map
  const double shorter = std::min(cell.x, cell.y);
  const auto [north, east] = direction_in_degrees(sun.azimuth);
  const auto [along, up] = direction_in_degrees(sun.altitude);
  return {.columns = east * (shorter / cell.x),
          .rows = -north * (shorter / cell.y),
          .rise = along > 0 ? std::min(shorter * (up / along), steepest_rise) : steepest_rise};
}

void run(const detail::call& call, const shadow_views& views, const cell_pass& pass) {
  if (!call.on_gpu()) {
    run_on_cpu(call, views, pass);
  } else if constexpr (detail::has_cuda) {
    run_on_gpu(call, views, pass);
  }
}

void cast(detail::call& call, const shadow_views& views, std::span<const sun_ray> suns,
          const shadow_options& options) {
  const double max_distance = options.max_distance.value_or(std::numeric_limits<double>::infinity());
  const detail::shadow_job job{views, max_distance / std::min(options.cell_size.x, options.cell_size.y),
                               suns};
  const bool sweeps = options.method == shadow_method::sweep;
  if (!call.on_gpu()) {
    sweeps ? sweep_on_cpu(call, job) : march_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    sweeps ? sweep_on_gpu(call, job) : march_on_gpu(call, job);
  }
}

void cast_one(detail::call& call, const shadow_views& views, sun_position sun,
              const shadow_options& options) {
  check_sun(call, "sun", sun);
  if (region_of(views.heights).empty()) return;
  if (sun.altitude <= 0) {
    run(call, views, {cell_pass::action::shade});
    return;
  }
  const sun_ray ray = ray_to(sun, options.cell_size);
  cast(call, views, {&ray, 1}, options);
}

// The sum of the weights of the suns above the horizon.
double checked_total(const detail::call& call, std::span<const weighted_sun> suns) {
  if (std::ssize(suns) > max_suns)
    call.fail(error_code::too_large, message("suns has ", suns.size(), " items; the most is ", max_suns));
  double total = 0;
  for (std::size_t index = 0; index < suns.size(); ++index) {
    const std::string name = message("suns[", index, "]");
    check_sun(call, name + ".position", suns[index].position);
    detail::check_not_negative(call, (name + ".weight").c_str(), suns[index].weight);
    if (suns[index].position.altitude > 0) total += suns[index].weight;
  }
  if (total > std::numeric_limits<float>::max())
    call.fail(error_code::too_large,
              message("the weights of suns sum to ", total, ", more than a float holds"));
  return total;
}

// The smallest power of two of which `total` is fewer than 2³², so that halves and quarters stay exact.
double unit_of(double total) {
  int exponent = 0;
  std::frexp(std::max<double>(total, std::numeric_limits<float>::denorm_min()), &exponent);
  return std::ldexp(1.0, exponent - std::numeric_limits<std::uint32_t>::digits);
}

// The running sum is what gets rounded, so the errors of a run of suns cancel.
std::vector<sun_ray> weighted_rays(std::span<const weighted_sun> suns, cell_size cell, double unit) {
  constexpr double most_units = std::numeric_limits<std::uint32_t>::max();
  std::vector<sun_ray> rays;
  double sum = 0;
  std::uint32_t units_given = 0;
  for (const weighted_sun& sun : suns) {
    if (sun.position.altitude <= 0) continue;
    sum += sun.weight;
    const auto units = static_cast<std::uint32_t>(std::min(std::round(sum / unit), most_units));
    if (units == units_given) continue;
    rays.push_back(ray_to(sun.position, cell));
    rays.back().light = units - units_given;
    units_given = units;
  }
  return rays;
}

}  // namespace

void detail::start_output(const call& call, const shadow_views& views) {
  if (views.kind == output_kind::totals) run(call, views, {cell_pass::action::clear_totals});
}

void cast_shadows(context& context, image_view<const float> heights, sun_position sun,
                  image_view<std::uint8_t> shadows, const shadow_options& options) {
  detail::call call{context, "cast_shadows"};
  shadow_views views = checked_inputs(call, heights, options);
  check_output(call, "shadows", region_of(shadows), views);
  views.verdicts = shadows;
  cast_one(call, views, sun, options);
}

void cast_shadows(cuda_context& gpu, image_view<const float> heights, sun_position sun,
                  const shadow_surface& shadows, const shadow_options& options) {
  detail::call call{gpu, "cast_shadows"};
  shadow_views views = checked_inputs(call, heights, options);
  if constexpr (detail::has_cuda) check_surface(call, shadows.surface, heights.extent());
  views.kind = detail::output_kind::colours;
  views.colours = shadows;
  cast_one(call, views, sun, options);
}

void sun_hours(context& context, image_view<const float> heights, std::span<const weighted_sun> suns,
               image_view<float> hours, const shadow_options& options) {
  detail::call call{context, "sun_hours"};
  shadow_views views = checked_inputs(call, heights, options);
  check_output(call, "hours", region_of(hours), views);
  const double unit = unit_of(checked_total(call, suns));
  if (region_of(heights).empty()) return;

  views.kind = detail::output_kind::totals;
  views.totals = hours;
  const std::vector<sun_ray> rays = weighted_rays(suns, options.cell_size, unit);
  if (rays.empty()) {
    start_output(call, views);
  } else {
    cast(call, views, rays, options);
  }
  run(call, views, {cell_pass::action::finish_totals, unit});
}

}  // namespace muster
