// The rules of cast_shadows: nodata, edges, extreme suns, symmetry, errors, and equal back ends.

#include <algorithm>
#include <cmath>
#include <utility>

#include "muster/array.hpp"
#include "support/expect.hpp"
#include "support/terrain.hpp"

namespace muster::tests {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr float highest = std::numeric_limits<float>::max();

// One in each octant, and then each axis and each diagonal.
constexpr std::array azimuths{22.0, 61.0, 107.0, 163.0, 214.0, 250.0, 299.0, 352.0,
                              0.0,  90.0, 180.0, 270.0, 45.0,  135.0, 225.0, 315.0};
constexpr auto octants = std::span{azimuths}.first<8>();

// The same verdict on every cell that has a height.
picture<std::uint8_t> all(std::uint8_t verdict, const picture<float>& heights) {
  picture<std::uint8_t> result{heights.width, heights.height};
  std::ranges::transform(heights.pixels, result.pixels.begin(),
                         [&](float height) { return std::isfinite(height) ? verdict : cell_nodata; });
  return result;
}

enum class mirror { left_right, top_bottom, diagonal };

template <class T>
picture<T> mirrored(const picture<T>& cells, mirror axis) {
  picture<T> result = cells;
  if (axis == mirror::diagonal) std::swap(result.width, result.height);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      if (axis == mirror::left_right) result.at(cells.width - 1 - x, y) = cells.at(x, y);
      if (axis == mirror::top_bottom) result.at(x, cells.height - 1 - y) = cells.at(x, y);
      if (axis == mirror::diagonal) result.at(y, x) = cells.at(x, y);
    }
  }
  return result;
}

using Shadows = shadow_test;
INSTANTIATE_TEST_SUITE_P(, Shadows, testing::ValuesIn(shadow_paths()), testing::PrintToStringParamName());

TEST_P(Shadows, LevelGroundNeverShadesItself) {
  for (const float level : {0.0F, 4000.1F, -427.3F, 1e30F}) {
    const picture<float> ground = filled(13, 11, level);
    for (const double azimuth : octants) {
      for (const sun_position sun : {sun_position{azimuth, 1e-9}, {azimuth, 0.01}})
        ASSERT_TRUE(same_verdicts(cast(ground, sun), all(cell_lit, ground)))
            << "; " << sun << " at " << level;
    }
  }
}

// Nodata that was read as 0 would be a cliff round the sunken island.
TEST_P(Shadows, NodataRoundLandCastsNothing) {
  for (const float level : {800.0F, -400.0F}) {
    picture<float> island{19, 17};
    for (int y = 0; y < island.height; ++y) {
      for (int x = 0; x < island.width; ++x)
        island.at(x, y) = std::hypot(x - 9, y - 8) < 7 ? level : no_height;
    }
    for (const double azimuth : azimuths)
      ASSERT_TRUE(same_verdicts(cast(island, {azimuth, 2}), all(cell_lit, island)))
          << "; azimuth " << azimuth;
  }
  const picture<float> sea = filled(9, 9, no_height);
  EXPECT_TRUE(same_verdicts(cast(sea, {250, 2}), all(cell_lit, sea)));
}

TEST_P(Shadows, InfinitiesAreNodata) {
  const picture<float> with_nan = hills(30, 28);
  for (const double odd : {infinity, -infinity, -not_a_number}) {
    picture<float> heights = with_nan;
    std::ranges::replace_if(
        heights.pixels, [](float height) { return std::isnan(height); }, static_cast<float>(odd));
    for (const double azimuth : {22, 250, 180})
      ASSERT_TRUE(same_verdicts(cast(heights, {azimuth, 15}), cast(with_nan, {azimuth, 15}))) << "; " << odd;
  }
}

// Their difference overflows a float.
TEST_P(Shadows, HighestAndLowestFloatsAreHeights) {
  picture<float> cliff = filled(9, 12, -highest);
  std::fill_n(cliff.pixels.begin(), 3 * cliff.width, highest);
  for (const double azimuth : {0, 10}) {
    const picture<std::uint8_t> verdicts = cast(cliff, {azimuth, 45});
    for (int y = 0; y < cliff.height; ++y)
      EXPECT_EQ(verdicts.at(4, y), y < 3 ? cell_lit : cell_in_shadow) << y;
  }
}

TEST_P(Shadows, WholeTurnsOfAzimuthChangeNothing) {
  const picture<float> heights = hills(26, 22);
  for (const double azimuth : {0, 250}) {
    const picture<std::uint8_t> verdicts = cast(heights, {azimuth, 15});
    for (const double turns : {1.0, -1.0, 1e12})
      EXPECT_TRUE(same_verdicts(cast(heights, {azimuth + 360 * turns, 15}), verdicts)) << "; " << turns;
  }
}

