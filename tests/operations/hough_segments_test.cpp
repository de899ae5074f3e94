#include "muster/hough_segments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "reference/hough_segments.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using edge_map = picture<std::uint8_t>;
using segment_list = std::vector<segment>;

constexpr double degree = std::numbers::pi / 180;

segment_list segments_of(context& context, const edge_map& edges,
                         const hough_segments_options& options = {}) {
  const image<std::uint8_t> input = upload(context, edges.view());
  const list<segment> found{context, 4000};
  hough_segments(context, input, found, options);
  return found.fetch_sync(context);
}

// Draws `on` pixels of every `on + off`, and returns the segment that they make.
segment draw(edge_map& edges, point from, point to, int on = 1, int off = 0) {
  const int steps = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
  point last = from;
  std::uint32_t votes = 0;
  for (int step = 0; step <= steps; ++step) {
    if (step % (on + off) >= on) continue;
    const auto along = [&](int distance) {
      return static_cast<int>(std::lround(1.0 * distance * step / steps));
    };
    last = {from.x + along(to.x - from.x), from.y + along(to.y - from.y)};
    edges.at(last.x, last.y) = 255;
    ++votes;
  }
  if (std::pair{last.y, last.x} < std::pair{from.y, from.x}) std::swap(from, last);
  return {from.x, from.y, last.x, last.y, votes};
}

// One result for each stroke, in any order, with both ends within `slack` in x and in y.
testing::AssertionResult are_strokes(const segment_list& found, const segment_list& strokes, int slack = 0) {
  if (found.size() != strokes.size())
    return testing::AssertionFailure() << found.size() << " segments for " << strokes.size();
  for (const segment& stroke : strokes) {
    const auto matches = [&](const segment& each) {
      const auto error = [&](int x1, int y1, int x2, int y2) {
        return std::max(
            {std::abs(each.x1 - x1), std::abs(each.y1 - y1), std::abs(each.x2 - x2), std::abs(each.y2 - y2)});
      };
      return std::min(error(stroke.x1, stroke.y1, stroke.x2, stroke.y2),
                      error(stroke.x2, stroke.y2, stroke.x1, stroke.y1)) <= slack;
    };
    if (std::ranges::none_of(found, matches))
      return testing::AssertionFailure()
             << "none from " << stroke.x1 << ", " << stroke.y1 << " to " << stroke.x2 << ", " << stroke.y2;
  }
  return testing::AssertionSuccess();
}

edge_map speckle(int width, int height, int percent, std::uint64_t seed = 1) {
  edge_map edges = noise<std::uint8_t>(width, height, 100, seed);
  for (std::uint8_t& value : edges.pixels) value = value < percent ? 1 : 0;
  return edges;
}

edge_map edges_of_photograph(const char* name, point corner, extent size) {
  cpu_context cpu;
  edge_map edges{size.width, size.height};
  const edge_map pixels = photograph(name);
  canny(cpu, pixels.view().crop(corner.x, corner.y, size.width, size.height),
        image_view<std::uint8_t>{edges.pixels.data(), memory_kind::host, size}, {.low = 50, .high = 150});
  return edges;
}

MUSTER_BACKEND_SUITE(HoughSegments);

TEST_P(HoughSegments, GapsUpToMaxGapAreBridgedAndOneMoreIsNot) {
  for (const int gap : {0, 5, 40}) {
    for (const point to : {point{189, 3}, point{189, 90}}) {
      edge_map edges{200, 96};
      const segment whole = draw(edges, {2, 3}, to, 30, gap + 1);
      EXPECT_TRUE(
          same_items(segments_of(context(), edges, {.min_length = 20, .max_gap = gap + 1.0}), {whole}))
          << gap;
      const segment_list dashes = segments_of(context(), edges, {.min_length = 20, .max_gap = gap + 0.9});
      EXPECT_EQ(std::ranges::count(dashes, 30U, &segment::votes), (188 + gap + 1) / (30 + gap + 1)) << gap;
    }
  }
}

TEST_P(HoughSegments, ThresholdAndLengthAreExact) {
  edge_map edges{160, 100};
  const segment strong = draw(edges, {10, 5}, {90, 65});
  const segment weak = draw(edges, {5, 90}, {155, 90}, 1, 4);
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.votes = 30, .min_length = 100}), {strong, weak}));
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.votes = 31}), {strong}));
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.min_length = 100.01}), {weak}));
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.count = 1}), {strong}));
  EXPECT_TRUE(segments_of(context(), edges, {.votes = std::numeric_limits<std::int64_t>::max()}).empty());
}

TEST_P(HoughSegments, JunctionsParallelsAndTheFrameLeaveStrokesWhole) {
  edge_map edges{200, 150};
  const segment_list strokes{draw(edges, {0, 0}, {199, 0}),      draw(edges, {199, 0}, {199, 149}),
                             draw(edges, {0, 149}, {199, 149}),  draw(edges, {0, 0}, {0, 149}),
                             draw(edges, {100, 0}, {100, 50}),   draw(edges, {15, 15}, {85, 70}),
                             draw(edges, {15, 60}, {85, 25}),    draw(edges, {120, 20}, {180, 60}),
                             draw(edges, {120, 23}, {180, 63}),  draw(edges, {15, 100}, {65, 110}),
                             draw(edges, {130, 123}, {180, 133})};
  EXPECT_TRUE(are_strokes(segments_of(context(), edges), strokes));
}

