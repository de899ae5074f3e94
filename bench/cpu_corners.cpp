#include "corner_cases.hpp"
#include "cpu.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

std::pair<double, peer> measure_response(cpu_context& cpu, const cv::Mat& frame) {
  const corner_response_options harris{.measure = corner_measure::harris};
  cv::Mat response(frame.size(), CV_32F);
  const auto ours = [&] {
    corner_response(cpu, view_of<const std::uint8_t>(frame), view_of<float>(response), harris);
  };
  ours();
  require(is_response_of(frame, response, harris), "the corner response on the CPU");
  return time_both(ours, "cv::cornerHarris", [&] { opencv_response(frame, response, harris); });
}

// OpenCV has no 16-bit corners, so it gets 8 bits beside them.
template <class Pixel = std::uint8_t>
std::pair<double, peer> measure_corners(cpu_context& cpu, const cv::Mat& frame,
                                        const find_corners_options& options = tracker_options) {
  const cv::Mat pixels = sizeof(Pixel) == 1 ? frame : deepened(frame);
  const list<keypoint> corners{cpu, options.count.value_or(frame.total())};
  const auto ours = [&] { find_corners(cpu, view_of<const Pixel>(pixels), corners, options); };
  ours();
  require(are_features_of(frame, corners.fetch_sync(cpu), options), "corners on the CPU");
  std::vector<cv::Point2f> theirs;
  return time_both(ours, "cv::goodFeaturesToTrack", [&] { opencv_features(frame, theirs, options); });
}

// OpenCV takes seconds on some of these, so it only checks them.
double time_ties(cpu_context& cpu, const cv::Mat& frame) {
  const list<keypoint> corners{cpu, tracker_options.count.value_or(0)};
  const auto ours = [&] { find_corners(cpu, view_of<const std::uint8_t>(frame), corners, tracker_options); };
  ours();
  require(are_features_of(frame, corners.fetch_sync(cpu), tracker_options), "tied corners on the CPU");
  return median_time([&] { return wall_time(ours); });
}

void add_rows(report& results, cpu_context& cpu) {
  const auto row = [&](const std::string& work, const std::pair<double, peer>& times, double speedup = 2) {
    results.add(work, times.first, times.second, {.speedup = speedup});
    return times.first;
  };
  const cv::Mat camera = make_frame("camera", ultra_hd);
  row("Harris response, camera 4K", measure_response(cpu, camera));
  row("1,000 corners, camera 1080p", measure_corners(cpu, make_frame("camera", full_hd)));
  const double photograph = row("1,000 corners, camera 4K", measure_corners(cpu, camera));
  row("1,000 corners, rocket 4K", measure_corners(cpu, make_frame("rocket", ultra_hd)));
  row("1,000 corners, noise 4K", measure_corners(cpu, make_frame("noise", ultra_hd)));
  row("1,000 corners, camera 4K, 16 bits (OpenCV at 8)", measure_corners<std::uint16_t>(cpu, camera));
  row("1,000 corners, camera 4K, window 7",
      measure_corners(cpu, camera, {.window = 7, .min_distance = 10, .count = 1000}));
  row("all corners, camera 4K", measure_corners(cpu, camera, {.min_distance = 10}));
  const target ties{.time = std::round(5 * photograph)};
  results.add("1,000 corners, constant 4K", time_ties(cpu, make_frame("constant", ultra_hd)), {}, ties);
  for (const int cell : {2, 4, 8}) {
    results.add("1,000 corners, checkerboard 4K, cells of " + std::to_string(cell),
                time_ties(cpu, make_checkerboard(cell, ultra_hd)), {}, ties);
  }
}

}  // namespace

void bench_cpu_corners(report& results) {
  on_one_thread_and_all(results, "cpu-corners", "Corners on the CPU",
                        [&](cpu_context& cpu) { add_rows(results, cpu); });
}

}  // namespace muster::bench
