// Shadows over real terrain. It runs on the CPU, since every back end gives the same bytes.

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

#include "read_sample.hpp"
#include "support/environment.hpp"
#include "support/terrain.hpp"

namespace muster::tests {
namespace {

// In per cent of the cells.
constexpr double least_sweep_agreement = 98.5;
constexpr double most_sweep_off_edge_error = 0.15;
constexpr double least_march_agreement = 99.9;

struct accuracy {
  double agreement = 100;
  double off_edge_error = 0;  // cells that differ although the truth is the same in all 3 × 3 round them
};

std::ostream& operator<<(std::ostream& out, accuracy score) {
  return out << std::fixed << std::setprecision(3) << "agreement " << score.agreement << "%, off-edge error "
             << score.off_edge_error << "%" << std::defaultfloat << std::setprecision(6);
}

bool is_on_an_edge(const picture<std::uint8_t>& truth, int x, int y) {
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, truth.height - 1); ++row) {
    for (int column = std::max(x - 1, 0); column <= std::min(x + 1, truth.width - 1); ++column) {
      if (truth.at(column, row) != truth.at(x, y)) return true;
    }
  }
  return false;
}

accuracy accuracy_of(const picture<std::uint8_t>& verdicts, const picture<std::uint8_t>& truth) {
  const double share = 100.0 / static_cast<double>(truth.pixels.size());
  accuracy score;
  for (int y = 0; y < truth.height; ++y) {
    for (int x = 0; x < truth.width; ++x) {
      if (verdicts.at(x, y) == truth.at(x, y)) continue;
      score.agreement -= share;
      if (!is_on_an_edge(truth, x, y)) score.off_edge_error += share;
    }
  }
  return score;
}

void expect_sweep_accuracy(accuracy score, sun_position sun) {
  EXPECT_GE(score.agreement, least_sweep_agreement) << sun;
  EXPECT_LE(score.off_edge_error, most_sweep_off_edge_error) << sun;
}

// Azimuths step by the golden angle, and altitudes from 2° to 60° by another irrational share of their
// logarithms' range, so that any run of suns is spread out and half of them are low.
sun_position numbered_sun(std::uint64_t number) {
  const auto share = [&](double step) { return std::fmod(static_cast<double>(number) * step, 1); };
  return {360 * share(std::numbers::phi), 2 * std::pow(30, share(std::numbers::sqrt2))};
}

class accuracy_test : public context_test, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!samples::has_sample(GetParam()))
      GTEST_SKIP() << "the build found no terrain/" << GetParam() << ".tif under MUSTER_TEST_DATA";
    open(backend::cpu_all_threads);
    samples::terrain map = samples::read_terrain(GetParam());
    heights_ = {map.width, map.height, std::move(map.heights)};
    cell_ = {map.cell_x, map.cell_y};
  }

  [[nodiscard]] picture<std::uint8_t> cast(sun_position sun, shadow_method method) const {
    return shadows_of(context(), heights_, sun, {.cell_size = cell_, .method = method});
  }

  picture<float> heights_;
  cell_size cell_;
};

std::string name_of(const testing::TestParamInfo<std::string>& raster) { return raster.param; }

const auto test_data = testing::Values("mountain_30m_albers", "bilbao_buildings_2m5", "zion_srtm_degrees");

using ShadowAccuracyByMasks = accuracy_test;
INSTANTIATE_TEST_SUITE_P(, ShadowAccuracyByMasks, test_data, name_of);

TEST_P(ShadowAccuracyByMasks, BothMethods) {
  for (const int azimuth : {135, 250}) {
    samples::gray_photograph mask =
        samples::read_sample(GetParam() + ".alt10.az" + std::to_string(azimuth) + ".march_bilinear");
    const picture<std::uint8_t> truth{mask.width, mask.height, std::move(mask.pixels)};
    const sun_position sun{1.0 * azimuth, 10};
    const accuracy swept = accuracy_of(cast(sun, shadow_method::sweep), truth);
    const accuracy marched = accuracy_of(cast(sun, shadow_method::march), truth);
    std::cout << GetParam() << ", " << sun << "\n  sweep: " << swept << "\n  march: " << marched << '\n';
    expect_sweep_accuracy(swept, sun);
    EXPECT_GE(marched.agreement, least_march_agreement) << sun;
  }
}

using ShadowAccuracyByMarch = accuracy_test;
INSTANTIATE_TEST_SUITE_P(, ShadowAccuracyByMarch, testing::Values("jacksboro"), name_of);
INSTANTIATE_TEST_SUITE_P(TestData, ShadowAccuracyByMarch, test_data, name_of);

TEST_P(ShadowAccuracyByMarch, SweepUnderManySuns) {
  const std::uint64_t first = number_from("MUSTER_TEST_SEED", 1);
  const std::uint64_t count = number_from("MUSTER_TEST_SCENES", 12);
  // The hardest are low: just off an axis, where light runs along the walls of a city, and on a diagonal.
  std::vector<sun_position> suns{{0.5, 2}, {95, 2}, {45, 1}, {135, 2}};
  for (std::uint64_t number = first; number < first + count; ++number) suns.push_back(numbered_sun(number));
  accuracy worst;
  sun_position worst_sun;
  for (const sun_position sun : suns) {
    const accuracy score = accuracy_of(cast(sun, shadow_method::sweep), cast(sun, shadow_method::march));
    expect_sweep_accuracy(score, sun);
    if (score.agreement < worst.agreement) worst_sun = sun;
    worst = {std::min(worst.agreement, score.agreement),
             std::max(worst.off_edge_error, score.off_edge_error)};
  }
  std::cout << GetParam() << ", the worst of " << suns.size() << " suns: " << worst << "; least agreement at "
            << worst_sun << '\n';
}

}  // namespace
}  // namespace muster::tests