TEST_P(Shadows, SunOnOrBelowTheHorizonShadesEverything) {
  const picture<float> heights = hills(40, 30);
  for (const double altitude : {0.0, -0.0, -1e-300, -90.0})
    EXPECT_TRUE(same_verdicts(cast(heights, {250, altitude}), all(cell_in_shadow, heights)))
        << "; " << altitude;

  const picture<std::uint8_t> mask{3, 1, {1, 0, 2}};
  EXPECT_TRUE(same_verdicts(
      shadows_of(context(), {3, 1, {5, 5, no_height}}, {0, -1}, {.method = method(), .mask = mask.view()}),
      {3, 1, {cell_in_shadow, cell_nodata, cell_nodata}}));
}

TEST_P(Shadows, SunOverheadLightsEverything) {
  picture<float> heights = hills(20, 15);
  for (float& height : heights.pixels) height *= 1e9F;
  for (const double azimuth : azimuths)
    ASSERT_TRUE(same_verdicts(cast(heights, {azimuth, 90}), all(cell_lit, heights)))
        << "; azimuth " << azimuth;
}

TEST_P(Shadows, MaskedCellStillCastsItsShadow) {
  const picture<std::uint8_t> mask{4, 1, {0, 1, 0, 1}};
  EXPECT_TRUE(same_verdicts(
      shadows_of(context(), {4, 1, {2.5, 0, 0, 0}}, {270, 45}, {.method = method(), .mask = mask.view()}),
      {4, 1, {cell_nodata, cell_in_shadow, cell_nodata, cell_lit}}));
}

// A ray along the strip stays on the map, and any other leaves it at once.
// The GPU's sweep has another way through an image whose rows are this far apart.
TEST_P(Shadows, RowsTensOfMegabytesApart) {
  constexpr extent size{40, 3};
  constexpr std::int64_t stride = (1 << 25) + 4;
  const picture<float> heights = hills(size.width, size.height);
  picture<std::uint8_t> admitted = filled<std::uint8_t>(size.width, size.height, 1);
  for (int x = 0; x < size.width; x += 3) admitted.at(x, x % 2) = 0;

  const array<float> storage{context(), stride / 2 + 2 * size.width};
  const image_view<float> spread{storage.data(), context().memory(), size, stride};
  const image_view<std::uint8_t> mask{reinterpret_cast<std::uint8_t*>(storage.data() + size.width),
                                      context().memory(), size, stride};
  upload(context(), heights.view(), spread);
  upload(context(), std::as_const(admitted).view(), mask);
  const image<std::uint8_t> verdicts{context(), size};
  for (const double azimuth : {22.0, 107.0, 214.0, 299.0}) {
    const sun_position sun{azimuth, 9};
    cast_shadows(context(), spread, sun, verdicts, {.method = method(), .mask = mask});
    EXPECT_TRUE(
        same_verdicts({size.width, size.height, download_sync(context(), verdicts.view())},
                      shadows_of(context(), heights, sun, {.method = method(), .mask = admitted.view()})))
        << "; " << sun;
  }
}

TEST_P(Shadows, MapOneCellWide) {
  const picture<float> row{8, 1, {0, 0, 0, 0, 2.5, 0, 0, 0}};
  const picture<float> column = mirrored(row, mirror::diagonal);
  for (const double azimuth : azimuths) {
    picture<std::uint8_t> expected = all(cell_lit, row);
    if (azimuth == 90) expected.pixels = {0, 0, 1, 1, 0, 0, 0, 0};
    if (azimuth == 270) expected.pixels = {0, 0, 0, 0, 0, 1, 1, 0};
    EXPECT_TRUE(same_verdicts(cast(row, {azimuth, 45}), expected)) << "; azimuth " << azimuth;
    EXPECT_TRUE(same_verdicts(cast(column, {270 - azimuth, 45}), mirrored(expected, mirror::diagonal)))
        << "; azimuth " << 270 - azimuth;
    EXPECT_TRUE(same_verdicts(cast({1, 1, {-5}}, {azimuth, 1}), {1, 1, {cell_lit}}));
  }
}

