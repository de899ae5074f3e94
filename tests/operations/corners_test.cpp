#include "reference/corners.hpp"

#include <algorithm>
#include <iostream>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "muster/fast.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr corner_measure harris = corner_measure::harris;
constexpr std::array measures{corner_measure::shi_tomasi, harris};

template <class Pixel>
std::vector<float> response_of(context& context, const picture<Pixel>& pixels,
                               const corner_response_options& options) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<float> response{context, input.extent()};
  corner_response(context, input, response, options);
  return download_sync(context, response.view());
}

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

// The mask of `options` is a host view.
template <class Pixel>
partial_list<keypoint> corners_of(context& context, const picture<Pixel>& pixels,
                                  find_corners_options options, std::int64_t capacity = 100'000) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<std::uint8_t> mask = upload(context, options.mask);
  if (options.mask.data() != nullptr) options.mask = mask;
  const list<keypoint> corners{context, capacity};
  find_corners(context, input, corners, options);
  return corners.fetch_partial_sync(context);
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

template <class Pixel = std::uint8_t>
picture<Pixel> checkerboard(int width, int height, int cell,
                            Pixel white = std::numeric_limits<Pixel>::max()) {
  picture<Pixel> board{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) board.at(x, y) = (x / cell + y / cell) % 2 == 0 ? 0 : white;
  }
  return board;
}

cv::Mat matrix_of(const gray& pixels) { return cv::Mat{pixels.pixels, true}.reshape(1, pixels.height); }

// The share of OpenCV's best 500 that are among muster's.
double overlap_with_opencv(context& context, const gray& pixels, find_corners_options options,
                           const gray& mask = {}) {
  options.count = 500;
  if (mask.width != 0) options.mask = mask.view();
  const std::vector<keypoint> ours = corners_of(context, pixels, options).items;
  std::vector<cv::Point2f> theirs;
  cv::goodFeaturesToTrack(matrix_of(pixels), theirs, 500, options.quality, options.min_distance,
                          mask.width != 0 ? matrix_of(mask) : cv::Mat{}, options.window, options.aperture,
                          options.measure == harris, options.harris_k);
  const auto shared = std::ranges::count_if(theirs, [&](cv::Point2f at) {
    return std::ranges::any_of(ours,
                               [&](const keypoint& corner) { return corner.x == at.x && corner.y == at.y; });
  });
  return static_cast<double>(shared) / static_cast<double>(std::max(theirs.size(), ours.size()));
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

TEST_P(Corners, LargePhotographsGiveOpenCVsResponse) {
  const gray pixels = photograph("coins");
  for (const corner_measure measure : measures) {
    for (const auto& [window, aperture] : {std::pair{3, 3}, {2, 3}, {7, 3}, {4, 5}, {9, 7}}) {
      cv::Mat theirs;
      if (measure == harris) {
        cv::cornerHarris(matrix_of(pixels), theirs, window, aperture, 0.04);
      } else {
        cv::cornerMinEigenVal(matrix_of(pixels), theirs, window, aperture);
      }
      const cv::Mat ours{response_of(context(), pixels, {measure, 0.04, window, aperture}), true};
      EXPECT_LT(cv::norm(ours.reshape(1, pixels.height), theirs, cv::NORM_INF | cv::NORM_RELATIVE), 1e-5)
          << window << ", " << aperture;
    }
  }
}

TEST_P(Corners, LargePhotographsOverlapOpenCVsBest500) {
  for (const char* name : photograph_names) {
    const gray pixels = photograph(name);
    double least = overlap_with_opencv(context(), pixels, {.min_distance = 5},
                                       checkerboard(pixels.width, pixels.height, 50));
    for (const corner_measure measure : measures) {
      for (const double distance : {0, 10}) {
        least = std::min(
            least, overlap_with_opencv(context(), pixels,
                                       {.measure = measure, .quality = 0.001, .min_distance = distance}));
      }
    }
    least = std::min(least, overlap_with_opencv(context(), pixels, {.window = 7, .min_distance = 7}));
    std::cout << name << ": the least overlap is " << 100 * least << "%\n";
    EXPECT_GE(least, 0.99) << name;
  }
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