TEST_P(HoughSegments, ALongLineBetweenGridAnglesIsOneSegment) {
  edge_map edges{3000, 30};
  const segment line = draw(edges, {0, 1}, {2999, 27});
  EXPECT_TRUE(same_items(segments_of(context(), edges), {line}));
}

TEST_P(HoughSegments, TheGridLimitsDirectionsAndSetsTheTolerance) {
  edge_map edges{150, 100};
  const segment upright = draw(edges, {10, 5}, {12, 95});  // its normal is at -1.3°
  const segment slanted = draw(edges, {90, 10}, {40, 60});
  const auto in_range = [&](double least, double most, double step) {
    return segments_of(context(), edges, {.grid = {1, step * degree, least * degree, most * degree}});
  };
  EXPECT_TRUE(same_items(in_range(30, 60, 1), {slanted}));
  EXPECT_TRUE(same_items(in_range(170, 190, 1), {upright}));
  EXPECT_TRUE(same_items(in_range(0, 0, 3), {upright}));
  EXPECT_TRUE(in_range(0, 0, 2).empty());

  edge_map stepped{150, 40};
  const segment_list halves{draw(stepped, {5, 18}, {74, 18}), draw(stepped, {75, 21}, {144, 21})};
  EXPECT_TRUE(same_items(segments_of(context(), stepped), halves));
  EXPECT_TRUE(
      are_strokes(segments_of(context(), stepped, {.grid = {.rho_step = 4}}), {{5, 18, 144, 21, 0}}, 1));
}

TEST_P(HoughSegments, MinDistanceDropsOnlyWhatStaysNear) {
  edge_map edges{150, 60};
  const segment strong = draw(edges, {10, 20}, {110, 20});
  const segment leaving = draw(edges, {70, 16}, {140, 16});
  const segment beside = draw(edges, {20, 24}, {80, 24});
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.min_distance = 3.9}), {strong, leaving, beside}));
  EXPECT_TRUE(same_items(segments_of(context(), edges, {.min_distance = 4}), {strong, leaving}));
}

TEST_P(HoughSegments, EqualsTheReference) {
  const edge_map edges = edges_of_photograph("camera", {230, 130}, {101, 131});
  for (const hough_segments_options& options :
       {hough_segments_options{}, {.grid = {.rho_step = 3}, .votes = 10, .min_length = 12, .max_gap = 40}}) {
    const segment_list expected = reference::segments(edges, options);
    EXPECT_GT(expected.size(), 5U);
    EXPECT_TRUE(same_items(segments_of(context(), edges, options), expected));
  }
}

TEST_P(HoughSegments, LargeScenesEqualTheReference) {
  const edge_map edges = edges_of_photograph("camera", {200, 100}, {257, 300});
  for (const hough_segments_options& options :
       {hough_segments_options{.grid = {.min_theta = -1, .max_theta = 1}},
        {.votes = 2, .min_length = 3, .max_gap = 1, .min_distance = 3},
        {.grid = {.rho_step = 8}, .votes = 8, .min_length = 8, .max_gap = 2}})
    EXPECT_TRUE(same_items(segments_of(context(), edges, options), reference::segments(edges, options)));
}

// More than a GPU spaces at once, so that the later ones are looked up in the index.
TEST_P(HoughSegments, LargeListsAreSpaced) {
  edge_map edges{400, 400};
  segment_list strong;
  for (int y = 2; y < 396; y += 12) {
    for (int x = 2; x < 384; x += 20) {
      strong.push_back(draw(edges, {x, y}, {x + 13, y}));
      draw(edges, {x + 1, y + 4}, {x + 12, y + 4});
    }
  }
  EXPECT_TRUE(same_items(
      segments_of(context(), edges, {.votes = 10, .min_length = 10, .max_gap = 1, .min_distance = 4}),
      strong));
}

TEST_P(HoughSegments, RefusesOptionsThatMakeNoSense) {
  const edge_map edges{8, 8};
  const double not_a_number = std::numeric_limits<double>::quiet_NaN();
  for (const hough_segments_options& options : {hough_segments_options{.votes = -1},
                                                {.min_length = not_a_number},
                                                {.max_gap = -1},
                                                {.min_distance = -1},
                                                {.count = -1},
                                                {.grid = {.rho_step = 0}},
                                                {.grid = {.theta_step = not_a_number}},
                                                {.grid = {.min_theta = 2, .max_theta = 1}}})
    EXPECT_ERROR(invalid_argument, segments_of(context(), edges, options));
  EXPECT_ERROR(too_large, segments_of(context(), edge_map{max_hough_side + 1, 1}));
}

