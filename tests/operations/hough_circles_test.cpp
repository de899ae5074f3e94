#include "muster/hough_circles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "muster/blur.hpp"
#include "reference/hough_circles.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr std::uint8_t background = 120;

struct figure {
  double x;
  double y;
  double radius;
  double tone = 240;
  double pen = 0;      // the width of an outline, or 0 for a disc
  double stretch = 1;  // in x
};

gray drawing(int width, int height, const std::vector<figure>& figures) {
  gray result{width, height};
  std::ranges::fill(result.pixels, background);
  for (const figure& drawn : figures) {
    const auto reach = static_cast<int>(drawn.radius * drawn.stretch + drawn.pen) + 3;
    const auto range = [&](double middle, int size) {
      return std::pair{std::max(static_cast<int>(middle) - reach, 0),
                       std::min(static_cast<int>(middle) + reach, size)};
    };
    const auto [left, right] = range(drawn.x, width);
    const auto [top, bottom] = range(drawn.y, height);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const double dx = (x - drawn.x) / drawn.stretch;
        const double depth = drawn.radius - std::sqrt(dx * dx + (y - drawn.y) * (y - drawn.y));
        const double cover =
            std::clamp(0.5 + (drawn.pen > 0 ? drawn.pen / 2 - std::abs(depth) : depth), 0.0, 1.0);
        result.at(x, y) =
            static_cast<std::uint8_t>(std::lround(result.at(x, y) * (1 - cover) + drawn.tone * cover));
      }
    }
  }
  return result;
}

gray blurred(const gray& sharp, double sigma) {
  cpu_context cpu{1};
  gray result{sharp.width, sharp.height};
  gaussian_blur(cpu, sharp.view(), {result.pixels.data(), memory_kind::host, {sharp.width, sharp.height}},
                {.sigma = sigma});
  return result;
}

template <class Pixel>
std::vector<circle> circles_of(context& context, const picture<Pixel>& pixels,
                               const hough_circles_options& options) {
  const image<Pixel> input = upload(context, pixels.view());
  const list<circle> circles{context, 2000};
  hough_circles(context, input, circles, options);
  return circles.fetch_sync(context);
}

// One result for each figure, and no other.
testing::AssertionResult are(const std::vector<circle>& found, const std::vector<figure>& figures,
                             double error = 0.25) {
  const auto is_found = [&](const figure& drawn) {
    return std::ranges::any_of(found, [&](const circle& item) {
      return std::hypot(item.x - drawn.x, item.y - drawn.y) <= error &&
             std::abs(item.radius - drawn.radius) <= error;
    });
  };
  if (found.size() == figures.size() && std::ranges::all_of(figures, is_found))
    return testing::AssertionSuccess();
  testing::AssertionResult failure = testing::AssertionFailure() << "for " << figures.size() << " figures:";
  for (const circle& item : found)
    failure << "\n  " << item.x << ", " << item.y << ", radius " << item.radius << ", score " << item.score;
  return failure;
}

testing::AssertionResult finds(context& context, int width, int height, const std::vector<figure>& figures,
                               const hough_circles_options& options, double error = 0.25) {
  return are(circles_of(context, drawing(width, height, figures), options), figures, error);
}

template <class Pixel>
testing::AssertionResult matches_reference(context& context, const picture<Pixel>& pixels,
                                           const hough_circles_options& options) {
  const std::vector<circle> expected = reference::circles(pixels, options);
  if (expected.empty()) return testing::AssertionFailure() << "the case has no circles";
  return same_items(circles_of(context, pixels, options), expected);
}

MUSTER_BACKEND_SUITE(HoughCircles);

TEST_P(HoughCircles, DiscsAndOutlinesOfEitherToneGiveOneResultEach) {
  EXPECT_TRUE(finds(context(), 131, 70,
                    {{20.3, 19.6, 14.2},
                     {55.5, 20, 11.7, 10},
                     {100.2, 34.9, 26.4, 0, 1},
                     {18.8, 52.1, 10.5, 255, 2},
                     {52, 51.4, 13, 0, 3}},
                    {.max_radius = 30}));
}

