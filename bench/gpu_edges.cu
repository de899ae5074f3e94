#include <sstream>

#include "edge_cases.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

template <class Pixel>
cv::Mat matrix_of(cuda_context& gpu, const image<Pixel>& pixels) {
  cv::Mat result = cv::Mat_<Pixel>(pixels.height(), pixels.width());
  download_sync(gpu, pixels.view(), view_of<Pixel>(result));
  return result;
}

// `frame` has the same pixels at 8 bits.
template <class Pixel>
double time_canny(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame,
                  canny_options options = {}) {
  cv::Mat right;
  opencv_canny(frame, right, options);
  options.low *= scale_of<Pixel>;
  options.high *= scale_of<Pixel>;
  const image<std::uint8_t> edges{gpu, pixels.extent()};
  const auto run = [&] { canny(gpu, pixels, edges, options); };
  run();
  require(same_pixels(matrix_of(gpu, edges), right), "Canny");
  return call_time(gpu, run);
}

template <class Pixel>
double time_blur(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame, double sigma) {
  const image<Pixel> blurred{gpu, pixels.extent()};
  const auto run = [&] { gaussian_blur(gpu, pixels, blurred, {.sigma = sigma}); };
  run();
  require(is_blur_of(frame, matrix_of(gpu, blurred), sigma), "the blur");
  return call_time(gpu, run);
}

void bench_frame(report& results, cuda_context& gpu, const std::string& content, frame_size size,
                 target goal) {
  const cv::Mat frame = make_edge_frame(content, size);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
  const std::string work = "Canny, " + content + " " + size.name;
  const double time = time_canny<std::uint8_t>(gpu, pixels, frame);
  results.add(work, time, {}, goal);
  if (goal.time) {
    const unaligned_crop<std::uint8_t> crop{gpu, pixels};
    results.add_crop(work, time_canny(gpu, crop.view(), odd_crop(frame).clone()), time);
  }
}

void bench_other_forms(report& results, cuda_context& gpu) {
  const cv::Mat noise = make_frame("noise", ultra_hd);
  const image<std::uint8_t> noise_pixels = upload(gpu, view_of<const std::uint8_t>(noise));
  results.add("Canny, noise 4K, nearly all weak",
              time_canny<std::uint8_t>(gpu, noise_pixels, noise, nearly_all_weak));

  const cv::Mat frame = make_frame("camera", ultra_hd);
  const cv::Mat deep = deepened(frame);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
  const image<std::uint16_t> deep_pixels = upload(gpu, view_of<const std::uint16_t>(deep));
  const canny_options l2{.norm = gradient_norm::l2};
  results.add("Canny, camera 4K, L2", time_canny<std::uint8_t>(gpu, pixels, frame, l2));
  results.add("Canny, camera 4K, 16 bits", time_canny<std::uint16_t>(gpu, deep_pixels, frame));
  results.add("Canny, camera 4K, 16 bits, L2", time_canny<std::uint16_t>(gpu, deep_pixels, frame, l2));

  const double sigma = gaussian_blur_options{}.sigma;
  const auto name = [](double width) {
    return (std::ostringstream{} << "blur at sigma " << width << ", camera 4K").str();
  };
  const double time = time_blur<std::uint8_t>(gpu, pixels, frame, sigma);
  const unaligned_crop<std::uint8_t> crop{gpu, pixels};
  results.add(name(sigma), time);
  results.add_crop(name(sigma), time_blur(gpu, crop.view(), odd_crop(frame), sigma), time);
  results.add(name(sigma) + ", 16 bits", time_blur<std::uint16_t>(gpu, deep_pixels, deep, sigma));
  for (const double wide : {4, 8, 16})
    results.add(name(wide), time_blur<std::uint8_t>(gpu, pixels, frame, wide));
}

}  // namespace

void bench_edges(report& results, cuda_context& gpu) {
  if (!results.begin("edges", "Canny at 50 and 150, and the blur, call time")) return;
  for (const char* content : {"camera", "rocket"}) {
    bench_frame(results, gpu, content, full_hd, {.time = 40});
    bench_frame(results, gpu, content, ultra_hd, {.time = 60});
  }
  for (const char* content : {"spiral", "weak spiral"})
    bench_frame(results, gpu, content, ultra_hd, {.time = 80});
  for (const char* content : {"noise", "constant"}) bench_frame(results, gpu, content, ultra_hd, {});
  bench_frame(results, gpu, "camera", vga, {});
  bench_other_forms(results, gpu);
}

}  // namespace muster::bench
