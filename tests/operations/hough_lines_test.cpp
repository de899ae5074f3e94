#include "muster/hough_lines.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "reference/lines.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr double degree = std::numbers::pi / 180;

extent size_of(const gray& edges) { return {edges.width, edges.height}; }

std::vector<line> lines_of(context& context, const gray& edges, const hough_lines_options& options) {
  const image<std::uint8_t> input = upload(context, edges.view());
  return collect_sync<line>(context,
                            [&](list_view<line> lines) { hough_lines(context, input, lines, options); });
}

list<point> listed(context& context, const std::vector<point>& points) {
  list<point> result{context, std::ssize(points)};
  upload(context, host_view(points), result);
  return result;
}

partial_list<line> lines_of(context& context, const std::vector<point>& points, extent size,
                            const hough_lines_options& options) {
  const list<line> lines{context, 20'000};
  const list<point> input = listed(context, points);
  hough_lines(context, input, size, lines, options);
  return lines.fetch_partial_sync(context);
}

// About one pixel in `sparseness` is set.
gray speckle(int width, int height, int sparseness) {
  gray edges = noise<std::uint8_t>(width, height, sparseness);
  for (std::uint8_t& value : edges.pixels) value = value == 0 ? 1 : 0;
  return edges;
}

gray column(int side, int x) {
  gray edges{side, side};
  for (int y = 0; y < side; ++y) edges.at(x, y) = 255;
  return edges;
}

testing::AssertionResult matches_reference(context& context, const gray& edges, const line_grid& grid,
                                           std::int64_t threshold) {
  const std::vector<line> expected = reference::lines(edges, grid, threshold);
  if (expected.empty()) return testing::AssertionFailure() << "the case has no lines";
  return same_items(lines_of(context, edges, {.grid = grid, .votes = threshold}), expected)
         << "; " << edges.width << " x " << edges.height << ", steps " << grid.rho_step << " and "
         << grid.theta_step << ", from " << grid.min_theta << " to " << grid.max_theta;
}

gray edges_of(const gray& pixels) {
  gray edges{pixels.width, pixels.height};
  cv::Canny(cv::Mat{pixels.pixels}.reshape(1, pixels.height), cv::Mat{edges.pixels}.reshape(1, edges.height),
            50, 150);
  return edges;
}

std::vector<line> opencv_lines(const gray& edges, const line_grid& grid, int threshold) {
  std::vector<cv::Vec3f> found;
  cv::HoughLines(cv::Mat{edges.pixels}.reshape(1, edges.height), found, grid.rho_step, grid.theta_step,
                 threshold, 0, 0, grid.min_theta, grid.max_theta);
  std::vector<line> lines;
  lines.reserve(found.size());
  for (const cv::Vec3f& item : found)
    lines.push_back({item[0], item[1], static_cast<std::uint64_t>(item[2])});
  return lines;
}

MUSTER_BACKEND_SUITE(HoughLines);

// OpenCV 4.6 and 5 agree where the count of rho bins is odd and the angles span half a turn.
TEST_P(HoughLines, LargePhotographsEqualOpenCvInVotesAndOrder) {
  for (const char* name : photograph_names) {
    const gray edges = edges_of(photograph(name));
    const line_grid grid = name == photograph_names[0] ? line_grid{.theta_step = degree / 4} : line_grid{};
    const std::vector<line> expected = opencv_lines(edges, grid, 40);
    EXPECT_GT(expected.size(), 1000U);
    EXPECT_TRUE(same_items(lines_of(context(), edges, {.grid = grid, .votes = 40}), expected)) << name;
  }
}

TEST_P(HoughLines, AnyStepsAndRangeMatchTheReference) {
  const gray edges = speckle(45, 37, 12);
  for (const line_grid& grid : std::vector<line_grid>{
           {.rho_step = 2, .theta_step = 7 * degree},
           {.rho_step = 0.37, .theta_step = 0.31},
           {.rho_step = 0.02, .theta_step = 1.1},  // too fine for shared memory
           {.rho_step = 1000, .theta_step = 50},
           {.theta_step = 0.011, .min_theta = 1.3, .max_theta = 1.7},
           {.theta_step = 0.7, .min_theta = -12, .max_theta = 12},
           {.min_theta = 0.4, .max_theta = 0.4},
       }) {
    EXPECT_TRUE(matches_reference(context(), edges, grid, 1));
  }
}

TEST_P(HoughLines, VotesOfManyTilesAddUp) {
  gray edges = speckle(700, 300, 150);
  for (int x = 0; x < edges.width; ++x) edges.at(x, x * 3 / 8) = 1;
  EXPECT_TRUE(matches_reference(context(), edges, {.rho_step = 0.5, .theta_step = 5 * degree}, 5));
}

TEST_P(HoughLines, VotesJustOutsideTheBinsAreNeighboursAsInOpenCv) {
  gray edges{1000, 1};
  edges.at(999, 0) = edges.at(998, 0) = edges.at(994, 0) = 1;
  const line_grid grid{.rho_step = 7, .min_theta = 170 * degree};
  const picture<std::uint64_t> votes =
      reference::line_votes(reference::points_of(edges), size_of(edges), grid);
  ASSERT_EQ(votes.at(0, votes.height - 1), 2U);
  EXPECT_TRUE(matches_reference(context(), edges, grid, 0));

  const bin_counts counts{context(), votes.width - 2, votes.height};
  const image<std::uint8_t> input = upload(context(), edges.view());
  hough_accumulate(context(), input, counts, {.grid = grid});
  EXPECT_EQ(counts.fetch_batch_sync(context()).back().below, 2U);
  const list<line> lines{context(), 100};
  hough_peaks(context(), counts, size_of(edges), lines, {.grid = grid, .votes = 0});
  EXPECT_TRUE(same_items(lines.fetch_sync(context()), reference::lines(edges, grid, 0)));
}

TEST_P(HoughLines, HalfPixelStepsFindTheMiddleColumn) {
  const std::vector<line> lines = lines_of(context(), column(3, 1), {.grid = {.rho_step = 0.5}, .votes = 2});
  ASSERT_FALSE(lines.empty());
  EXPECT_EQ(lines.front(), (line{1, 0, 3}));
}

TEST_P(HoughLines, MinimumDistanceMergesAcrossTheSeam) {
  const gray edges = column(60, 20);
  const std::vector<line> all = lines_of(context(), edges, {.votes = 30});
  EXPECT_TRUE(same_items(all, opencv_lines(edges, {}, 30)));
  ASSERT_EQ(all.size(), 3U);
  EXPECT_TRUE(std::ranges::any_of(all, [](const line& found) { return found.theta > 178 * degree; }));
  EXPECT_TRUE(same_items(lines_of(context(), edges, {.votes = 30, .min_distance = 3}), {line{20, 0, 60}}));
}

TEST_P(HoughLines, LinesExactlyTheMinimumDistanceApartAreWithinIt) {
  gray edges{200, 30};
  for (int x = 0; x < edges.width; ++x) edges.at(x, 10) = edges.at(x, 17) = 1;
  EXPECT_EQ(lines_of(context(), edges, {.votes = 190, .min_distance = 7}).size(), 1U);
  EXPECT_EQ(lines_of(context(), edges, {.votes = 190, .min_distance = 6.9}).size(), 2U);
}

// Each line is kept if no stronger kept one is near, with some doubt allowed for rounding.
void expect_greedy(const std::vector<line>& all, const std::vector<line>& kept, extent size,
                   double distance) {
  constexpr double doubt = 0.05;
  auto next = kept.begin();
  for (const line& candidate : all) {
    double nearest = HUGE_VAL;
    for (auto stronger = kept.begin(); stronger != next; ++stronger)
      nearest = std::min(nearest, reference::line_distance(candidate, *stronger, size));
    const bool is_kept = next != kept.end() && *next == candidate;
    ASSERT_TRUE(is_kept ? nearest > distance : nearest < distance + doubt)
        << candidate.rho << ", " << candidate.theta << " is " << nearest << " from a stronger line";
    if (is_kept) ++next;
  }
  EXPECT_TRUE(next == kept.end());
}

TEST_P(HoughLines, MinimumDistanceIsGreedyInRankOrder) {
  const gray edges = speckle(90, 50, 14);
  for (const line_grid& grid :
       {line_grid{.theta_step = 1.5 * degree},
        line_grid{.rho_step = 0.7, .theta_step = 0.11, .min_theta = -2, .max_theta = 5}}) {
    const std::vector<line> all = reference::lines(edges, grid, 3);
    ASSERT_GT(all.size(), 800U);
    const std::vector<line> kept = lines_of(context(), edges, {.grid = grid, .votes = 3, .min_distance = 6});
    EXPECT_LT(kept.size(), all.size() / 2);
    expect_greedy(all, kept, size_of(edges), 6);
  }
  EXPECT_EQ(lines_of(context(), edges, {.votes = 8, .min_distance = 1e300}).size(), 1U);
}

TEST_P(HoughLines, CountKeepsTheStrongestOfThoseSpacedOut) {
  const gray edges = speckle(50, 40, 10);
  for (const double distance : {0.0, 4.0}) {
    hough_lines_options options{.grid = {.theta_step = 6 * degree}, .votes = 2, .min_distance = distance};
    std::vector<line> expected = lines_of(context(), edges, options);
    ASSERT_GT(expected.size(), 50U);
    expected.resize(50);
    options.count = 50;
    EXPECT_TRUE(same_items(lines_of(context(), edges, options), expected));
  }
}

TEST_P(HoughLines, PointsInAnyOrderGiveTheLinesOfTheirImage) {
  const gray edges = speckle(300, 200, 80);
  std::vector<point> points = reference::points_of(edges);
  random_numbers{5}.shuffle(points);
  const line_grid grid{.theta_step = 9 * degree};
  const partial_list<line> lines = lines_of(context(), points, size_of(edges), {.grid = grid, .votes = 5});
  EXPECT_TRUE(lines.whole());
  EXPECT_TRUE(same_items(lines.items, reference::lines(edges, grid, 5)));
}

TEST_P(HoughLines, RepeatedPointsVotePast65535) {
  std::vector<point> points(70'000, point{3, 1});
  std::fill_n(points.begin(), 1000, point{3, 2});
  const partial_list<line> lines =
      lines_of(context(), points, {8, 4}, {.grid = {.theta_step = 90 * degree}, .votes = 65'535});
  EXPECT_TRUE(
      same_items(lines.items, {line{3, 0, 70'000}, line{1, static_cast<float>(90 * degree), 69'000}}));
}

TEST_P(HoughLines, PointsOutsideTheImageMarkTheResultIncomplete) {
  const hough_lines_options options{.grid = {.theta_step = 45 * degree}, .votes = 1};
  const std::vector<point> inside{{2, 0}, {2, 5}};
  for (const point outside : {point{-1, 0}, point{6, 0}, point{0, 6}, point{2, INT32_MIN}}) {
    const partial_list<line> lines = lines_of(context(), {inside[0], outside, inside[1]}, {6, 6}, options);
    EXPECT_TRUE(lines.incomplete);
    EXPECT_TRUE(same_items(lines.items, {line{2, 0, 2}}));
  }

  const line_space space{{6, 6}, options.grid};
  const bin_counts votes{context(), space.rho_bins(), space.angles()};
  const list<line> lines{context(), 10};
  for (const std::vector<point>& points : {std::vector<point>{{9, 9}}, inside}) {
    const list<point> input = listed(context(), points);
    hough_accumulate(context(), input, {6, 6}, votes, {.grid = options.grid, .accumulate = true});
  }
  hough_peaks(context(), votes, {6, 6}, lines, {.grid = options.grid, .votes = 1});
  EXPECT_ERROR(incomplete, lines.fetch_sync(context()));
  EXPECT_ERROR(incomplete, votes.fetch_batch_sync(context()));
}

TEST_P(HoughLines, TheAccumulatorIsAddedToPast32Bits) {
  const gray edges = speckle(40, 30, 9);
  const line_grid grid{.theta_step = 10 * degree};
  const line_space space{size_of(edges), grid};
  const bin_counts votes{context(), space.rho_bins(), space.angles()};
  picture<std::uint64_t> start{space.rho_bins(), space.angles()};
  start.at(space.zero_bin() + 7, 0) = UINT32_MAX;
  upload(context(), start.view(), votes.as_image());

  const std::vector<point> points = reference::points_of(edges);
  const image<std::uint8_t> pixels = upload(context(), edges.view());
  const list<point> input = listed(context(), points);
  hough_accumulate(context(), pixels, votes, {.grid = grid, .accumulate = true});
  hough_accumulate(context(), input, size_of(edges), votes, {.grid = grid, .accumulate = true});

  picture<std::uint64_t> expected = reference::line_votes(points, size_of(edges), grid);
  for (int angle = 0; angle < start.height; ++angle) {
    for (int bin = 0; bin < start.width; ++bin)
      expected.at(bin + 1, angle) = start.at(bin, angle) += 2 * expected.at(bin + 1, angle);
  }
  EXPECT_TRUE(same_items(download_sync(context(), votes.as_image()), start.pixels));

  const list<line> lines{context(), 1000};
  hough_peaks(context(), votes, size_of(edges), lines, {.grid = grid, .votes = 8});
  const std::vector<line> found = lines.fetch_sync(context());
  EXPECT_TRUE(same_items(found, reference::line_peaks(expected, grid, 8)));
  EXPECT_GT(found.at(0).votes, UINT32_MAX);
  EXPECT_EQ(found.at(0).rho, space.rho(space.zero_bin() + 7));
}

TEST_P(HoughLines, TheLongestSideIsExact) {
  const extent size{max_hough_side, 2};
  const std::vector<point> points{{0, 1}, {40'000, 1}, {max_hough_side - 1, 0}, {max_hough_side - 1, 1}};
  const line_grid grid{.theta_step = 90 * degree};
  EXPECT_TRUE(same_items(lines_of(context(), points, size, {.grid = grid, .votes = 0}).items,
                         reference::line_peaks(reference::line_votes(points, size, grid), grid, 0)));
}

TEST_P(HoughLines, NonsenseIsRefusedBeforeAnyWork) {
  const image<std::uint8_t> edges = upload(context(), column(8, 2).view());
  const list<line> lines{context(), 4};
  const auto run = [&](const hough_lines_options& options) { hough_lines(context(), edges, lines, options); };
  for (const double bad : {0.0, -1.0, double{NAN}, HUGE_VAL}) {
    EXPECT_ERROR(invalid_argument, run({.grid = {.rho_step = bad}}));
    EXPECT_ERROR(invalid_argument, run({.grid = {.theta_step = bad}}));
    EXPECT_ERROR(invalid_argument, run({.grid = {.min_theta = 1, .max_theta = bad}}));
    EXPECT_ERROR(invalid_argument, run({.min_distance = bad - 1}));
  }
  EXPECT_ERROR(invalid_argument, run({.votes = -1}));
  EXPECT_ERROR(invalid_argument, run({.count = -1}));
  for (const double tiny : {1e-9, 1e-300}) {
    EXPECT_ERROR(too_large, run({.grid = {.rho_step = tiny}}));
    EXPECT_ERROR(too_large, run({.grid = {.theta_step = tiny}}));
  }
  EXPECT_ERROR(too_large, run({.grid = {.rho_step = 1e-3, .theta_step = 5e-5}}));

  const list<point> points{context(), 1};
  EXPECT_ERROR(too_large, hough_lines(context(), points, {max_hough_side + 1, 1}, lines));
  const bin_counts wrong_shape{context(), 33, 179};
  EXPECT_ERROR(invalid_argument, hough_accumulate(context(), edges, wrong_shape));
  EXPECT_ERROR(invalid_argument, hough_peaks(context(), wrong_shape, edges.extent(), lines));
  EXPECT_EQ(context().scratch_bytes(), 0U);
}

TEST(LineSpace, CountsCellsAsOpenCv5Does) {
  const auto angles = [](double step, double first, double last) {
    return line_space{{10, 10}, {1, step * degree, first * degree, last * degree}}.angles();
  };
  EXPECT_EQ(angles(1, 0, 180), 180);
  EXPECT_EQ(angles(0.25, 0, 180), 720);
  EXPECT_EQ(angles(7, 0, 180), 26);
  EXPECT_EQ(angles(1, 30, 60), 31);
  const line_space even{{10, 10}, {.rho_step = 0.5}};
  EXPECT_EQ(even.rho_bins(), 82);
  EXPECT_EQ(even.rho(40), 0);
  EXPECT_ERROR(invalid_argument, line_space{{-1, 10}});
}

}  // namespace
}  // namespace muster::tests
