#include "circles.hpp"
#include "frames.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

constexpr hough_circles_options usual{.min_radius = 10, .max_radius = 50, .min_distance = 20};

double check_and_time(cuda_context& gpu, image_view<const std::uint8_t> pixels,
                      const std::vector<circle>& right, const hough_circles_options& options) {
  const list<circle> circles{gpu, circle_capacity};
  const auto run = [&] { hough_circles(gpu, pixels, circles, options); };
  run();
  require(circles.fetch_sync(gpu) == right, "circles");
  return call_time(gpu, run);
}

void bench_frame(report& results, cuda_context& gpu, const std::string& work, const cv::Mat& frame,
                 const hough_circles_options& options = usual, target goal = {}) {
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
  const std::vector<circle> right = expected_circles(frame, options);
  const double time = check_and_time(gpu, pixels, right, options);
  results.add(work + ": " + std::to_string(right.size()) + (right.size() == 1 ? " circle" : " circles"), time,
              {}, goal);
  if (goal.time) {
    const unaligned_crop<std::uint8_t> crop{gpu, pixels};
    results.add_crop(
        work, check_and_time(gpu, crop.view(), expected_circles(odd_crop(frame), options), options), time);
  }
}

// One dark disc whose radius is 2,000 pixels.
cv::Mat huge_disc() {
  constexpr int side = 4200;
  cv::Mat frame(side, side, CV_8U);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      frame.at<std::uint8_t>(y, x) =
          cv::saturate_cast<std::uint8_t>(128 + 128 * (std::hypot(x - side / 2, y - side / 2) - 2000));
  }
  return frame;
}

}  // namespace

void bench_circles(report& results, cuda_context& gpu) {
  if (!results.begin("circles", "Circles of radius 10 to 50, 20 apart, with Canny at 50 and 150, call time"))
    return;
  bench_frame(results, gpu, "camera 4K", make_frame("camera", ultra_hd), usual, {.time = 600});
  bench_frame(results, gpu, "camera 1080p", make_frame("camera", full_hd));
  for (const std::string content : {"rocket", "coins", "noise", "constant", "spiral"})
    bench_frame(results, gpu, content + " 4K", make_frame(content, ultra_hd));
  bench_frame(results, gpu, "coins 640×480", make_frame("coins", vga));
  bench_frame(results, gpu, "camera 4K, radius 5 to 400", make_frame("camera", ultra_hd),
              {.min_radius = 5, .max_radius = 400});
  bench_frame(results, gpu, "a disc in 4200×4200, radius 100 to 2,100", huge_disc(),
              {.min_radius = 100, .max_radius = 2100});
}

}  // namespace muster::bench
