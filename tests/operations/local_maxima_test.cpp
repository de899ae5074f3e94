#include "muster/local_maxima.hpp"

#include <cmath>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "reference/keypoint_lists.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"
#include "support/samples.hpp"

namespace muster::tests {
namespace {

constexpr std::array all_ties{peak_ties::first, peak_ties::all, peak_ties::none};

std::vector<keypoint> peaks_of(context& context, const picture<double>& scores,
                               const local_maxima_options& options, sample_type type = sample_type::float32) {
  const bytes encoded = encode(type, scores.pixels);
  const array<std::byte> samples = upload(context, host_view(encoded));
  const any_view view{samples.data(),
                      context.memory(),
                      type,
                      1,
                      {scores.width, scores.height},
                      std::int64_t{scores.width} * size_of(type)};
  const list<keypoint> peaks{context, std::ssize(scores.pixels)};
  local_maxima(context, view, peaks, options);
  return peaks.fetch_sync(context);
}

testing::AssertionResult matches_reference(context& context, const picture<double>& scores,
                                           const local_maxima_options& options, sample_type type) {
  return same_items(peaks_of(context, scores, options, type), reference::peaks(scores, options))
         << "; " << name_of(type) << ", " << scores.width << " x " << scores.height << ", radius "
         << options.radius << ", ties " << static_cast<int>(options.ties) << ", threshold "
         << options.threshold.value_or(NAN);
}

picture<double> drawn_from(const std::vector<double>& values, int width, int height) {
  picture<double> scores{width, height};
  random_numbers random{values.size()};
  for (double& value : scores.pixels) value = values[random.below(values.size())];
  return scores;
}

// The highest of about `levels` values ties in most windows of that many pixels.
picture<double> levelled_noise(int width, int height, int levels) {
  return reference::as_doubles(noise<int>(width, height, levels));
}

MUSTER_BACKEND_SUITE(LocalMaxima);

TEST_P(LocalMaxima, EveryTypeWithItsExtremes) {
  for (const sample_type type : all_sample_types) {
    const picture<double> scores = drawn_from(telling_values(type, {0, 1, 1 << 24}), 67, 35);
    for (const int radius : {1, 5})
      ASSERT_TRUE(matches_reference(context(), scores, {.radius = radius}, type));
  }
}

TEST_P(LocalMaxima, EveryKindOfRadiusAndTie) {
  for (const int radius : {1, 2, 3, 4, 5, 8, 11, 33, max_peak_radius}) {
    const picture<double> scores =
        levelled_noise(radius < 10 ? 70 : 530, radius < 10 ? 37 : 9, 2 * radius * std::min(radius, 9));
    for (const peak_ties ties : all_ties)
      ASSERT_TRUE(
          matches_reference(context(), scores, {.radius = radius, .ties = ties}, sample_type::uint16));
  }
}

TEST_P(LocalMaxima, WindowReachesExactlyItsRadius) {
  for (const int radius : {1, 4, 5, 7, 16, 31, max_peak_radius}) {
    for (const int gap : {radius, radius + 1}) {
      for (const bool is_row : {true, false}) {
        picture<double> line{is_row ? 2 * gap + 1 : 1, is_row ? 1 : 2 * gap + 1};
        line.pixels.front() = line.pixels.back() = 1;
        line.pixels[gap] = 2;
        ASSERT_EQ(peaks_of(context(), line, {.radius = radius, .threshold = 0}).size(),
                  gap == radius ? 1U : 3U)
            << "radius " << radius << ", gap " << gap;
      }
    }
  }
}

TEST_P(LocalMaxima, LargeImagesInManyBands) {
  for (const int radius : {1, 2, 3, 4, 6, 19, 64, max_peak_radius}) {
    const picture<double> scores = levelled_noise(1111, 1043, std::min(4 * radius * radius, 60'000));
    for (const peak_ties ties : all_ties) {
      const sample_type type = ties == peak_ties::first ? sample_type::float32 : sample_type::uint16;
      ASSERT_TRUE(matches_reference(context(), scores, {.radius = radius, .ties = ties}, type));
    }
  }
}

TEST_P(LocalMaxima, FlatTopGivesItsFirstPixelOrAllOrNone) {
  const picture<double> scores{4, 3, {0, 0, 0, 0, 0, 7, 7, 0, 0, 7, 0, 0}};
  EXPECT_TRUE(same_items(peaks_of(context(), scores, {}), {{1, 1, 7}}));
  EXPECT_TRUE(
      same_items(peaks_of(context(), scores, {.ties = peak_ties::all}), {{1, 1, 7}, {2, 1, 7}, {1, 2, 7}}));
  EXPECT_TRUE(peaks_of(context(), scores, {.ties = peak_ties::none}).empty());
}

TEST_P(LocalMaxima, LowestValueDoesNotTieWithTheOutside) {
  for (const sample_type type : {sample_type::uint8, sample_type::int32, sample_type::float32}) {
    const double lowest = type == sample_type::float32 ? -HUGE_VAL : lowest_of(type);
    for (const extent size : {extent{1, 1}, {1, 3}, {3, 1}, {33, 2}}) {
      const picture<double> scores = drawn_from({lowest}, size.width, size.height);
      for (const peak_ties ties : all_ties) {
        for (const int radius : {1, 5})
          ASSERT_TRUE(matches_reference(context(), scores, {.radius = radius, .ties = ties}, type));
      }
    }
  }
}

TEST_P(LocalMaxima, NanSuppressesNothingAndZerosAreEqual) {
  const picture<double> scores{8, 1, {NAN, -HUGE_VAL, -NAN, NAN, -0.0, 0.0, NAN, NAN}};
  EXPECT_TRUE(same_items(peaks_of(context(), scores, {}), {{1, 0, -INFINITY}, {4, 0, -0.0F}}));
  const picture<double> mixed = drawn_from({NAN, NAN, -NAN, -HUGE_VAL, -0.0, 0.0, -0x1p-149}, 70, 20);
  for (const peak_ties ties : all_ties) {
    for (const int radius : {1, 5})
      ASSERT_TRUE(
          matches_reference(context(), mixed, {.radius = radius, .ties = ties}, sample_type::float32));
  }
}

TEST_P(LocalMaxima, ThresholdIsStrictAndExact) {
  for (const sample_type type : {sample_type::int8, sample_type::uint32, sample_type::float32}) {
    // Each value stands alone among the lowest.
    const std::vector<double> values = telling_values(type, {0, 0.1, (1 << 24) + 1});
    picture<double> scores = drawn_from({type == sample_type::float32 ? NAN : lowest_of(type)},
                                        2 * static_cast<int>(values.size()), 1);
    for (std::size_t index = 0; index < values.size(); ++index) scores.pixels[2 * index] = values[index];
    for (const double threshold : {-HUGE_VAL, lowest_of(type), -1e-300, -0.0, 0.1, double{0.1F}, 0x1p24,
                                   0x1p24 + 1, highest_of(type), HUGE_VAL}) {
      ASSERT_TRUE(
          matches_reference(context(), scores, {.threshold = threshold, .ties = peak_ties::all}, type));
    }
  }
}

TEST_P(LocalMaxima, LargePhotographsEqualTheirDilation) {
  for (const char* name : photograph_names) {
    picture<std::uint8_t> photo = photograph(name);
    const cv::Mat pixels(photo.height, photo.width, CV_8U, photo.pixels.data());
    for (const int radius : {1, 4, 20}) {
      cv::Mat dilated;
      cv::dilate(pixels, dilated, cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U));
      std::vector<cv::Point> places;
      cv::findNonZero(pixels == dilated, places);
      std::vector<keypoint> expected;
      expected.reserve(places.size());
      for (const cv::Point& place : places) {
        expected.push_back({static_cast<float>(place.x), static_cast<float>(place.y),
                            static_cast<float>(photo.at(place.x, place.y))});
      }
      const local_maxima_options options{.radius = radius, .ties = peak_ties::all};
      EXPECT_TRUE(same_items(peaks_of(context(), reference::as_doubles(photo), options, sample_type::uint8),
                             expected));
    }
  }
}

TEST_P(LocalMaxima, RefusesWhatItCannotSearch) {
  const image<float> scores{context(), {8, 8}};
  const image<pixel<float, 2>> pairs{context(), {8, 8}};
  const array<float> values{context(), 8};
  const list<keypoint> peaks{context(), 8};
  EXPECT_ERROR(invalid_argument, local_maxima(context(), pairs, peaks));
  EXPECT_ERROR(invalid_argument, local_maxima(context(), values, peaks));
  EXPECT_ERROR(invalid_argument, local_maxima(context(), scores, peaks, {.radius = 0}));
  EXPECT_ERROR(invalid_argument, local_maxima(context(), scores, peaks, {.radius = max_peak_radius + 1}));
  EXPECT_ERROR(invalid_argument, local_maxima(context(), scores, peaks, {.threshold = NAN}));
  EXPECT_ERROR(invalid_argument, local_maxima(context(), scores, peaks, {.ties = static_cast<peak_ties>(3)}));
}

}  // namespace
}  // namespace muster::tests
