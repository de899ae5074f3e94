#include "terrain/ground.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "degrees.hpp"

namespace muster::cli {
namespace {

// A projection whose metres are within this share of the ground's is taken at its word, as any GIS does.
// That covers UTM, national grids and the conic projections of a continent.
constexpr double tolerated_distortion = 0.02;

constexpr double widest_flat_metres = 500e3;

// A geotransform, taken apart.
struct map_grid {
  cv::Matx22d steps;  // takes columns and rows to x and y
  cv::Vec2d centre;
};

std::optional<map_grid> grid_of(const georeference& location, cv::Size size) {
  if (!location.transform) return std::nullopt;
  const auto [left, x_by_column, x_by_row, top, y_by_column, y_by_row] = *location.transform;
  const cv::Matx22d steps{x_by_column, x_by_row, y_by_column, y_by_row};
  const cv::Vec2d centre = cv::Vec2d{left, top} + steps * cv::Vec2d{size.width / 2.0, size.height / 2.0};
  if (!std::isnormal(cv::determinant(steps)) || !std::isfinite(cv::norm(centre))) return std::nullopt;
  return map_grid{steps, centre};
}

bool seems_in_degrees(const map_grid& grid) {
  constexpr double coarsest_degrees = 0.05;
  return cv::norm(grid.steps, cv::NORM_INF) < coarsest_degrees && std::abs(grid.centre[0]) <= full_turn &&
         std::abs(grid.centre[1]) <= right_angle;
}

bool is_distorted(const cv::Matx22d& scale) {
  cv::Vec2d stretches;
  cv::SVD::compute(scale, stretches);
  return cv::determinant(scale) < 0 ||
         cv::norm(stretches - cv::Vec2d::all(1), cv::NORM_INF) > tolerated_distortion;
}

// The same lengths and angles, turned so that y runs north.
cv::Matx22d turned_to_grid_north(const cv::Matx22d& to_ground) {
  const cv::Vec2d north = cv::normalize(to_ground * cv::Vec2d{0, 1});
  return cv::Matx22d{north[1], -north[0], north[0], north[1]} * to_ground;
}

// Why the file's own cell size can't be used, or null.
const char* fault_in_cells(const map_grid& grid, const coordinate_system& crs, bool is_on_globe) {
  if (crs.is_in_angles() && !is_on_globe) return "its coordinates should be degrees, but are off the globe";
  if (!crs.is_known() && seems_in_degrees(grid))
    return "it has no coordinate system, and its cell size could be in degrees";
  return nullptr;
}

[[noreturn]] void ask_for_cell_size(const char* fault) {
  throw std::runtime_error{fmt::format("{}; give the cell size in metres, as in --cell-size 30", fault)};
}

// How the cells' size came about, or null if it is just as the file has it.
const char* origin_of_cells(const coordinate_system& crs, bool is_measured) {
  if (!crs.is_known()) return "assuming metres, as the file has no coordinate system";
  if (crs.is_in_angles()) return "converted from degrees at the centre";
  if (is_measured) return "corrected for the projection's scale at the centre";
  return crs.horizontal_unit() != 1 ? "converted from the file's unit" : nullptr;
}

// Drops the noise of a trip through sines, so that a sun along a row or a diagonal stays exactly there.
double tidied(double degrees) {
  constexpr double parts = 1e9;
  return std::round(degrees * parts) / parts;
}

}  // namespace

sun_position ground::over_cells(sun_position sun) const {
  const double azimuth = to_radians(std::remainder(sun.azimuth, full_turn));
  const double altitude = to_radians(sun.altitude);
  const cv::Matx22d axes{along_row[0], down_column[0], along_row[1], down_column[1]};
  const cv::Vec2d way = axes.inv() * cv::Vec2d{std::sin(azimuth), std::cos(azimuth)};
  return {tidied(azimuth_of(way[0], -way[1])),
          tidied(to_degrees(std::atan2(std::sin(altitude), std::cos(altitude) * cv::norm(way))))};
}

ground survey_ground(const georeference& location, const coordinate_system& crs, cv::Size size,
                     const std::optional<cell_size>& given, std::vector<std::string>& notes) {
  ground result;
  const std::optional<map_grid> grid = grid_of(location, size);
  if (!grid) {
    if (!given) ask_for_cell_size("it doesn't say how large its cells are");
    result.cell = *given;
    return result;
  }

  const std::optional<map_patch> patch = crs.patch_at(grid->centre);
  const double unit = crs.horizontal_unit();
  const bool is_measured = patch && (crs.is_in_angles() || is_distorted(patch->to_ground * (1 / unit)));
  const cv::Matx22d to_metres =
      is_measured ? turned_to_grid_north(patch->to_ground) : cv::Matx22d::eye() * unit;
  const cv::Vec2d column_step = to_metres * grid->steps * cv::Vec2d{1, 0};
  const cv::Vec2d row_step = to_metres * grid->steps * cv::Vec2d{0, 1};
  result.cell = given.value_or(cell_size{cv::norm(column_step), cv::norm(row_step)});
  result.along_row = cv::normalize(column_step);
  result.down_column = cv::normalize(row_step);
  if (patch && !crs.has_rotated_pole()) {
    const cv::Vec2d north = to_metres * patch->to_ground.inv() * cv::Vec2d{0, 1};
    result.true_north = azimuth_of(north[0], north[1]);
    result.centre = patch->centre;
  }
  if (given) return result;

  if (const char* const fault = fault_in_cells(*grid, crs, patch.has_value())) ask_for_cell_size(fault);
  if (const char* const origin = origin_of_cells(crs, is_measured))
    notes.push_back(fmt::format("cells are {:.6g} x {:.6g} m, {}", result.cell.x, result.cell.y, origin));
  const double span = std::max(result.cell.x * size.width, result.cell.y * size.height);
  if (span > widest_flat_metres) {
    notes.push_back(fmt::format(
        "it is {:.0f} km across, but all of it is taken as flat, under the sun of its centre", span / 1000));
  }
  return result;
}

}  // namespace muster::cli
