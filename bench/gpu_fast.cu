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

// `items` are in raster order.
void bench_strongest(report& results, cuda_context& gpu, std::vector<keypoint> items, int count,
                     const std::string& name) {
  const list<keypoint> corners{gpu, 100'000};
  const list<keypoint> strongest{gpu, count};
  upload(gpu, host_view(items), corners);
  const auto run = [&] { keep_strongest(gpu, corners, strongest, {.count = count}); };
  run();
  const std::string work = "`keep_strongest`, " + name;
  const std::vector<keypoint> found = strongest.fetch_sync(gpu);
  std::ranges::stable_sort(items, std::ranges::greater{}, &keypoint::score);
  items.resize(count);
  require(found == items, work);
  results.add(work, call_time(gpu, run));
}

void bench_other_forms(report& results, cuda_context& gpu) {
  const cv::Mat frame = make_frame("camera", ultra_hd);
  const std::vector<keypoint> right = opencv_corners(frame);
  cv::Mat deep;
  frame.convertTo(deep, CV_16U);
  const image<std::uint16_t> pixels = upload(gpu, view_of<const std::uint16_t>(deep));
  results.add("camera 4K, 16 bits", check_and_time<std::uint16_t>(gpu, pixels, right));

  bench_strongest(results, gpu, right, 1000, "1,000 of those " + std::to_string(right.size()));
  for (const int count : {300, 30'000}) {
    bench_strongest(results, gpu, {right.begin(), right.begin() + count}, count,
                    "sorting " + std::to_string(count));
  }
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