TEST_P(HoughCircles, ConcentricCirclesSurviveAMinimumDistance) {
  const hough_circles_options options{.min_radius = 8, .max_radius = 32, .min_distance = 20};
  EXPECT_TRUE(finds(context(), 70, 70,
                    {{35.2, 34, 30, 160}, {35.2, 34, 26, 200}, {35.2, 34, 20, 20}, {35.2, 34, 9}}, options));
  EXPECT_TRUE(
      finds(context(), 70, 70, {{34, 35.4, 29, 0, 2}, {34, 35.4, 23, 0, 2}, {34, 35.4, 17, 0, 2}}, options));
}

TEST_P(HoughCircles, ABandWithinTheLineWidthIsOneCircleAndAWiderOneTwo) {
  const std::vector<figure> band{{40.3, 39.6, 26, 0, 12}};
  EXPECT_TRUE(finds(context(), 80, 80, band, {.min_radius = 18, .max_radius = 34, .line_width = 13}));
  EXPECT_TRUE(are(
      circles_of(context(), drawing(80, 80, band), {.min_radius = 18, .max_radius = 34, .line_width = 11}),
      {{40.3, 39.6, 20}, {40.3, 39.6, 32}}));
}

TEST_P(HoughCircles, TouchingOverlappingAndCutCirclesAreFound) {
  EXPECT_TRUE(finds(context(), 120, 60,
                    {{9, 30, 16}, {40, 30, 15}, {66, 27, 15, 20}, {100, 30, 18, 200}, {107, 30, 11, 10}},
                    {.max_radius = 20}, 0.4));
}

TEST_P(HoughCircles, ADiscMayBeBrightOnOneSideAndDarkOnTheOther) {
  gray pixels = drawing(60, 60, {{30, 29.5, 22}});
  for (std::uint8_t& value : std::span{pixels.pixels}.first(pixels.index(0, 30)))
    value = 2 * background - value;
  EXPECT_TRUE(are(circles_of(context(), pixels, {.min_radius = 20, .max_radius = 24}), {{30, 29.5, 22}}));
}

TEST_P(HoughCircles, TheScoreIsTheShareThatIsSeen) {
  const gray half = drawing(40, 60, {{0, 30, 22}});
  const std::vector<circle> found =
      circles_of(context(), half, {.min_radius = 20, .max_radius = 24, .min_score = 0.4});
  ASSERT_TRUE(are(found, {{0, 30, 22}}));
  EXPECT_NEAR(found[0].score, 0.5, 0.04);
  EXPECT_TRUE(circles_of(context(), half, {.min_radius = 20, .max_radius = 24}).empty());
  EXPECT_TRUE(
      finds(context(), 40, 60, {{-9, 30, 25}}, {.min_radius = 24, .max_radius = 26, .min_score = 0.3}, 0.5));
}

TEST_P(HoughCircles, TinyCirclesAreFound) {
  EXPECT_TRUE(finds(context(), 50, 20, {{8.4, 9.7, 3}, {22, 10.2, 4.1, 0}, {38.6, 9.5, 5, 255, 1}},
                    {.min_radius = 2, .max_radius = 6}, 0.4));
}

TEST_P(HoughCircles, BothEndsOfTheRangeAreIncluded) {
  const gray pixels = drawing(100, 40, {{15, 20, 10}, {45, 20, 12}, {80, 20, 14}});
  const std::vector<circle> found = circles_of(context(), pixels, {.min_radius = 12, .max_radius = 12});
  ASSERT_TRUE(are(found, {{45, 20, 12}}));
  EXPECT_EQ(found[0].radius, 12);
}

TEST_P(HoughCircles, SmallAndBigRadiiMix) {
  EXPECT_TRUE(finds(context(), 200, 190, {{99.6, 95.2, 91.3}, {99.6, 95.2, 80, 10}, {99.6, 95.2, 70.5}},
                    {.min_radius = 68, .max_radius = 95}));
}

