#include "corner_cases.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

constexpr corner_response_options harris{.measure = corner_measure::harris};
constexpr double most_slowdown_on_ties = 5;

// `frame` has the same pixels at 8 bits.
template <class Pixel>
double time_response(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame,
                     const corner_response_options& options) {
  const image<float> response{gpu, pixels.extent()};
  const auto run = [&] { corner_response(gpu, pixels, response, options); };
  run();
  cv::Mat found(frame.size(), CV_32F);
  download_sync(gpu, response.view(), view_of<float>(found));
  require(is_response_of(frame, found, options), "the corner response");
  return call_time(gpu, run);
}

// The CPU's sections compare its corners with OpenCV's.
template <class Pixel>
double time_corners(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame,
                    const find_corners_options& options) {
  constexpr std::int64_t capacity = 200'000;
  cpu_context cpu;
  const list<keypoint> right{cpu, options.count.value_or(capacity)};
  find_corners(cpu, view_of<const Pixel>(frame), right, options);
  const list<keypoint> corners{gpu, right.capacity()};
  const auto run = [&] { find_corners(gpu, pixels, corners, options); };
  run();
  require(corners.fetch_sync(gpu) == right.fetch_sync(cpu), "corners");
  return call_time(gpu, run);
}

template <class Pixel = std::uint8_t>
double time_corners(cuda_context& gpu, const cv::Mat& frame,
                    const find_corners_options& options = tracker_options) {
  const image<Pixel> pixels = upload(gpu, view_of<const Pixel>(frame));
  return time_corners<Pixel>(gpu, pixels, frame, options);
}

void bench_response(report& results, cuda_context& gpu) {
  const auto time = [&](const cv::Mat& frame, const corner_response_options& options) {
    const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
    return time_response<std::uint8_t>(gpu, pixels, frame, options);
  };
  const cv::Mat camera = make_frame("camera", ultra_hd);
  const double aligned = time(camera, harris);
  results.add("Harris, camera 4K", aligned, {}, {.time = 35});
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(camera));
  const unaligned_crop<std::uint8_t> crop{gpu, pixels};
  results.add_crop("Harris, camera 4K", time_response(gpu, crop.view(), odd_crop(camera), harris), aligned);
  results.add("Harris, camera 1080p", time(make_frame("camera", full_hd), harris));
  results.add("Shi-Tomasi, camera 4K", time(camera, {}));
  results.add("Shi-Tomasi, constant 4K", time(make_frame("constant", ultra_hd), {}));
  const cv::Mat deep = deepened(camera);
  const image<std::uint16_t> words = upload(gpu, view_of<const std::uint16_t>(deep));
  results.add("Shi-Tomasi, camera 4K, 16 bits", time_response<std::uint16_t>(gpu, words, camera, {}));
  for (const int window : {5, 7, 9})
    results.add("Shi-Tomasi, camera 4K, window " + std::to_string(window), time(camera, {.window = window}));
  results.add("Shi-Tomasi, camera 4K, aperture 5", time(camera, {.aperture = 5}));
}

void bench_size(report& results, cuda_context& gpu, frame_size size, double goal) {
  const std::string suffix = std::string{" "} + size.name;
  const cv::Mat camera = make_frame("camera", size);
  const double photograph = time_corners(gpu, camera);
  results.add("camera" + suffix, photograph, {}, {.time = goal});
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(camera));
  const unaligned_crop<std::uint8_t> crop{gpu, pixels};
  results.add_crop("camera" + suffix, time_corners(gpu, crop.view(), odd_crop(camera), tracker_options),
                   photograph);
  for (const std::string content : {"rocket", "noise"})
    results.add(content + suffix, time_corners(gpu, make_frame(content, size)));
  const target ties{.time = std::round(most_slowdown_on_ties * photograph)};
  results.add("constant" + suffix, time_corners(gpu, make_frame("constant", size)), {}, ties);
  for (const int cell : checkerboard_cells) {
    results.add("checkerboard" + suffix + ", cells of " + std::to_string(cell),
                time_corners(gpu, make_checkerboard(cell, size)), {}, ties);
  }
}

void bench_lists(report& results, cuda_context& gpu) {
  bench_size(results, gpu, ultra_hd, 130);
  bench_size(results, gpu, full_hd, 80);
  results.add("camera 640×480", time_corners(gpu, make_frame("camera", vga)));
  const cv::Mat camera = make_frame("camera", ultra_hd);
  results.add("camera 4K, 16 bits", time_corners<std::uint16_t>(gpu, deepened(camera)));
  results.add(
      "camera 4K, Harris",
      time_corners(gpu, camera, {.measure = corner_measure::harris, .min_distance = 10, .count = 1000}));
  results.add("camera 4K, no distance", time_corners(gpu, camera, {.count = 1000}));
  results.add("camera 4K, no count", time_corners(gpu, camera, {.min_distance = 10}));
}

}  // namespace

void bench_corners(report& results, cuda_context& gpu) {
  if (!results.begin("corners", "The corner response, call time")) return;
  bench_response(results, gpu);
  if (results.begin("corners", "1,000 Shi-Tomasi corners at quality 0.01 and distance 10, call time"))
    bench_lists(results, gpu);
}

}  // namespace muster::bench
