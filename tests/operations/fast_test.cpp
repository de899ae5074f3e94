#include "muster/fast.hpp"

#include <opencv2/features2d.hpp>

#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr std::array thresholds{0, 1, 20, 127, 128, 200, 255};

template <class Pixel>
std::vector<keypoint> corners_of(context& context, const picture<Pixel>& pixels,
                                 const fast_options& options) {
  const image<Pixel> input = upload(context, pixels.view());
  const list<keypoint> corners{context, std::ssize(pixels.pixels)};
  fast(context, input, corners, options);
  return corners.fetch_sync(context);
}

template <class Pixel>
testing::AssertionResult matches_reference(context& context, const picture<Pixel>& pixels, int threshold,
                                           bool suppress) {
  return same_items(corners_of(context, pixels, {.threshold = threshold, .suppress = suppress}),
                    reference::fast(pixels, threshold, suppress))
         << "; " << pixels.width << " x " << pixels.height << " of " << 8 * sizeof(Pixel)
         << " bits, threshold " << threshold << ", suppress " << suppress;
}

cv::Mat matrix_of(const gray& pixels) { return cv::Mat{pixels.pixels, true}.reshape(1, pixels.height); }

std::vector<keypoint> opencv_corners(const gray& pixels, int threshold, bool suppress,
                                     const cv::Mat& mask = {}) {
  std::vector<cv::KeyPoint> found;
  cv::FastFeatureDetector::create(threshold, suppress)->detect(matrix_of(pixels), found, mask);
  std::vector<keypoint> corners;
  corners.reserve(found.size());
  for (const cv::KeyPoint& corner : found) corners.push_back({corner.pt.x, corner.pt.y, corner.response});
  return corners;
}

testing::AssertionResult matches_opencv(context& context, const gray& pixels, int threshold, bool suppress) {
  std::vector<keypoint> corners = corners_of(context, pixels, {.threshold = threshold, .suppress = suppress});
  if (!suppress) {
    for (keypoint& corner : corners) corner.score = 0;  // OpenCV scores only when it suppresses
  }
  return same_items(corners, opencv_corners(pixels, threshold, suppress))
         << "; threshold " << threshold << ", suppress " << suppress;
}

// A few levels that span the type, so that scores are high and often tied.
template <class Pixel>
picture<Pixel> coarse_noise(int width, int height, int step) {
  picture<Pixel> pixels = noise<Pixel>(width, height, std::numeric_limits<Pixel>::max() / step + 1);
  for (Pixel& value : pixels.pixels) value = static_cast<Pixel>(value * step);
  return pixels;
}

MUSTER_BACKEND_SUITE(Fast);

TEST_P(Fast, EqualsOpenCvOnPhotographs) {
  for (const char* name : photograph_names) {
    const gray pixels = photograph(name);
    EXPECT_TRUE(matches_opencv(context(), pixels, 20, false)) << name;
    for (const int threshold : {1, 20, 60})
      EXPECT_TRUE(matches_opencv(context(), pixels, threshold, true)) << name;
  }
}

TEST_P(Fast, EqualsOpenCvAndTheReferenceAtEveryThreshold) {
  for (const gray& pixels :
       {noise<std::uint8_t>(150, 50, 256), noise<std::uint8_t>(150, 50, 4),
        coarse_noise<std::uint8_t>(150, 50, 51), coarse_noise<std::uint8_t>(150, 50, 255)}) {
    for (const int threshold : thresholds) {
      for (const bool suppress : {true, false}) {
        ASSERT_TRUE(matches_reference(context(), pixels, threshold, suppress));
        ASSERT_TRUE(matches_opencv(context(), pixels, threshold, suppress));
      }
    }
  }
}

