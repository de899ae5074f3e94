#include "terrain/coordinate_system.hpp"

#include <erfa.h>
#include <ogr_srs_api.h>

#include <array>
#include <opencv2/core.hpp>

#include "degrees.hpp"

namespace muster::cli {
namespace {

double flattening_of(OGRSpatialReferenceH crs) {
  return 1 - OSRGetSemiMinor(crs, nullptr) / OSRGetSemiMajor(crs, nullptr);
}

// Some systems count in grads, or from Paris.
place place_of(OGRSpatialReferenceH geographic, double x, double y) {
  const double degrees_per_unit = to_degrees(OSRGetAngularUnits(geographic, nullptr));
  return {y * degrees_per_unit,
          std::remainder(x * degrees_per_unit + OSRGetPrimeMeridian(geographic, nullptr), full_turn)};
}

// In metres from the centre of the ellipsoid.
cv::Vec3d position_of(OGRSpatialReferenceH crs, place where) {
  cv::Vec3d position;
  eraGd2gce(OSRGetSemiMajor(crs, nullptr), flattening_of(crs), to_radians(where.longitude),
            to_radians(where.latitude), 0, position.val);
  return position;
}

}  // namespace

coordinate_system::coordinate_system(const std::string& wkt)
    : crs_(wkt.empty() ? nullptr : OSRNewSpatialReference(wkt.c_str())) {
  if (crs_) OSRSetAxisMappingStrategy(crs_.get(), OAMS_TRADITIONAL_GIS_ORDER);
}

void coordinate_system::release(void* crs) { OSRRelease(crs); }

bool coordinate_system::is_in_angles() const { return crs_ && OSRIsGeographic(crs_.get()) != 0; }

bool coordinate_system::is_of_another_planet() const {
  constexpr double tolerance = 0.01;
  if (!crs_ || OSRIsLocal(crs_.get()) != 0) return false;
  return std::abs(OSRGetSemiMajor(crs_.get(), nullptr) / SRS_WGS84_SEMIMAJOR - 1) > tolerance;
}

bool coordinate_system::has_rotated_pole() const { return crs_ && OSRIsDerivedGeographic(crs_.get()) != 0; }

double coordinate_system::horizontal_unit() const {
  return crs_ && !is_in_angles() ? OSRGetLinearUnits(crs_.get(), nullptr) : 1;
}

std::optional<double> coordinate_system::vertical_unit() const {
  if (!crs_ || OSRIsVertical(crs_.get()) == 0) return std::nullopt;
  return OSRGetTargetLinearUnits(crs_.get(), "VERT_CS", nullptr);
}

std::optional<map_patch> coordinate_system::patch_at(const cv::Vec2d& point) const {
  if (is_in_angles()) return geographic_patch(point);
  if (crs_ && OSRIsProjected(crs_.get()) != 0) return projected_patch(point);
  return std::nullopt;
}

// From the ellipsoid's radii of curvature across and along the meridian.
std::optional<map_patch> coordinate_system::geographic_patch(const cv::Vec2d& point) const {
  const place centre = place_of(crs_.get(), point[0], point[1]);
  if (!(std::abs(centre.latitude) < right_angle)) return std::nullopt;
  const double latitude = to_radians(centre.latitude);
  const double flattening = flattening_of(crs_.get());
  const double eccentricity_squared = flattening * (2 - flattening);
  const double shrink = 1 - eccentricity_squared * std::sin(latitude) * std::sin(latitude);
  const double across =
      OSRGetAngularUnits(crs_.get(), nullptr) * OSRGetSemiMajor(crs_.get(), nullptr) / std::sqrt(shrink);
  return map_patch{centre, {across * std::cos(latitude), 0, 0, across * (1 - eccentricity_squared) / shrink}};
}

// From the straight lines between points on either side, which unlike their longitudes are smooth at the
// poles and the date line. The datum stays the map's own, so PROJ needs no grids.
std::optional<map_patch> coordinate_system::projected_patch(const cv::Vec2d& point) const {
  constexpr double reach_in_metres = 100;
  const gdal_handle<release> geographic{OSRCloneGeogCS(crs_.get())};
  if (!geographic) return std::nullopt;
  OSRSetAxisMappingStrategy(geographic.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const gdal_handle<OCTDestroyCoordinateTransformation> unproject{
      OCTNewCoordinateTransformation(crs_.get(), geographic.get())};
  if (!unproject) return std::nullopt;

  const double reach = reach_in_metres / horizontal_unit();
  std::array x{point[0], point[0] - reach, point[0] + reach, point[0], point[0]};
  std::array y{point[1], point[1], point[1], point[1] - reach, point[1] + reach};
  OCTTransform(unproject.get(), x.size(), x.data(), y.data(), nullptr);
  const auto place_at = [&](int index) { return place_of(geographic.get(), x[index], y[index]); };
  const auto slope = [&](int before, int after) {
    const cv::Vec3d chord =
        position_of(crs_.get(), place_at(after)) - position_of(crs_.get(), place_at(before));
    return to_horizon(place_at(0)) * chord / (2 * reach);
  };
  const cv::Vec3d along_x = slope(1, 2);
  const cv::Vec3d along_y = slope(3, 4);
  const cv::Matx22d to_ground{along_x[0], along_y[0], along_x[1], along_y[1]};
  // A point that can't be unprojected comes back infinite.
  if (!std::isnormal(cv::determinant(to_ground))) return std::nullopt;
  return map_patch{place_at(0), to_ground};
}

}  // namespace muster::cli
