#include "terrain/raster_file.hpp"

#include <fmt/core.h>
#include <gdal.h>
#include <gdal_alg.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <limits>
#include <opencv2/core.hpp>
#include <span>

#include "io/inputs.hpp"
#include "muster/shadows.hpp"
#include "terrain/format_checks.hpp"
#include "terrain/nodata_marks.hpp"

namespace muster::cli {
namespace {

constexpr std::int64_t most_cells = std::int64_t{1} << 31;
constexpr int cells_per_strip = 1 << 20;
constexpr float nodata = std::numeric_limits<float>::quiet_NaN();

bool is_alpha(GDALRasterBandH band) { return GDALGetRasterColorInterpretation(band) == GCI_AlphaBand; }

// The number of bands, less a last one that is alpha.
int data_bands(GDALDatasetH dataset) {
  const int bands = GDALGetRasterCount(dataset);
  return bands > 1 && is_alpha(GDALGetRasterBand(dataset, bands)) ? bands - 1 : bands;
}

// The band that is zero where `band` has no data, or null. GDAL's own choice passes over alpha of most types.
GDALRasterBandH validity_of(GDALRasterBandH band) {
  GDALDatasetH dataset = GDALGetBandDataset(band);
  const int bands = GDALGetRasterCount(dataset);
  if (data_bands(dataset) < bands) return GDALGetRasterBand(dataset, bands);
  return (GDALGetMaskFlags(band) & GMF_ALL_VALID) != 0 ? nullptr : GDALGetMaskBand(band);
}

// Before version 3.7, GDAL reads signed bytes as unsigned ones, and only says so here.
bool has_signed_bytes(GDALRasterBandH band) {
  if (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)) return false;
  const char* const type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
  return type != nullptr && std::string_view{type} == "SIGNEDBYTE";
}

void read_rows(GDALRasterBandH band, int first, cv::Mat& rows) {
  if (GDALRasterIO(band, GF_Read, 0, first, rows.cols, rows.rows, rows.data, rows.cols, rows.rows,
                   rows.depth() == CV_8U ? GDT_Byte : GDT_Float32, 0, 0) != CE_None)
    throw std::runtime_error{"can't be decoded: it is damaged or cut off"};
}

using strip_visitor = std::function<void(cv::Range rows, const cv::Mat_<float>& values)>;

// Reads a band with NaN for nodata, in strips of whole blocks so that none is decoded again for the next.
void for_each_strip(GDALRasterBandH band, const strip_visitor& visit) {
  const cv::Size size{GDALGetRasterBandXSize(band), GDALGetRasterBandYSize(band)};
  cv::Size block;
  GDALGetBlockSize(band, &block.width, &block.height);
  const int strip_height = block.height * std::max(1, cells_per_strip / size.width / block.height);
  GDALRasterBandH validity = validity_of(band);
  int has_mark = 0;
  const auto mark = static_cast<float>(GDALGetRasterNoDataValue(band, &has_mark));
  cv::Mat_<float> values;
  cv::Mat valid;
  for (int first = 0; first < size.height; first += strip_height) {
    values.create(std::min(strip_height, size.height - first), size.width);
    read_rows(band, first, values);
    if (has_signed_bytes(band)) cv::subtract(values, UINT8_MAX + 1, values, values > INT8_MAX);
    // A file with a mask or alpha can have a nodata value as well.
    if (has_mark != 0) std::ranges::replace(std::span{values[0], values.total()}, mark, nodata);
    if (validity != nullptr) {
      valid.create(values.size(), CV_8U);
      read_rows(validity, first, valid);
      values.setTo(nodata, valid == 0);
    }
    visit({first, first + values.rows}, values);
  }
}

bool is_black(GDALColorTableH palette, float index) {
  const GDALColorEntry* const colour = GDALGetColorEntry(palette, static_cast<int>(index));
  return colour == nullptr || (colour->c1 == 0 && colour->c2 == 0 && colour->c3 == 0);
}

bool is_gray_ramp(GDALColorTableH palette) {
  for (int index = 0; index < GDALGetColorEntryCount(palette); ++index) {
    const GDALColorEntry& colour = *GDALGetColorEntry(palette, index);
    if (colour.c1 != index || colour.c2 != index || colour.c3 != index) return false;
  }
  return true;
}

// Painting programs save gray pictures with a palette or with three equal bands, and those aren't colour.
bool has_colours(GDALDatasetH dataset) {
  GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
  // On wider values, a palette is only a way to show heights.
  if (GDALColorTableH palette = GDALGetRasterColorTable(first))
    return GDALGetRasterDataType(first) == GDT_Byte && !is_gray_ramp(palette);
  if (GDALGetRasterColorInterpretation(first) != GCI_RedBand || data_bands(dataset) < 3) return false;
  const auto checksum = [dataset](int band) {
    return GDALChecksumImage(GDALGetRasterBand(dataset, band), 0, 0, GDALGetRasterXSize(dataset),
                             GDALGetRasterYSize(dataset));
  };
  const int red = checksum(1);
  return checksum(2) != red || checksum(3) != red;
}

}  // namespace

