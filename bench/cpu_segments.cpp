#include <opencv2/imgproc.hpp>

#include "cpu.hpp"
#include "frames.hpp"
#include "segments.hpp"

namespace muster::bench {
namespace {

void bench_frame(report& results, cpu_context& cpu, const std::string& content, frame_size size) {
  const cv::Mat edges = edges_of(make_frame(content, size));
  const hough_segments_options options = segments_options();
  const list<segment> segments{cpu, segments_capacity};
  const auto ours = [&] { hough_segments(cpu, view_of<const std::uint8_t>(edges), segments, options); };
  ours();
  require(segments.fetch_sync(cpu) == expected_segments(edges, options), "segments on the CPU");
  std::vector<cv::Vec4i> theirs;
  const auto [time, opencv] = time_both(ours, "cv::HoughLinesP", [&] {
    cv::HoughLinesP(edges, theirs, options.grid.rho_step, options.grid.theta_step,
                    static_cast<int>(options.votes), options.min_length, options.max_gap);
  });
  results.add(content + " " + size.name, time, opencv, {.speedup = 1.5});
}

}  // namespace

void bench_cpu_segments(report& results) {
  on_one_thread_and_all(results, "cpu-segments", "Segments on the CPU", [&](cpu_context& cpu) {
    bench_frame(results, cpu, "camera", full_hd);
    bench_frame(results, cpu, "camera", ultra_hd);
    bench_frame(results, cpu, "rocket", ultra_hd);
    bench_frame(results, cpu, "noise", vga);
  });
}

}  // namespace muster::bench
