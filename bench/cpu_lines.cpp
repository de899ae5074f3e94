#include "cpu.hpp"
#include "lines.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

std::pair<double, peer> measure(cpu_context& cpu, const cv::Mat& edges, const hough_lines_options& options) {
  const list<line> lines{cpu, 100'000};
  const auto ours = [&] { hough_lines(cpu, view_of<const std::uint8_t>(edges), lines, options); };
  ours();
  require(lines.fetch_sync(cpu) == opencv_lines(edges, options), "lines on the CPU");
  return time_both(ours, "cv::HoughLines", [&] { opencv_lines(edges, options); });
}

}  // namespace

void bench_cpu_lines(report& results) {
  on_one_thread_and_all(results, "cpu-lines", "Lines on the CPU", [&](cpu_context& cpu) {
    for (const lines_case& work : {small_camera_lines, camera_lines, rocket_lines, fine_rocket_lines}) {
      const auto [time, opencv] = measure(cpu, edges_of(make_frame(work.content, work.size)), work.options());
      results.add(work.name(), time, opencv, {.speedup = 3});
    }
  });
}

}  // namespace muster::bench
