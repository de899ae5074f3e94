#include "frames.hpp"

#include <cmath>
#include <numbers>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "read_sample.hpp"

namespace muster::bench {
namespace {

constexpr int levels = 256;

void draw_spiral(cv::Mat& frame) {
  constexpr double pixels_per_turn = 16;
  frame.forEach<std::uint8_t>([&](std::uint8_t& value, const int* place) {
    const double x = place[1] - frame.cols / 2.0;
    const double y = place[0] - frame.rows / 2.0;
    const double turns = std::hypot(x, y) / pixels_per_turn + std::atan2(y, x) / (2 * std::numbers::pi);
    value = turns - std::floor(turns) < 0.5 ? 0 : levels - 1;
  });
}

}  // namespace

cv::Mat make_frame(const std::string& content, frame_size size) {
  cv::Mat frame(size.height, size.width, CV_8U, cv::Scalar::all(levels / 2.0));
  if (content == "noise") {
    cv::RNG{1}.fill(frame, cv::RNG::UNIFORM, 0, levels);
  } else if (content == "spiral") {
    draw_spiral(frame);
  } else if (content != "constant") {
    auto photograph = samples::read_sample(content);
    const cv::Mat tile(photograph.height, photograph.width, CV_8U, photograph.pixels.data());
    cv::Mat tiled;
    cv::copyMakeBorder(tile, tiled, 0, size.height, 0, size.width, cv::BORDER_REFLECT);
    tiled(cv::Rect{0, 0, size.width, size.height}).copyTo(frame);
  }
  return frame;
}

cv::Mat odd_crop(const cv::Mat& frame) {
  const cv::Size size{frame.cols - 1, frame.rows - 1};
  const cv::Mat parent = cv::Mat::zeros(frame.rows + 1, frame.cols + 7, frame.type());
  cv::Mat crop = parent(cv::Rect{{3, 2}, size});
  frame(cv::Rect{{0, 0}, size}).copyTo(crop);
  return crop;
}

cv::Mat deepened_with_noise(const cv::Mat& frame) {
  cv::Mat deep;
  frame.convertTo(deep, CV_16U, levels);
  cv::Mat low_bytes(frame.size(), CV_16U);
  cv::RNG{1}.fill(low_bytes, cv::RNG::UNIFORM, 0, levels);
  return deep + low_bytes;
}

cv::Mat edges_of(const cv::Mat& frame) {
  cv::Mat edges;
  cv::Canny(frame, edges, 50, 150);
  return edges;
}

std::vector<std::uint64_t> opencv_histogram(const cv::Mat& frame, int channel, const cv::Mat& mask) {
  cv::Mat counts;
  cv::calcHist(std::vector{frame}, {channel}, mask, counts, {levels}, {0, levels});
  std::vector<std::uint64_t> result;
  for (const float count : cv::Mat_<float>(counts)) result.push_back(static_cast<std::uint64_t>(count));
  return result;
}

std::vector<point> opencv_points(const cv::Mat& mask) {
  std::vector<cv::Point> found;
  cv::findNonZero(mask, found);
  std::vector<point> points;
  points.reserve(found.size());
  for (const cv::Point& place : found) points.push_back({place.x, place.y});
  return points;
}

std::vector<keypoint> opencv_corners(const cv::Mat& frame) {
  std::vector<cv::KeyPoint> found;
  cv::FAST(frame, found, fast_threshold);
  std::vector<keypoint> corners;
  corners.reserve(found.size());
  for (const cv::KeyPoint& corner : found) corners.push_back({corner.pt.x, corner.pt.y, corner.response});
  return corners;
}

}  // namespace muster::bench
