#include "cpu.hpp"
#include "edge_cases.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

// OpenCV's Canny takes only 8 bits, so that is what it gets beside 16.
template <class Pixel = std::uint8_t>
std::pair<double, peer> measure_canny(cpu_context& cpu, const cv::Mat& frame,
                                      const canny_options& options = {}) {
  const cv::Mat pixels = sizeof(Pixel) == 1 ? frame : deepened(frame);
  const canny_options scaled{options.low * scale_of<Pixel>, options.high * scale_of<Pixel>, options.norm};
  const cv::Mat packed = frame.clone();  // of a crop, OpenCV would read the pixels around it
  cv::Mat edges(frame.size(), CV_8U);
  cv::Mat theirs;
  const auto ours = [&] { canny(cpu, view_of<const Pixel>(pixels), view_of<std::uint8_t>(edges), scaled); };
  const auto opencv = [&] { opencv_canny(packed, theirs, options); };
  ours();
  opencv();
  require(same_pixels(edges, theirs), "Canny on the CPU");
  return time_both(ours, "cv::Canny", opencv);
}

template <class Pixel>
std::pair<double, peer> measure_blur(cpu_context& cpu, const cv::Mat& frame) {
  const double sigma = gaussian_blur_options{}.sigma;
  cv::Mat blurred(frame.size(), frame.type());
  const auto ours = [&] { gaussian_blur(cpu, view_of<const Pixel>(frame), view_of<Pixel>(blurred)); };
  ours();
  require(is_blur_of(frame, blurred, sigma), "the blur on the CPU");
  return time_both(ours, "cv::GaussianBlur", [&] { opencv_blur(frame, blurred, sigma); });
}

void add_rows(report& results, cpu_context& cpu) {
  const auto row = [&](const std::string& work, const std::pair<double, peer>& times,
                       target goal = {.speedup = 1.2}) {
    results.add(work, times.first, times.second, goal);
    return times.first;
  };
  const cv::Mat camera = make_frame("camera", ultra_hd);
  row("Canny, camera 1080p", measure_canny(cpu, make_frame("camera", full_hd)));
  const double aligned = row("Canny, camera 4K", measure_canny(cpu, camera));
  results.add_crop("Canny, camera 4K", measure_canny(cpu, odd_crop(camera)).first, aligned);
  for (const std::string content : {"rocket", "spiral", "weak spiral", "noise", "constant"})
    row("Canny, " + content + " 4K", measure_canny(cpu, make_edge_frame(content, ultra_hd)));
  row("Canny, noise 4K, nearly all weak", measure_canny(cpu, make_frame("noise", ultra_hd), nearly_all_weak));
  row("Canny, camera 4K, L2", measure_canny(cpu, camera, {.norm = gradient_norm::l2}));
  row("Canny, camera 4K, 16 bits (OpenCV at 8)", measure_canny<std::uint16_t>(cpu, camera));
  row("blur at sigma 1.4, camera 4K", measure_blur<std::uint8_t>(cpu, camera), {});
  row("blur at sigma 1.4, camera 4K, 16 bits", measure_blur<std::uint16_t>(cpu, deepened(camera)), {});
}

}  // namespace

void bench_cpu_edges(report& results) {
  on_one_thread_and_all(results, "cpu-edges", "Canny and the blur on the CPU",
                        [&](cpu_context& cpu) { add_rows(results, cpu); });
}

}  // namespace muster::bench
