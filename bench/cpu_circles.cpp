#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "circles.hpp"
#include "cpu.hpp"
#include "frames.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

// OpenCV's lower threshold is always half of its upper one.
constexpr hough_circles_options timed{
    .min_radius = 10, .max_radius = 50, .low = 75, .high = 150, .min_distance = 20};

// `votes` is OpenCV's param2. Its time grows steeply with the centres that pass it.
void bench_frame(report& results, cpu_context& cpu, const std::string& work, const cv::Mat& frame,
                 int votes) {
  const list<circle> circles{cpu, circle_capacity};
  const auto ours = [&] { hough_circles(cpu, view_of<const std::uint8_t>(frame), circles, timed); };
  ours();
  const std::vector<circle> found = circles.fetch_sync(cpu);
  require(found == expected_circles(frame, timed), "circles on the CPU");
  std::vector<cv::Vec3f> theirs;
  constexpr auto min_radius = static_cast<int>(timed.min_radius);
  constexpr auto max_radius = static_cast<int>(timed.max_radius);
  const auto [time, other] = time_both(ours, "cv::HoughCircles", [&] {
    cv::HoughCircles(frame, theirs, cv::HOUGH_GRADIENT, 1, timed.min_distance, timed.high, votes, min_radius,
                     max_radius);
  });
  results.add(work + ": " + std::to_string(found.size()) + " circles, and OpenCV " +
                  std::to_string(theirs.size()) + " at " + std::to_string(votes) + " votes",
              time, other, {.speedup = 1.5});
}

}  // namespace

std::vector<circle> expected_circles(const cv::Mat& frame, const hough_circles_options& options) {
  cpu_context cpu{1};
  const list<circle> circles{cpu, circle_capacity};
  hough_circles(cpu, view_of<const std::uint8_t>(frame), circles, options);
  return circles.fetch_sync(cpu);
}

void bench_cpu_circles(report& results) {
  on_one_thread_and_all(results, "cpu-circles", "Circles of radius 10 to 50", [&](cpu_context& cpu) {
    const cv::Mat camera = make_frame("camera", ultra_hd);
    bench_frame(results, cpu, "camera 4K", camera, 50);
    bench_frame(results, cpu, "camera 4K, odd crop", odd_crop(camera), 50);
    bench_frame(results, cpu, "rocket 4K", make_frame("rocket", ultra_hd), 40);
    bench_frame(results, cpu, "coins 4K", make_frame("coins", ultra_hd), 32);
    bench_frame(results, cpu, "noise 1080p", make_frame("noise", full_hd), 70);
    bench_frame(results, cpu, "constant 4K", make_frame("constant", ultra_hd), 50);
  });
}

}  // namespace muster::bench