TEST_P(Fast, SixteenBitsOverTheFullRange) {
  for (const auto& pixels :
       {noise<std::uint16_t>(150, 50, 65'536), noise<std::uint16_t>(150, 50, 600),
        coarse_noise<std::uint16_t>(150, 50, 13'107), coarse_noise<std::uint16_t>(150, 50, 65'535)}) {
    for (const int threshold : {0, 1, 255, 256, 32'767, 32'768, 65'534, 65'535}) {
      for (const bool suppress : {true, false})
        ASSERT_TRUE(matches_reference(context(), pixels, threshold, suppress));
    }
  }
}

// Tiles and vectors may count from the image's edge or from inside its border of 3, and overlap by 1 or 2.
TEST_P(Fast, SizesAroundEverySeam) {
  std::uint64_t seed = 0;
  for (const int seam : {8, 16, 32, 64, 128, 256}) {
    for (int side = seam - 3; side <= seam + 8; ++side) {
      const bool suppress = side % 3 != 0;
      ASSERT_TRUE(matches_reference(context(), noise<std::uint8_t>(side, 19, 256, ++seed), 10, suppress));
      ASSERT_TRUE(matches_reference(context(), noise<std::uint8_t>(19, side, 256, ++seed), 10, suppress));
      ASSERT_TRUE(matches_reference(context(), noise<std::uint16_t>(side, 19, 4096, ++seed), 160, suppress));
    }
  }
}

TEST_P(Fast, FindsEachArcOfNineAndNoArcOfEight) {
  constexpr std::array<point, 16> ring{{{3, 0},
                                        {4, 0},
                                        {5, 1},
                                        {6, 2},
                                        {6, 3},
                                        {6, 4},
                                        {5, 5},
                                        {4, 6},
                                        {3, 6},
                                        {2, 6},
                                        {1, 5},
                                        {0, 4},
                                        {0, 3},
                                        {0, 2},
                                        {1, 1},
                                        {2, 0}}};
  for (const std::size_t length : {8U, 9U}) {
    for (std::size_t start = 0; start < ring.size(); ++start) {
      for (const int level : {79, 121}) {
        gray pixels{7, 7, std::vector<std::uint8_t>(49, 100)};
        for (std::size_t step = start; step < start + length; ++step) {
          pixels.at(ring[step % ring.size()].x, ring[step % ring.size()].y) =
              static_cast<std::uint8_t>(level);
        }
        const std::vector<keypoint> expected(length - 8, {3, 3, 20});
        ASSERT_TRUE(same_items(corners_of(context(), pixels, {.threshold = 20}), expected))
            << length << " pixels of " << level << " from " << start;
      }
    }
  }
}

TEST_P(Fast, TiedNeighboursBothGo) {
  gray pixels{30, 12};
  pixels.at(5, 5) = pixels.at(6, 6) = pixels.at(20, 5) = 100;
  pixels.at(21, 5) = 101;
  EXPECT_TRUE(same_items(corners_of(context(), pixels, {}), {{21, 5, 100}}));
  EXPECT_TRUE(same_items(corners_of(context(), pixels, {.suppress = false}),
                         {{5, 5, 99}, {20, 5, 99}, {21, 5, 100}, {6, 6, 99}}));
}

TEST_P(Fast, MaskAppliesAfterSuppressionAsInOpenCv) {
  const gray pixels = photograph("coins");
  const gray admits = noise<std::uint8_t>(pixels.width, pixels.height, 2);
  const image<std::uint8_t> mask = upload(context(), admits.view());
  EXPECT_TRUE(same_items(corners_of(context(), pixels, {.mask = mask}),
                         opencv_corners(pixels, 20, true, matrix_of(admits))));
  EXPECT_TRUE(same_items(corners_of(context(), pixels, {.suppress = false, .mask = mask}),
                         reference::inside(admits, reference::fast(pixels, 20, false))));
}

TEST_P(Fast, ShortListHoldsTheSameFirstCornersAHundredTimes) {
  constexpr int capacity = 100;
  const gray pixels = noise<std::uint8_t>(140, 70, 256);
  std::vector<keypoint> expected = reference::fast(pixels, 20, true);
  const std::size_t count = expected.size();
  ASSERT_GT(count, 2 * capacity);
  expected.resize(capacity);

  const image<std::uint8_t> input = upload(context(), pixels.view());
  const list<keypoint> corners{context(), capacity};
  for (int run = 0; run < 100; ++run) {
    fast(context(), input, corners);
    const partial_list<keypoint> result = corners.fetch_partial_sync(context());
    ASSERT_EQ(result.found, count) << "run " << run;
    ASSERT_TRUE(same_items(result.items, expected)) << "run " << run;
  }
}

TEST_P(Fast, LargeNoiseEqualsOpenCv) {
  const gray pixels = noise<std::uint8_t>(1920, 1080, 256);
  EXPECT_TRUE(matches_opencv(context(), pixels, 20, true));
  EXPECT_TRUE(matches_opencv(context(), pixels, 0, false));
}

TEST_P(Fast, RefusesThresholdsAndSidesOutOfRange) {
  const image<std::uint8_t> narrow{context(), {8, 8}};
  const image<std::uint16_t> wide{context(), {8, 8}};
  const list<keypoint> corners{context(), 4};
  EXPECT_ERROR(invalid_argument, fast(context(), narrow, corners, {.threshold = -1}));
  EXPECT_ERROR(invalid_argument, fast(context(), narrow, corners, {.threshold = 256}));
  EXPECT_ERROR(invalid_argument, fast(context(), wide, corners, {.threshold = 65'536}));
  const image_view<const std::uint8_t> tall{narrow.data(), narrow.memory(), {8, max_keypoint_side + 1}, 0};
  EXPECT_ERROR(too_large, fast(context(), tall, corners));
}

}  // namespace
}  // namespace muster::tests
