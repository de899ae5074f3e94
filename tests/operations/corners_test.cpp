#include "reference/corners.hpp"

#include <algorithm>
#include <limits>

#include "muster/fast.hpp"
#include "support/backends.hpp"
#include "support/corners.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr corner_measure harris = corner_measure::harris;
constexpr std::array measures{corner_measure::shi_tomasi, harris};

template <class Pixel>
void expect_response(context& context, const picture<Pixel>& pixels, const corner_response_options& options) {
  EXPECT_TRUE(
      same_items(response_of(context, pixels, options), reference::corner_response(pixels, options).pixels))
      << pixels.width << " x " << pixels.height << " of " << 8 * sizeof(Pixel) << " bits, window "
      << options.window << ", aperture " << options.aperture;
}

void expect_response_on_noise(context& context, int width, int height,
                              const corner_response_options& options) {
  expect_response(context, noise<std::uint8_t>(width, height, 256), options);
  expect_response(context, noise<std::uint16_t>(width, height, 65'536), options);
}

// Returns how many there are.
template <class Pixel>
std::size_t expect_corners(context& context, const picture<Pixel>& pixels,
                           const find_corners_options& options, std::int64_t capacity = 100'000) {
  SCOPED_TRACE(testing::Message() << pixels.width << " x " << pixels.height << ", quality " << options.quality
                                  << ", distance " << options.min_distance << ", count "
                                  << options.count.value_or(-1) << ", capacity " << capacity);
  std::vector<keypoint> expected = reference::find_corners(pixels, options);
  const partial_list<keypoint> actual = corners_of(context, pixels, options, capacity);
  EXPECT_EQ(actual.found, expected.size());
  EXPECT_FALSE(actual.incomplete);
  expected.resize(std::min(std::ssize(expected), capacity));
  EXPECT_TRUE(same_items(actual.items, expected));
  return actual.found;
}

MUSTER_BACKEND_SUITE(Corners);

TEST_P(Corners, ResponseFollowsItsRuleForEveryFilter) {
  for (const int window : {2, 3, 4, 5, 7, max_corner_window}) {
    for (const corner_measure measure : measures)
      expect_response_on_noise(context(), 37, 19, {.measure = measure, .window = window});
  }
  for (const int aperture : {5, 7})
    expect_response_on_noise(context(), 37, 19, {.measure = harris, .harris_k = 0.2, .aperture = aperture});
}

TEST_P(Corners, ResponseAroundEverySeam) {
  for (const int width : {119, 120, 121, 122, 241, 511, 512, 513, 515})
    expect_response_on_noise(context(), width, 5 + width % 3, {});
  for (const int width : {121, 123, 513}) expect_response_on_noise(context(), width, 16, {.window = 7});
}

TEST_P(Corners, ResponseMirrorsAnImageSmallerThanItsWindow) {
  for (const extent size : {extent{1, 1}, {1, 9}, {9, 1}, {2, 2}, {3, 4}, {4, 4}}) {
    for (const int window : {2, 3, 5, 7})
      expect_response_on_noise(context(), size.width, size.height, {.window = window});
  }
  expect_response_on_noise(context(), 3, 2, {.window = max_corner_window, .aperture = 7});
}

// Stripes have the steepest gradients that there are.
TEST_P(Corners, ResponseDoesNotOverflow) {
  for (const int aperture : {3, 5, 7}) {
    for (const int window : {3, 4, 7, max_corner_window}) {
      const corner_response_options options{.measure = harris, .window = window, .aperture = aperture};
      const int stripe = aperture / 2 + 1;
      gray narrow{20, 8};
      for (std::size_t index = 0; index < narrow.pixels.size(); ++index)
        narrow.pixels[index] = index % 20 / stripe % 2 == 0 ? 0 : 255;
      picture<std::uint16_t> deep{20, 8, {narrow.pixels.begin(), narrow.pixels.end()}};
      for (std::uint16_t& value : deep.pixels) value *= 257;
      expect_response(context(), narrow, options);
      expect_response(context(), deep, options);
    }
  }
}

TEST_P(Corners, AnyQualityDistanceAndCount) {
  const gray pixels = noise<std::uint8_t>(130, 41, 256);
  for (const double quality : {0.0, -0.0, 0.3, 1.0}) expect_corners(context(), pixels, {.quality = quality});
  for (const double distance : {0.5, 1.0, 1.5, 5.0, 5.001, 40.0, 1e300})
    expect_corners(context(), pixels, {.min_distance = distance});
  for (const int count : {0, 1, 50}) {
    expect_corners(context(), pixels, {.count = count});
    expect_corners(context(), pixels, {.measure = harris, .window = 4, .min_distance = 6, .count = count});
  }
}

TEST_P(Corners, SizesAroundEverySeam) {
  for (const int width : {3, 4, 5, 65, 66, 67, 121, 122, 123})
    expect_corners(context(), checkerboard(width, 9 + width % 3, 2), {.quality = 0});
}

TEST_P(Corners, ManyMoreCandidatesThanCanMatter) {
  // Nearly every pixel is one, and most are tied.
  gray board = checkerboard(130, 50, 2, std::uint8_t{200});
  ASSERT_GT(expect_corners(context(), board, {}, 20), 5000U);
  expect_corners(context(), board, {}, 0);
  expect_corners(context(), board, {.min_distance = 3, .count = 30});
  board.at(20, 10) = board.at(90, 30) = 255;
  expect_corners(context(), board, {.count = 700});
  // The count is more than the cut leaves.
  expect_corners(context(), board, {.count = 5000}, 10);
}

// On a GPU several blocks then count them, into the same bins.
TEST_P(Corners, TiesAllOverATallFrameAreCutTogether) {
  EXPECT_EQ(expect_corners(context(), checkerboard(40, 600, 2), {.min_distance = 3, .count = 30}), 30U);
}

TEST_P(Corners, EachFrameOfABatchIsCutByItself) {
  const std::array frames{checkerboard(130, 50, 2), noise<std::uint8_t>(130, 50, 9),
                          checkerboard(130, 50, 2, std::uint8_t{3})};
  const find_corners_options options{.min_distance = 2, .count = 40};
  const image<std::uint8_t> input{context(), {130, 50, 3}};
  const list<keypoint> corners{context(), 40, 3};
  for (int frame = 0; frame < 3; ++frame) upload(context(), frames[frame].view(), input.frame(frame));
  find_corners(context(), input, corners, options);
  for (int frame = 0; frame < 3; ++frame) {
    EXPECT_TRUE(same_items(corners.frame(frame).fetch_sync(context()),
                           reference::find_corners(frames[frame], options)));
  }
}

TEST_P(Corners, TheStrongestAreKeptWhereverTheyAre) {
  gray pixels = checkerboard(96, 96, 8);
  for (std::size_t index = 0; index < pixels.pixels.size() / 2; ++index) pixels.pixels[index] /= 4;
  const std::vector<keypoint> corners = corners_of(context(), pixels, {.min_distance = 4, .count = 50}).items;
  ASSERT_EQ(corners.size(), 50U);
  for (const keypoint& corner : corners) EXPECT_GE(corner.y, 47);
}

TEST_P(Corners, QualityIsAShareOfWhatTheMaskAdmits) {
  gray pixels = checkerboard(64, 32, 8, std::uint8_t{2});
  pixels.at(4, 4) = 255;
  gray mask{64, 32};
  for (std::size_t index = 0; index < mask.pixels.size(); ++index)
    mask.pixels[index] = index % 64 > 19 ? 1 : 0;
  for (const int window : {3, 4}) {
    EXPECT_LT(expect_corners(context(), pixels, {.window = window, .min_distance = 5}), 3U);
    EXPECT_EQ(expect_corners(context(), pixels, {.window = window, .min_distance = 5, .mask = mask.view()}),
              15U);
  }
}

TEST_P(Corners, FlatImagesAndStraightEdgesHaveNone) {
  gray pixels{40, 20, std::vector<std::uint8_t>(800, 90)};
  for (const corner_measure measure : measures)
    EXPECT_EQ(corners_of(context(), pixels, {.measure = measure, .quality = 0}).found, 0U);
  std::fill_n(pixels.pixels.begin(), 400, 255);
  for (const corner_measure measure : measures)
    EXPECT_EQ(corners_of(context(), pixels, {.measure = measure, .quality = 0}).found, 0U);
}

TEST_P(Corners, LargeImagesFollowTheRule) {
  const gray camera = photograph("camera");
  expect_response(context(), camera, {.measure = harris});
  expect_corners(context(), camera, {.min_distance = 10, .count = 1000});
  expect_corners(context(), camera, {.quality = 0, .min_distance = 3});
  expect_corners(context(), noise<std::uint16_t>(700, 500, 4096), {.quality = 0, .count = 3000});
  for (const int cell : {2, 3})
    expect_corners(context(), checkerboard(700, 500, cell), {.min_distance = 10, .count = 300});
}

TEST_P(Corners, RefusesBadOptions) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const image<std::uint8_t> input{context(), {8, 8}};
  const image<float> response{context(), {8, 8}};
  const list<keypoint> corners{context(), 10};
  using filter = corner_response_options;
  for (const filter& options :
       {filter{.measure = corner_measure{2}}, filter{.harris_k = -0.01}, filter{.harris_k = 0.3},
        filter{.harris_k = nan}, filter{.window = 1}, filter{.window = max_corner_window + 1},
        filter{.aperture = 1}, filter{.aperture = 4}, filter{.aperture = 9}}) {
    EXPECT_ERROR(invalid_argument, corner_response(context(), input, response, options));
    EXPECT_ERROR(invalid_argument,
                 find_corners(context(), input, corners,
                              {options.measure, options.harris_k, options.window, options.aperture}));
  }
  using choice = find_corners_options;
  for (const choice& options : {choice{.quality = -0.1}, choice{.quality = 1.1}, choice{.quality = nan},
                                choice{.min_distance = -1}, choice{.min_distance = nan}, choice{.count = -1}})
    EXPECT_ERROR(invalid_argument, find_corners(context(), input, corners, options));
}

TEST_P(Corners, RefusesFramesPastItsLimits) {
  const image<std::uint8_t> row{context(), {max_keypoint_side + 1, 1}};
  const list<keypoint> corners{context(), 10};
  const auto repeated = [&](extent size) {
    return image_view<const std::uint8_t>{row.data(), row.memory(), size, 0};
  };
  EXPECT_ERROR(too_large, find_corners(context(), row, corners));
  EXPECT_ERROR(too_large, find_corners(context(), repeated({1 << 16, (1 << 15) + 1}), corners));
  EXPECT_ERROR(too_large, find_corners(context(), repeated({21'000, 21'000}), corners, {.min_distance = 10}));
  EXPECT_EQ(context().scratch_bytes(), 0U);
}

}  // namespace
}  // namespace muster::tests