raster_file::raster_file(const std::string& path) {
  check_input(path, "raster");
  // A relative name could be taken for a driver's prefix, as in GTIFF_DIR:2:name.
  dataset_.reset(
      GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  if (!dataset_ || GDALGetRasterCount(dataset_.get()) == 0) {
    throw std::runtime_error{
        "damaged, or not a raster that muster reads; gdal_translate makes a GeoTIFF of other formats, such "
        "as VRT"};
  }
  const auto [width, height] = size();
  if (std::max(width, height) > max_terrain_side || std::int64_t{width} * height > most_cells) {
    throw std::runtime_error{fmt::format("too large at {} x {}: the limit is {} cells, and {} on a side",
                                         width, height, most_cells, max_terrain_side)};
  }
  check_format(dataset_.get(), path);
}

void raster_file::close(void* dataset) { GDALClose(dataset); }

cv::Size raster_file::size() const {
  return {GDALGetRasterXSize(dataset_.get()), GDALGetRasterYSize(dataset_.get())};
}

georeference raster_file::location() const {
  georeference result;
  if (GDALGetGeoTransform(dataset_.get(), result.transform.emplace().data()) != CE_None)
    result.transform.reset();
  if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset_.get())) {
    constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
    char* text = nullptr;
    OSRExportToWktEx(crs, &text, options.data());
    const gdal_handle<VSIFree> owner{text};
    if (text != nullptr) result.crs = text;
  }
  // GDAL gives this for a plain picture, and rasterio saves it with a copy. It doesn't mean that south is up.
  constexpr std::array<double, 6> identity{0, 1, 0, 0, 0, 1};
  if (result.crs.empty() && result.transform == identity) result.transform.reset();
  return result;
}

void raster_file::check_holds_heights(std::vector<std::string>& notes) const {
  if (has_colours(dataset_.get()))
    throw std::runtime_error{"it has colours, not heights; a height map is one gray band"};
  if (GDALDataTypeIsComplex(GDALGetRasterDataType(GDALGetRasterBand(dataset_.get(), 1))) != 0)
    throw std::runtime_error{"it has complex numbers, not heights"};
  const int bands = data_bands(dataset_.get());
  if (bands > 1) notes.push_back(fmt::format("the file has {} bands, and only band 1 was read", bands));
  if (GDALGetMetadata(dataset_.get(), "SUBDATASETS") != nullptr)
    notes.emplace_back("the file has several pages, and only the first page was read");
  if (GDALGetGCPCount(dataset_.get()) > 0)
    notes.emplace_back("its ground control points are neither used nor copied; gdalwarp applies them");
}

std::string raster_file::height_unit() const {
  const char* const unit = GDALGetRasterUnitType(GDALGetRasterBand(dataset_.get(), 1));
  return unit == nullptr ? "" : unit;
}

cv::Mat_<float> raster_file::read_heights(double metres_per_unit, std::vector<std::string>& notes) const {
  GDALRasterBandH band = GDALGetRasterBand(dataset_.get(), 1);
  const double factor = GDALGetRasterScale(band, nullptr) * metres_per_unit;
  cv::Mat_<float> heights{size()};
  extremes seen;
  for_each_strip(band, [&](cv::Range rows, const cv::Mat_<float>& values) {
    float* height = heights[rows.start];
    for (const float value : std::span{values[0], values.total()}) {
      seen.add(value);
      *height++ = static_cast<float>(value * factor);
    }
  });
  if (std::isinf(seen.lowest)) {
    notes.emplace_back("every cell is nodata");
    return heights;
  }
  warn_of_undeclared_marks(seen, notes);
  return heights;
}

cv::Mat raster_file::read_mask() const {
  cv::Mat mask = cv::Mat::zeros(size(), CV_8U);
  for (int index = 1; index <= data_bands(dataset_.get()); ++index) {
    GDALRasterBandH band = GDALGetRasterBand(dataset_.get(), index);
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    for_each_strip(band, [&](cv::Range rows, const cv::Mat_<float>& values) {
      std::uint8_t* admitted = mask.ptr(rows.start);
      for (const float value : std::span{values[0], values.total()}) {
        if (!std::isnan(value) && (palette != nullptr ? !is_black(palette, value) : value != 0))
          *admitted = UINT8_MAX;
        ++admitted;
      }
    });
  }
  return mask;
}

}  // namespace muster::cli