TEST_P(HoughCircles, TheToleranceAdmitsAnOval) {
  const gray oval = drawing(130, 120, {{.x = 65, .y = 60, .radius = 50, .stretch = 1.12}});
  EXPECT_TRUE(are(circles_of(context(), oval, {.min_radius = 45, .max_radius = 60, .min_score = 0.3}),
                  {{65, 60, 53}}, 0.5));
  EXPECT_TRUE(
      circles_of(context(), oval, {.min_radius = 45, .max_radius = 60, .min_score = 0.8, .tolerance = 0})
          .empty());
}

TEST_P(HoughCircles, AMinimumDistanceDropsTheWeakerAndCountComesAfterIt) {
  const figure whole{30, 20, 13};
  const figure cut{70, 9, 11};
  const gray pixels = drawing(90, 40, {{17, 20, 12, 10}, whole, cut});
  hough_circles_options options{.max_radius = 14, .min_score = 0.5};
  EXPECT_EQ(circles_of(context(), pixels, options).size(), 3U);
  options.min_distance = 14;
  EXPECT_TRUE(are(circles_of(context(), pixels, options), {whole, cut}));
  options.count = 1;
  EXPECT_TRUE(are(circles_of(context(), pixels, options), {whole}));
}

TEST_P(HoughCircles, AMaskLimitsTheEdgesAndNotTheCentres) {
  const gray pixels = drawing(70, 36, {{17, 18, 12}, {50, 18, 12}});
  gray outline = drawing(70, 36, {{17, 18, 12, 255, 6}});
  std::ranges::replace(outline.pixels, background, 0);
  const image<std::uint8_t> mask = upload(context(), outline.view());
  EXPECT_TRUE(are(circles_of(context(), pixels, {.max_radius = 14, .mask = mask}), {{17, 18, 12}}));
}

// More than four to a square of 32 pixels, so some wait for the second examination.
TEST_P(HoughCircles, NoneOfACrowdIsLost) {
  std::vector<figure> dots;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 6; ++column) dots.push_back({6 + column * 10.3, 5.5 + row * 10.1, 3.2});
  }
  EXPECT_TRUE(finds(context(), 64, 32, dots, {.min_radius = 3, .max_radius = 4}, 0.4));
}

TEST_P(HoughCircles, EqualsTheReferenceOnNoiseAtALowScore) {
  const gray texture = blurred(noise<std::uint8_t>(45, 37, 256), 1);
  EXPECT_TRUE(matches_reference(context(), texture,
                                {.min_radius = 3, .max_radius = 9, .low = 20, .high = 60, .min_score = 0.3}));
}

TEST_P(HoughCircles, EqualsTheReferenceAtSixteenBits) {
  const gray shallow = drawing(150, 70, {{120, 33, 28}, {40, 30, 24, 0, 2}, {55, 45, 21, 180}});
  picture<std::uint16_t> deep = noise<std::uint16_t>(150, 70, 2500);
  for (std::size_t index = 0; index < deep.pixels.size(); ++index)
    deep.pixels[index] += shallow.pixels[index] * 250;
  EXPECT_TRUE(matches_reference(context(), deep,
                                {.min_radius = 20,
                                 .max_radius = 30,
                                 .low = 12'000,
                                 .high = 30'000,
                                 .norm = gradient_norm::l2,
                                 .min_score = 0.45}));
}

TEST_P(HoughCircles, LargeCoinsAreFoundOnceEach) {
  const gray coins = blurred(photograph("coins"), 1.4);
  const hough_circles_options options{.min_radius = 8, .max_radius = 400};
  const std::vector<circle> found = circles_of(context(), coins, options);
  EXPECT_TRUE(same_items(found, reference::circles(coins, options)));
  ASSERT_EQ(found.size(), 24U);
  for (const circle& coin : found) {
    const auto overlaps = [&](const circle& other) {
      return std::hypot(coin.x - other.x, coin.y - other.y) < coin.radius + other.radius;
    };
    EXPECT_EQ(std::ranges::count_if(found, overlaps), 1);
    EXPECT_TRUE(coin.radius > 17 && coin.radius < 33) << coin.radius;
  }
}