TEST_P(Shadows, CellsOnTheMapsEdgeCastShadowsAndNothingBeyondDoes) {
  constexpr int side = 14;
  picture<float> heights = filled(side, side, -100.0F);
  std::fill_n(heights.pixels.begin(), side, -95.5F);
  for (const double azimuth : {0, 20, 340, 55}) {
    const picture<std::uint8_t> verdicts = cast(heights, {azimuth, 45});
    EXPECT_EQ(verdicts.at(side / 2, 2), cell_in_shadow) << "azimuth " << azimuth;
    EXPECT_TRUE(
        fits_geometry(verdicts, {{side, side}, {{0, 0}, {side - 1, 0}, 4.5}, {azimuth, 45}, {}}, method()))
        << "; azimuth " << azimuth;
  }
  for (const double azimuth : {90, 107, 180, 214, 270})
    EXPECT_TRUE(same_verdicts(cast(heights, {azimuth, 1}), all(cell_lit, heights)))
        << "; azimuth " << azimuth;
}

TEST_P(Shadows, OnlyTheRatioOfHeightsToCellsMatters) {
  const picture<float> heights = hills(26, 22);
  for (const float scale : {0x1p-40F, 0x1p40F}) {
    picture<float> scaled = heights;
    for (float& height : scaled.pixels) height *= scale;
    EXPECT_TRUE(
        same_verdicts(cast(scaled, {250, 15}, {scale, 1.5 * scale}), cast(heights, {250, 15}, {1, 1.5})));
  }
}

TEST_P(Shadows, MirroredMapAndSunGiveTheMirroredShadows) {
  const picture<float> heights = hills(37, 19);
  for (const double azimuth : {22, 61, 90, 135}) {
    for (const cell_size cell : {cell_size{1, 1}, {1.5, 1}}) {
      SCOPED_TRACE(testing::Message() << "azimuth " << azimuth << ", cells " << cell.x << " wide");
      const picture<std::uint8_t> verdicts = cast(heights, {azimuth, 20}, cell);
      const auto holds = [&](mirror axis, double new_azimuth, cell_size new_cell) {
        return same_verdicts(mirrored(cast(mirrored(heights, axis), {new_azimuth, 20}, new_cell), axis),
                             verdicts);
      };
      EXPECT_TRUE(holds(mirror::left_right, -azimuth, cell));
      EXPECT_TRUE(holds(mirror::top_bottom, 180 - azimuth, cell));
      // Light along the cells' diagonal leaves the sweep to choose an axis.
      if (!marches() && azimuth == 135 && cell.x == cell.y) continue;
      EXPECT_TRUE(holds(mirror::diagonal, 270 - azimuth, {cell.y, cell.x}));
    }
  }
}

TEST_P(Shadows, RefusesBadSunsAndOptions) {
  const image<float> heights = upload(context(), hills(8, 8).view());
  const picture<std::uint8_t> before = filled<std::uint8_t>(8, 8, 7);
  const image<std::uint8_t> shadows = upload(context(), before.view());
  const auto attempt = [&](sun_position sun, cell_size cell = {}, std::optional<double> max_distance = {}) {
    cast_shadows(context(), heights, sun, shadows,
                 {.cell_size = cell, .method = method(), .max_distance = max_distance});
  };
  for (const double odd : {infinity, -infinity, not_a_number})
    EXPECT_ERROR(invalid_argument, attempt({odd, 10}));
  for (const double odd : {90.001, -90.001, not_a_number}) EXPECT_ERROR(invalid_argument, attempt({0, odd}));

  // A sun below the horizon needs no options, but they are checked all the same.
  for (const sun_position sun : {sun_position{0, 10}, {0, -10}}) {
    for (const double odd : {0.0, -1.0, infinity, not_a_number}) {
      EXPECT_ERROR(invalid_argument, attempt(sun, {odd, 1}));
      EXPECT_ERROR(invalid_argument, attempt(sun, {1, odd}));
    }
    EXPECT_ERROR(invalid_argument, attempt(sun, {1, max_cell_aspect + 1}));
    EXPECT_ERROR(invalid_argument, attempt(sun, {max_cell_aspect + 1, 1}));
    for (const double odd : {-1.0, not_a_number}) EXPECT_ERROR(invalid_argument, attempt(sun, {}, odd));
    if (!marches()) {
      EXPECT_ERROR(invalid_argument, attempt(sun, {}, 5));
    }
    EXPECT_ERROR(invalid_argument,
                 cast_shadows(context(), heights, sun, shadows, {.method = shadow_method{2}}));
  }
  EXPECT_TRUE(same_items(download_sync(context(), shadows.view()), before.pixels));
}

