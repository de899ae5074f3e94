#include <algorithm>

#include "frames.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

template <class Pixel>
double check_and_time(cuda_context& gpu, image_view<const Pixel> pixels, const std::vector<keypoint>& right) {
  const list<keypoint> corners{gpu, std::int64_t{pixels.width()} * pixels.height() / 4};
  const auto run = [&] { fast(gpu, pixels, corners, {.threshold = fast_threshold}); };
  run();
  require(corners.fetch_sync(gpu) == right, "FAST");
  return call_time(gpu, run);
}

void bench_frame(report& results, cuda_context& gpu, const std::string& content, frame_size size,
                 target goal) {
  const cv::Mat frame = make_frame(content, size);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
  const std::string work = content + " " + size.name;
  const double time = check_and_time<std::uint8_t>(gpu, pixels, opencv_corners(frame));
  results.add(work, time, {}, goal);
  if (goal.time) {
    const unaligned_crop<std::uint8_t> crop{gpu, pixels};
    results.add_crop(work, check_and_time(gpu, crop.view(), opencv_corners(odd_crop(frame))), time);
  }
}

void bench_other_forms(report& results, cuda_context& gpu) {
  const cv::Mat frame = make_frame("camera", ultra_hd);
  std::vector<keypoint> right = opencv_corners(frame);
  cv::Mat deep;
  frame.convertTo(deep, CV_16U);
  const image<std::uint16_t> pixels = upload(gpu, view_of<const std::uint16_t>(deep));
  results.add("camera 4K, 16 bits", check_and_time<std::uint16_t>(gpu, pixels, right));

  constexpr int count = 1000;
  const list<keypoint> corners{gpu, 100'000};
  const list<keypoint> strongest{gpu, count};
  upload(gpu, host_view(right), corners);
  const auto run = [&] { keep_strongest(gpu, corners, strongest, {.count = count}); };
  run();
  std::ranges::stable_sort(right, std::ranges::greater{}, &keypoint::score);
  const std::string work = "`keep_strongest`, 1,000 of those " + std::to_string(right.size());
  right.resize(count);
  require(strongest.fetch_sync(gpu) == right, work);
  results.add(work, call_time(gpu, run));
}

}  // namespace

void bench_fast(report& results, cuda_context& gpu) {
  if (!results.begin("fast", "FAST at threshold 20, call time")) return;
  for (const char* content : {"camera", "rocket"}) {
    bench_frame(results, gpu, content, full_hd, {.time = 25});
    bench_frame(results, gpu, content, ultra_hd, {.time = 38});
  }
  bench_frame(results, gpu, "noise", ultra_hd, {.time = 65});
  bench_frame(results, gpu, "constant", ultra_hd, {});
  bench_frame(results, gpu, "spiral", ultra_hd, {});
  bench_frame(results, gpu, "camera", vga, {});
  bench_other_forms(results, gpu);
}

}  // namespace muster::bench
