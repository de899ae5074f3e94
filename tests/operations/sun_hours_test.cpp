#include <cmath>

#include "support/expect.hpp"
#include "support/terrain.hpp"

namespace muster::tests {
namespace {

// The east cell is lit by a sun in the east and not by one in the west. The west cell is lit by both.
const picture<float> step{3, 1, {10, 0, no_height}};
constexpr sun_position east{90, 30};
constexpr sun_position west{270, 30};

class sun_hours_test : public shadow_test {
 protected:
  [[nodiscard]] std::vector<float> on_step(const std::vector<weighted_sun>& suns) const {
    return hours_of(context(), step, suns, {.method = method()}).pixels;
  }

  // The masks come from the CPU.
  void expect_weighted_sum(const picture<float>& heights, const std::vector<weighted_sun>& suns,
                           const shadow_options& options) const {
    cpu_context cpu{1};
    std::vector<float> sums(heights.pixels.size());
    for (const weighted_sun& sun : suns) {
      const picture<std::uint8_t> shadows = shadows_of(cpu, heights, sun.position, options);
      for (std::size_t cell = 0; cell < sums.size(); ++cell) {
        if (shadows.pixels[cell] == cell_lit) sums[cell] += static_cast<float>(sun.weight);
        if (shadows.pixels[cell] == cell_nodata) sums[cell] = no_height;
      }
    }
    EXPECT_TRUE(same_items(hours_of(context(), heights, suns, options).pixels, sums));
  }
};

// In no order, some below the horizon and some of no weight. The weights sum exactly.
std::vector<weighted_sun> scattered_suns(int count) {
  random_numbers random{3};
  std::vector<weighted_sun> suns(static_cast<std::size_t>(count));
  for (weighted_sun& sun : suns)
    sun = {{random.below(72) * 5.0, random.below(60) - 5.0}, random.below(16) / 4.0};
  return suns;
}

using SunHoursAndShadows = sun_hours_test;
INSTANTIATE_TEST_SUITE_P(, SunHoursAndShadows, testing::ValuesIn(shadow_paths()),
                         testing::PrintToStringParamName());

TEST_P(SunHoursAndShadows, IsTheWeightedSumOfTheMasks) {
  const picture<std::uint8_t> mask = noise<std::uint8_t>(70, 37, 9);
  shadow_options options{.cell_size = {1, 1.5}, .method = method(), .mask = mask.view()};
  if (marches()) options.max_distance = 5;
  expect_weighted_sum(hills(70, 37), scattered_suns(10), options);
}

TEST_P(SunHoursAndShadows, MoreSunsThanOneLaunchTakes) {
  expect_weighted_sum(hills(17, 14), scattered_suns(150), {.method = method()});
}

TEST_P(SunHoursAndShadows, LargeMapAndManySuns) {
  const int side = marches() ? 70 : 270;
  expect_weighted_sum(hills(side, side + 9), scattered_suns(100), {.method = method()});
}

TEST_P(SunHoursAndShadows, WithoutLightEveryHeightGetsZero) {
  const std::vector<float> dark{0, 0, no_height};
  EXPECT_TRUE(same_items(on_step({}), dark));
  EXPECT_TRUE(same_items(on_step({{east, 0}, {west, 0}}), dark));
  EXPECT_TRUE(same_items(on_step({{{90, 0}, 1}, {{90, -30}, 1}}), dark));
}

TEST_P(SunHoursAndShadows, SunsBelowTheHorizonCostNoPrecision) {
  EXPECT_TRUE(same_items(on_step({{east, 0.5}, {{90, -1}, 1e300}, {west, 0.25}}), {0.75, 0.5, no_height}));
}

TEST_P(SunHoursAndShadows, WeightsOfAnyScale) {
  for (const float unit : {0x1p-140F, 1.0F, 0x1p126F})
    EXPECT_TRUE(same_items(on_step({{east, unit}, {west, 2.0 * unit}}), {3 * unit, unit, no_height})) << unit;

  // The total rounds up to a power of two, which the integers can't quite hold.
  EXPECT_TRUE(same_items(on_step({{east, std::nextafter(1.0, 0.0)}}), {1, 1, no_height}));
}

TEST_P(SunHoursAndShadows, RefusesBadSunsAndWeights) {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  const image<float> heights = upload(context(), step.view());
  const image<float> hours = upload(context(), step.view());
  const auto attempt = [&](const std::vector<weighted_sun>& suns, cell_size cell = {}) {
    sun_hours(context(), heights, suns, hours, {.cell_size = cell, .method = method()});
  };
  for (const double weight : {-1e-9, not_a_number, std::numeric_limits<double>::infinity()}) {
    EXPECT_ERROR(invalid_argument, attempt({{east, 1}, {west, weight}}));
    EXPECT_ERROR(invalid_argument, attempt({{{0, -10}, weight}}));
  }
  EXPECT_ERROR(invalid_argument, attempt({{east, 1}, {{not_a_number, 10}, 0}}));
  EXPECT_ERROR(invalid_argument, attempt({{east, 1}, {{0, 91}, 1}}));
  EXPECT_ERROR(invalid_argument, attempt({}, {0, 1}));
  EXPECT_ERROR(too_large, attempt({{east, 2e38}, {west, 2e38}}));
  EXPECT_ERROR(too_large, attempt(std::vector<weighted_sun>(max_suns + 1)));
  EXPECT_TRUE(same_items(download_sync(context(), hours.view()), step.pixels));
}

// The back ends share the code that turns weights into integers.
using SunHoursOnCpu = sun_hours_test;
INSTANTIATE_TEST_SUITE_P(, SunHoursOnCpu,
                         testing::ValuesIn(shadow_paths(std::array{backend::cpu_one_thread})),
                         testing::PrintToStringParamName());

// A float that summed these would end 0.01% off.
TEST_P(SunHoursOnCpu, DoesNotDriftOverAHundredThousandSuns) {
  std::vector<weighted_sun> suns(100'000, {east, 0.1});
  for (std::size_t index = 0; index < suns.size(); ++index) {
    if (index / 500 % 2 == 1) suns[index].position = west;
  }
  const std::vector<float> hours = on_step(suns);
  EXPECT_EQ(hours[0], 10'000);
  EXPECT_FLOAT_EQ(hours[1], 5000);
}

}  // namespace
}  // namespace muster::tests