TEST_P(Shadows, TakesTheMostOblongCells) {
  const picture<float> heights{3, 2, {0, 0, 0, 0, 1e4, 0}};
  EXPECT_TRUE(same_verdicts(cast(heights, {180, 45}, {1, max_cell_aspect}), {3, 2, {0, 1, 0, 0, 0, 0}}));
  EXPECT_TRUE(same_verdicts(cast(heights, {90, 45}, {max_cell_aspect, 1}), {3, 2, {0, 0, 0, 1, 0, 0}}));
}

TEST_P(Shadows, LargeMapsOfAnyShapeNeedAByteOfScratchForEachCellAtMost) {
  for (const extent size : {extent{300, 300}, {9000, 10}, {10, 9000}}) {
    const std::unique_ptr<muster::context> fresh = make_context(GetParam().which);
    const picture<float> heights = hills(size.width, size.height);
    for (const double azimuth : {44, 46}) shadows_of(*fresh, heights, {azimuth, 60}, {.method = method()});
    EXPECT_LE(fresh->scratch_bytes(), item_count(size)) << text_of(size);
  }
}

MUSTER_BACKEND_SUITE(MarchedShadows);

// The cliff's foot is at the centre beside it, so the first sample that blocks is one step further.
TEST_P(MarchedShadows, MaxDistanceIsOverTheGroundAndIncluded) {
  const picture<float> row{7, 1, {1000, 0, 0, 0, 0, 0, 0}};
  for (const auto& [max_distance, shaded] :
       {std::pair{0.0, 0}, {0.49, 0}, {0.5, 1}, {9.49, 3}, {9.5, 4}, {1e300, 6}}) {
    picture<std::uint8_t> expected = all(cell_lit, row);
    std::fill_n(expected.pixels.begin() + 1, shaded, cell_in_shadow);
    const shadow_options options{
        .cell_size = {3, 2}, .method = shadow_method::march, .max_distance = max_distance};
    EXPECT_TRUE(same_verdicts(shadows_of(context(), row, {270, 45}, options), expected))
        << "; " << max_distance;
  }
}

// A peak in each corner throws a shadow right across the map, over every seam between tiles or threads.
class seams_test : public shadow_test {
 protected:
  void expect_one_threads_verdicts(extent size, std::span<const double> directions) const {
    picture<float> heights = hills(size.width, size.height);
    const auto peak = static_cast<float>(100 + 0.4 * std::max(size.width, size.height));
    for (const int y : {1, size.height - 2}) {
      for (const int x : {1, size.width - 2}) heights.at(x, y) = marches() ? 110 : peak;
    }
    cpu_context cpu{1};
    for (const double azimuth : directions) {
      const sun_position sun{azimuth, 21};
      ASSERT_TRUE(same_verdicts(cast(heights, sun), shadows_of(cpu, heights, sun, {.method = method()})))
          << "; " << sun;
    }
  }
};

using ShadowSeams = seams_test;
INSTANTIATE_TEST_SUITE_P(, ShadowSeams,
                         testing::ValuesIn(shadow_paths(std::array{backend::cpu_all_threads, backend::cuda})),
                         testing::PrintToStringParamName());

TEST_P(ShadowSeams, InEveryOctant) {
  for (const extent size : {extent{31, 33}, {65, 32}}) expect_one_threads_verdicts(size, azimuths);
  if (marches()) return;
  for (const extent size : {extent{129, 66}, {63, 130}, {258, 35}, {35, 258}})
    expect_one_threads_verdicts(size, octants);
}

// A block's third tile reuses the memory of its first, and with few multiprocessors it takes several bands.
TEST_P(ShadowSeams, LongThinMaps) {
  expect_one_threads_verdicts({9, marches() ? 70 : 600}, std::array{0.4, 150.0});
  expect_one_threads_verdicts({marches() ? 70 : 600, 9}, std::array{89.6, 310.0});
}

TEST_P(ShadowSeams, LargeMapsAtManyAzimuths) {
  std::vector<double> directions(azimuths.begin(), azimuths.end());
  if (!marches()) directions.insert(directions.end(), {1e-7, 0.3, 44.99, 45.01, 89.7, 181, 226, 269.999});
  for (const extent size : {extent{127, 64}, {128, 129}, {255, 128}, {64, 257}})
    expect_one_threads_verdicts(size, directions);
  if (marches()) return;
  for (const extent size : {extent{256, 256}, {257, 255}}) expect_one_threads_verdicts(size, directions);
  for (const extent size : {extent{1030, 513}, {512, 1025}}) expect_one_threads_verdicts(size, octants);
}

}  // namespace
}  // namespace muster::tests
