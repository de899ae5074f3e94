#pragma once

// Shadows over a height map. Heights sit at cell centres, in the unit of the cell size, with north at the
// top. The earth is flat and the sun is a point. A height that isn't finite is nodata: it casts nothing, and
// shadows pass over it. Nor does anything beyond the map's edge cast a shadow.

#include <cstdint>
#include <optional>
#include <span>

#include "muster/image.hpp"

namespace muster {

/// The most cells on a side of a height map.
inline constexpr int max_terrain_side = 1 << 20;

/// The most that a cell's longer side can be, as a multiple of its shorter.
inline constexpr double max_cell_aspect = 1000;

/// The most suns in one call of sun_hours.
inline constexpr std::int64_t max_suns = 1 << 22;

/// What cast_shadows writes.
inline constexpr std::uint8_t cell_lit = 0;
inline constexpr std::uint8_t cell_in_shadow = 1;
inline constexpr std::uint8_t cell_nodata = 255;

/// In degrees.
struct sun_position {
  double azimuth = 0;   ///< Clockwise from north. Any finite angle.
  double altitude = 0;  ///< Above the horizon, from −90 to 90. At 0 or less, everything is in shadow.
};

/// The distances between neighbouring centres, in the unit of the heights. Both are finite and positive.
struct cell_size {
  double x = 1;
  double y = 1;
};

enum class shadow_method {
  /// One pass, whose cost doesn't depend on the shadows' length. It can differ from the march at their edges.
  sweep,

  /// From each centre, steps toward the sun by a quarter of the cell's shorter side, and samples bilinearly.
  /// The cell is in shadow if a sample is strictly above the ray. One that is off the map, or that gives any
  /// weight to nodata, never blocks.
  march,
};

struct shadow_options {
  muster::cell_size cell_size = {};
  shadow_method method = shadow_method::sweep;

  /// For the march only: samples further than this over the ground don't block. Not negative.
  std::optional<double> max_distance = {};

  /// Applies last: a cell outside the mask is marked as nodata, and still casts its shadow.
  mask_view mask = {};
};

/// Marks each cell as cell_lit, cell_in_shadow or cell_nodata. `shadows` has the extent of `heights`, and
/// lies apart from it and the mask.
void cast_shadows(context& context, image_view<const float> heights, sun_position sun,
                  image_view<std::uint8_t> shadows, const shadow_options& options = {});

/// The same type as cudaSurfaceObject_t, named without CUDA's headers.
using cuda_surface = unsigned long long;

/// A surface over a 2D CUDA array of four 8-bit channels, and what to write there, in the array's own order
/// of channels.
struct shadow_surface {
  cuda_surface surface = 0;
  pixel<std::uint8_t, 4> lit = {255, 255, 255, 255};
  pixel<std::uint8_t, 4> shadow = {0, 0, 0, 255};
  pixel<std::uint8_t, 4> nodata = {0, 0, 0, 0};
};

/// Writes colours straight to a surface, with no mask in between. `heights` is one frame, of the array's
/// width and height. The surface stays the caller's, and must last until the work has run.
void cast_shadows(cuda_context& gpu, image_view<const float> heights, sun_position sun,
                  const shadow_surface& shadows, const shadow_options& options = {});

struct weighted_sun {
  sun_position position = {};
  double weight = 1;  ///< Such as the hours that it stands for. Finite and not negative.
};

/// For each cell, the sum of the weights of the suns for which cast_shadows finds it lit; NaN for nodata.
/// `hours` has the extent of `heights`, and lies apart from it and the mask. `suns` is in host memory, and
/// may be reused on return.
///
/// The sums are made in integers, so they don't drift however many suns there are. Each weight is held to
/// within 2⁻³¹ of the total of those above the horizon, which must fit in a float.
void sun_hours(context& context, image_view<const float> heights, std::span<const weighted_sun> suns,
               image_view<float> hours, const shadow_options& options = {});

}  // namespace muster