TEST_P(HoughCircles, LargeTextureHasNoCircles) {
  const hough_circles_options options{.min_radius = 10, .max_radius = 200};
  EXPECT_TRUE(circles_of(context(), photograph("camera"), options).empty());
  EXPECT_TRUE(circles_of(context(), noise<std::uint8_t>(300, 300, 256), options).empty());
  EXPECT_TRUE(circles_of(context(), blurred(noise<std::uint8_t>(300, 300, 256), 1), options).empty());
}

TEST_P(HoughCircles, LargeRangeOfRadii) {
  EXPECT_TRUE(
      finds(context(), 820, 800,
            {{410.4, 399.7, 390.2}, {410.4, 399.7, 383, 10}, {300, 300, 60.5, 200, 2}, {500, 500, 5.5}},
            {.min_radius = 5, .max_radius = 400}));
}

TEST(HoughCirclesOnCpu, EveryRingOfADenseTarget) {
  cpu_context cpu;
  std::vector<figure> rings;
  for (int ring = 68; ring > 1; --ring) rings.push_back({500, 500, 7.0 * ring, 255.0 * (ring % 2)});
  EXPECT_TRUE(finds(cpu, 1000, 1000, rings, {.max_radius = 500}));
}

TEST(HoughCirclesOnCpu, ARadiusOfTwoThousand) {
  cpu_context cpu;
  EXPECT_TRUE(finds(cpu, 4100, 3300, {{2050.3, 2040.6, 2020.4}},
                    {.min_radius = 1000, .max_radius = max_circle_radius}, 0.1));
}

TEST(HoughCirclesOnCpu, EqualsTheReferenceOnSeededScenes) {
  cpu_context cpu;
  random_numbers random{7};
  const auto between = [&](double low, double high) {
    return low + (high - low) * random.below(1000) / 1000;
  };
  for (int scene = 0; scene < 30; ++scene) {
    std::vector<figure> figures{{40, 30, 27, 0}, {40, 30, 20}};
    for (int count = 0; count < 9; ++count)
      figures.insert(figures.begin(), {between(0, 300), between(0, 130), between(3, 60), between(0, 255),
                                       std::max(between(-6, 6), 0.0), between(1, 1.1)});
    const gray pixels = blurred(drawing(300 - scene, 100 + scene, figures), between(0, 1.5));
    EXPECT_TRUE(matches_reference(cpu, pixels,
                                  {.min_radius = between(2, 15),
                                   .max_radius = between(25, 90),
                                   .min_score = scene / 40.0,
                                   .tolerance = between(0, 0.1),
                                   .min_distance = scene % 3 * 15.0}))
        << "scene " << scene;
  }
}

TEST_P(HoughCircles, BadOptionsAreRefused) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const gray pixels{8, 8};
  const std::vector<hough_circles_options> bad{
      {.min_radius = nan},   {.min_radius = -1},   {.min_radius = 1.9},
      {.min_radius = 51},    {.max_radius = nan},  {.max_radius = max_circle_radius + 1},
      {.low = -1},           {.high = nan},        {.norm = gradient_norm{2}},
      {.min_score = nan},    {.min_score = -0.1},  {.min_score = 1.1},
      {.tolerance = nan},    {.tolerance = -0.1},  {.tolerance = 0.2},
      {.min_distance = nan}, {.min_distance = -1}, {.count = -1},
      {.line_width = nan},   {.line_width = -1},   {.line_width = max_circle_line_width + 1}};
  for (const hough_circles_options& options : bad)
    EXPECT_ERROR(invalid_argument, circles_of(context(), pixels, options));
  EXPECT_ERROR(too_large, circles_of(context(), gray{max_circle_image_side + 1, 1}, {}));
}

TEST_P(HoughCircles, TheWidestOptionsSuitASinglePixel) {
  EXPECT_TRUE(circles_of(context(), gray{1, 1},
                         {.min_radius = min_circle_radius,
                          .max_radius = max_circle_radius,
                          .min_score = 0,
                          .min_distance = 1e300})
                  .empty());
}

}  // namespace
}  // namespace muster::tests
