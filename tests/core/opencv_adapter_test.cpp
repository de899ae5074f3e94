#include <opencv2/core.hpp>

#include "muster/adapters/opencv.hpp"
#include "muster/histogram.hpp"
#include "muster/select.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

TEST(OpenCvAdapter, ViewsARegionOfEveryDepthWithoutCopying) {
  const std::vector<std::pair<int, sample_type>> depths{
      {CV_8U, sample_type::uint8},  {CV_8S, sample_type::int8},   {CV_16U, sample_type::uint16},
      {CV_16S, sample_type::int16}, {CV_32S, sample_type::int32}, {CV_32F, sample_type::float32}};
  cpu_context cpu;
  const list<point> points{cpu, 100};
  for (const auto& [depth, type] : depths) {
    const cv::Mat whole(9, 11, depth, cv::Scalar{1});
    const any_view region = view_of(whole(cv::Rect{3, 2, 5, 4}));
    whole(cv::Rect{3, 2, 5, 4}).setTo(0);
    whole(cv::Rect{7, 3, 1, 1}).setTo(1);
    EXPECT_EQ(region.type(), type);
    select(cpu, region, points, nonzero());
    EXPECT_TRUE(same_items(points.fetch_sync(cpu), {{4, 1}})) << "depth " << depth;
  }
}

TEST(OpenCvAdapter, KeepsChannelsInTheMatrixsOrder) {
  const cv::Mat colour(2, 3, CV_8UC3, cv::Scalar{0, 200, 0});
  cpu_context cpu;
  const bin_counts counts{cpu, 2, 3};
  histogram(cpu, view_of(colour), counts);
  EXPECT_TRUE(same_totals(counts.channel(1).fetch_sync(cpu), {.counts = {0, 6}}));
  EXPECT_TRUE(same_totals(counts.channel(2).fetch_sync(cpu), {.counts = {6, 0}}));

  view_of<pixel<std::uint8_t, 3>>(colour)(2, 1)[0] = 9;
  EXPECT_EQ(colour.at<cv::Vec3b>(1, 2)[0], 9);
}

TEST(OpenCvAdapter, EmptyMatrixIsNoMask) {
  const cv::Mat ones(1, 2, CV_8U, cv::Scalar{1});
  cpu_context cpu;
  const list<point> points{cpu, 2};
  select(cpu, view_of(ones), points, nonzero(), {.mask = view_of<const std::uint8_t>(cv::Mat{})});
  EXPECT_TRUE(same_items(points.fetch_sync(cpu), {{0, 0}, {1, 0}}));
}

TEST(OpenCvAdapter, GpuMatIsInDeviceMemory) {
  // A GpuMat over the caller's memory never touches it, so this needs neither a GPU nor OpenCV's CUDA build.
  std::vector<std::uint16_t> pixels(16);
  const image_view<std::uint16_t> view =
      view_of<std::uint16_t>(cv::cuda::GpuMat{2, 5, CV_16U, pixels.data(), 16});
  EXPECT_EQ(view.memory(), memory_kind::device);
  EXPECT_EQ(view.extent(), (extent{5, 2}));
  EXPECT_EQ(view.row(1), &pixels[8]);
}

TEST(OpenCvAdapter, RefusesWhatItCannotView) {
  EXPECT_ERROR(invalid_argument, view_of(cv::Mat(2, 2, CV_64F)));
  EXPECT_ERROR(invalid_argument, view_of(cv::Mat(std::vector{2, 2, 2}, CV_8U)));
  EXPECT_ERROR(invalid_argument, view_of<float>(cv::Mat(2, 2, CV_32S)));
  EXPECT_ERROR(invalid_argument, view_of<std::uint8_t>(cv::Mat(2, 2, CV_8UC3)));
}

}  // namespace
}  // namespace muster::tests