// What follows is about the method, which both back ends share.

TEST(HoughSegmentsMethod, OneSegmentForAStrokeOfAnyAngleLengthAndPattern) {
  cpu_context cpu{1};
  random_numbers random{1};
  for (int trial = 0; trial < 1500; ++trial) {
    const auto [on, off] = std::array{std::pair{1, 0}, std::pair{7, 5}, std::pair{1, 5}}[trial % 3];
    const double angle = random.below(3600) * degree / 10;
    const double length = 40.0 * (on + off) / on + random.below(100);
    const point from{360 + static_cast<int>(random.below(32)), 360 + static_cast<int>(random.below(32))};
    edge_map edges{750, 750};
    const point to{from.x + static_cast<int>(length * std::cos(angle)),
                   from.y + static_cast<int>(length * std::sin(angle))};
    const segment stroke = draw(edges, from, to, on, off);
    ASSERT_TRUE(same_items(segments_of(cpu, edges), {stroke})) << "trial " << trial;
  }
}

TEST(HoughSegmentsMethod, EveryDashIsFoundWhateverItsLength) {
  cpu_context cpu{1};
  for (int length = 5; length < 70; ++length) {
    edge_map edges{20 * (length + 2), 20};
    draw(edges, {0, 9}, {edges.width - 1, 9}, length, 2);
    const segment_list dashes = segments_of(cpu, edges, {.votes = length - 1, .min_length = 0, .max_gap = 1});
    EXPECT_EQ(dashes.size(), 20U) << length;
  }
}

TEST(HoughSegmentsMethod, AThickStrokeGivesItsMiddle) {
  cpu_context cpu{1};
  edge_map edges{100, 150};
  for (int x = 20; x <= 26; ++x) draw(edges, {x, 10}, {x + 45, 140});
  EXPECT_TRUE(are_strokes(segments_of(cpu, edges), {{23, 10, 68, 140, 0}}, 1));
}

TEST(HoughSegmentsMethod, NoiseAndFilledAreasGiveNextToNothing) {
  cpu_context cpu;
  for (const int percent : {1, 30, 50, 90, 100})
    EXPECT_TRUE(segments_of(cpu, speckle(500, 400, percent)).empty()) << percent;
  EXPECT_LE(segments_of(cpu, speckle(2000, 1000, 10)).size(), 6U);  // the worst density
}

TEST(HoughSegmentsMethod, AFineGridKeepsBothItsDirections) {
  cpu_context cpu;
  for (const int pitch : {5, 6, 8}) {
    edge_map edges{140, 140};
    std::size_t lines = 0;
    for (int place = 10; place <= 130; place += pitch, lines += 2) {
      draw(edges, {place, 10}, {place, 130});
      draw(edges, {10, place}, {130, place});
    }
    EXPECT_EQ(segments_of(cpu, edges).size(), lines) << pitch;
  }
}

// Their edges step aside by a whole pixel near the corners.
TEST(HoughSegmentsMethod, TheSidesOfBlurredUprightRectanglesAreWhole) {
  cpu_context cpu;
  const extent size{240, 240};
  const image<std::uint8_t> blurred{cpu, size};
  const image<std::uint8_t> edges{cpu, size};
  for (int last = 90; last < 220; last += 7) {
    edge_map pixels{size.width, size.height};
    for (int y = 30; y <= last; ++y) std::fill(&pixels.at(21, y), &pixels.at(last + 1, y), 150);
    gaussian_blur(cpu, pixels.view(), blurred, {.sigma = 1});
    canny(cpu, blurred, edges);
    const segment_list sides{
        {21, 30, last, 30, 0}, {21, 30, 21, last, 0}, {last, 30, last, last, 0}, {21, last, last, last, 0}};
    EXPECT_TRUE(are_strokes(segments_of(cpu, {size.width, size.height, download_sync(cpu, edges)}), sides, 2))
        << last;
  }
}

TEST(HoughSegmentsMethod, ShortStrokesAreFoundInAClutteredFrame) {
  cpu_context cpu;
  edge_map edges = speckle(3840, 2160, 3);
  segment_list strokes;
  for (int index = 0; index < 60; ++index) {
    const point from{100 + index % 10 * 401, 100 + index / 10 * 387};
    strokes.push_back(draw(
        edges, from,
        {from.x + static_cast<int>(45 * std::cos(index)), from.y + static_cast<int>(45 * std::sin(index))}));
  }
  // A speck just past an end can't be told from the stroke.
  EXPECT_TRUE(are_strokes(segments_of(cpu, edges, {.votes = 25, .min_length = 40}), strokes, 10));
}

TEST(HoughSegmentsMethod, TheLongestSideWorks) {
  cpu_context cpu;
  edge_map edges{40, max_hough_side};
  const segment line = draw(edges, {39, 0}, {0, max_hough_side - 1});
  EXPECT_TRUE(same_items(segments_of(cpu, edges), {line}));
}

}  // namespace
}  // namespace muster::tests
