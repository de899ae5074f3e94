// Adapters for shadows and sun hours. A frame's size picks its sun, so the suite's scenes go round the
// compass. The sweep's bytes have no definition but its own, so it is compared with one CPU thread on a
// packed copy, as the march is on frames too big for its reference.

#include "reference/shadows.hpp"

#include <array>

#include "conformance/operation.hpp"
#include "support/terrain.hpp"

namespace muster::tests {
namespace {

constexpr cell_size cell{1.25, 1};
constexpr double altitude = 27;
constexpr double scratch_limit = 1;
constexpr std::size_t most_reference_cells = 20'000;

// The draws are the heights' bits. A hit is a pole on level ground.
void paint_terrain(picture<std::uint32_t>& draws, content fill, random_numbers& random) {
  picture<float> heights{draws.width, draws.height};
  if (fill == content::noise) heights = hills(draws.width, draws.height, random.next());
  for (float& height : heights.pixels) {
    if (fill == content::all_hit || (fill == content::sparse && random.below(50) == 0))
      height = static_cast<float>(random.below(5000)) / 1000;
  }
  if (fill == content::one_hit && !heights.pixels.empty()) heights.at(draws.width / 2, draws.height / 2) = 7;
  draws.pixels = items_of<std::uint32_t>(bytes_of(heights.pixels));
}

input_form reads_terrain() {
  return {.type = type_of<float>,
          .make = bytes_of<std::uint32_t>,
          .paint = paint_terrain,
          .longest_side = max_terrain_side};
}

// Rays that cross more rows than columns take other code than the rest, as may those along an axis.
constexpr std::array over_rows{17.0, 143.0, 208.0, 331.0, 180.0};
constexpr std::array over_columns{71.0, 118.0, 251.0, 283.0, 90.0};
constexpr std::array all_round{17.0, 71.0, 118.0, 143.0, 208.0, 251.0, 283.0, 331.0, 0.0, 270.0, 47.0};

template <const auto& Azimuths>
sun_position sun_for(int width, int height) {
  return {Azimuths.at(static_cast<std::size_t>(width + 3 * height) % Azimuths.size()), altitude};
}

// Floats may settle a ray that grazes the ground the other way than the reference's doubles do. Every other
// cell gets the reference's verdict.
void hold_to_reference(const picture<float>& heights, sun_position sun, picture<std::uint8_t>& shadows) {
  constexpr double grazing_degrees = 0.004;  // at the first step, a few last digits of these heights
  if (shadows.pixels == reference::march(heights, sun, cell).pixels) return;
  const auto lower = reference::march(heights, {sun.azimuth, sun.altitude - grazing_degrees}, cell).pixels;
  const auto higher = reference::march(heights, {sun.azimuth, sun.altitude + grazing_degrees}, cell).pixels;
  for (std::size_t index = 0; index < lower.size(); ++index) {
    if (lower[index] == higher[index]) shadows.pixels[index] = lower[index];
  }
}

picture<std::uint8_t> expected_shadows(const input_frame& frame, sun_position sun, shadow_method method) {
  const picture<float> heights = frame.as<float>();
  cpu_context cpu{1};
  picture<std::uint8_t> shadows = shadows_of(cpu, heights, sun, {.cell_size = cell, .method = method});
  if (method == shadow_method::march && heights.pixels.size() <= most_reference_cells)
    hold_to_reference(heights, sun, shadows);
  for (std::size_t index = 0; index < shadows.pixels.size(); ++index) {
    if (frame.mask.pixels[index] == 0) shadows.pixels[index] = cell_nodata;
  }
  return shadows;
}

template <shadow_method Method, const auto& Azimuths>
operation shadows_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    cast_shadows(context, call.input_image<float>(), sun_for<Azimuths>(call.size.width, call.size.height),
                 call.output_image<std::uint8_t>(), {.cell_size = cell, .method = Method, .mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(
        expected_shadows(frame, sun_for<Azimuths>(frame.mask.width, frame.mask.height), Method).pixels);
  };
  return {name,     reads_terrain(), fills_image<std::uint8_t>(),   run,
          expected, scratch_limit,   Method == shadow_method::march};
}

// The weights sum exactly.
std::array<weighted_sun, 3> suns_for(int width, int height) {
  return {
      {{sun_for<over_rows>(width, height), 0.5}, {{90, -5}, 8}, {sun_for<over_columns>(width, height), 2}}};
}

operation sun_hours_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    sun_hours(context, call.input_image<float>(), suns_for(call.size.width, call.size.height),
              call.output_image<float>(), {.cell_size = cell, .mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    std::vector<float> hours(frame.mask.pixels.size());
    for (const weighted_sun& sun : suns_for(frame.mask.width, frame.mask.height)) {
      const picture<std::uint8_t> shadows = expected_shadows(frame, sun.position, shadow_method::sweep);
      for (std::size_t index = 0; index < hours.size(); ++index) {
        if (shadows.pixels[index] == cell_lit) hours[index] += static_cast<float>(sun.weight);
        if (shadows.pixels[index] == cell_nodata) hours[index] = no_height;
      }
    }
    return bytes_of(hours);
  };
  return {name, reads_terrain(), fills_image<float>(), run, expected, scratch_limit, true};
}

}  // namespace

std::vector<operation> shadow_operations() {
  return {
      shadows_form<shadow_method::sweep, over_rows>("ShadowsSweptOverRows"),
      shadows_form<shadow_method::sweep, over_columns>("ShadowsSweptOverColumns"),
      shadows_form<shadow_method::march, all_round>("ShadowsMarched"),
      sun_hours_form("SunHoursFromShadows"),
  };
}

}  // namespace muster::tests
