#include <algorithm>
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <string>

#include "support/backends.hpp"
#include "support/corners.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr corner_measure harris = corner_measure::harris;
constexpr std::array measures{corner_measure::shi_tomasi, harris};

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

void expect_overlap(context& context, const std::string& name) {
  const gray pixels = photograph(name);
  double least = overlap_with_opencv(context, pixels, {.min_distance = 5},
                                     checkerboard(pixels.width, pixels.height, 50));
  for (const corner_measure measure : measures) {
    for (const double distance : {0, 10}) {
      least = std::min(least,
                       overlap_with_opencv(context, pixels,
                                           {.measure = measure, .quality = 0.001, .min_distance = distance}));
    }
  }
  least = std::min(least, overlap_with_opencv(context, pixels, {.window = 7, .min_distance = 7}));
  std::cout << name << ": the least overlap is " << 100 * least << "%\n";
  EXPECT_GE(least, 0.99) << name;
}

MUSTER_BACKEND_SUITE(CornersBesideOpenCV);

TEST_P(CornersBesideOpenCV, LargePhotographsGiveItsResponse) {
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

TEST_P(CornersBesideOpenCV, LargePhotographsOverlapItsBest500) {
  for (const char* name : photograph_names) expect_overlap(context(), name);
}

class test_data_test : public context_test, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!samples::has_sample(GetParam()))
      GTEST_SKIP() << "the build found no photograph named " << GetParam() << " under MUSTER_TEST_DATA";
    open(backend::cpu_all_threads);
  }
};

using CornersOfTestData = test_data_test;
INSTANTIATE_TEST_SUITE_P(, CornersOfTestData,
                         testing::Values("brick", "facade", "text", "road_lanes", "mountain_6mp",
                                         "dandelions_16mp"),
                         [](const auto& photo) { return photo.param; });

TEST_P(CornersOfTestData, OverlapTheBest500OfOpenCV) { expect_overlap(context(), GetParam()); }

}  // namespace
}  // namespace muster::tests
