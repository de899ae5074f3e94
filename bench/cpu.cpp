// The CPU paths beside OpenCV's, one thread against one and all against all.

#include "cpu.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "frames.hpp"
#include "muster/adapters/opencv.hpp"
#include "muster/muster.hpp"
#include "shapes.hpp"

namespace muster::bench {
namespace {

// Other work on the machine comes and goes, so what is compared takes turns, and each keeps its best median.
constexpr int turns = 3;

struct rivals {
  work_function ours;
  work_function theirs;
};

struct operation {
  const char* name;
  const char* peer_name;
  double speedup;
  bool takes_mask;

  // Checks muster's result. The calls keep the image and their outputs.
  rivals (*prepare)(cpu_context&, const cv::Mat&);
};

rivals prepare_fast(cpu_context& cpu, const cv::Mat& frame) {
  const auto corners = std::make_shared<list<keypoint>>(cpu, static_cast<std::int64_t>(frame.total() / 4));
  const auto ours = [&cpu, frame, corners] {
    fast(cpu, view_of<const std::uint8_t>(frame), *corners, {.threshold = fast_threshold});
  };
  ours();
  require(corners->fetch_sync(cpu) == opencv_corners(frame), "FAST on the CPU");
  return {ours,
          [frame, found = std::vector<cv::KeyPoint>{}]() mutable { cv::FAST(frame, found, fast_threshold); }};
}

rivals prepare_histogram(cpu_context& cpu, const cv::Mat& frame) {
  const auto counts = std::make_shared<bin_counts>(cpu, 256);
  const auto ours = [&cpu, frame, counts] { histogram(cpu, view_of(frame), *counts); };
  ours();
  require(counts->fetch_sync(cpu).counts == opencv_histogram(frame), "histogram on the CPU");
  return {ours, [frame, bins = cv::Mat{}]() mutable {
            cv::calcHist(std::vector{frame}, {0}, cv::noArray(), bins, {256}, {0, 256});
          }};
}

rivals prepare_points(cpu_context& cpu, const cv::Mat& mask) {
  const auto points = std::make_shared<list<point>>(cpu, static_cast<std::int64_t>(mask.total()));
  const auto ours = [&cpu, mask, points] { select(cpu, view_of(mask), *points, nonzero()); };
  ours();
  require(points->fetch_sync(cpu) == opencv_points(mask), "points on the CPU");
  return {ours, [mask, found = std::vector<cv::Point>{}]() mutable { cv::findNonZero(mask, found); }};
}

void bench_operation(report& results, cpu_context& cpu, const operation& timed) {
  const auto row = [&](const std::string& content, frame_size size, bool with_crop) {
    cv::Mat frame = make_frame(content, size);
    if (timed.takes_mask) frame = edges_of(frame);
    const std::string work = timed.name + (", " + content + " ") + size.name;
    const rivals calls = timed.prepare(cpu, frame);
    const auto [time, opencv] = time_both(calls.ours, timed.peer_name, calls.theirs);
    results.add(work, time, opencv, {.speedup = timed.speedup});
    if (!with_crop) return;
    const auto [cropped, aligned] =
        time_both(timed.prepare(cpu, odd_crop(frame)).ours, "aligned", calls.ours);
    results.add_crop(work, cropped, aligned.time);
  };
  row("camera", full_hd, false);
  row("camera", ultra_hd, true);
  for (const char* content : {"rocket", "noise", "constant"}) row(content, ultra_hd, false);
}

}  // namespace

std::pair<double, peer> time_both(const work_function& ours, const char* name, const work_function& theirs) {
  std::pair result{HUGE_VAL, peer{name, HUGE_VAL}};
  for (int turn = 0; turn < turns; ++turn) {
    result.first = std::min(result.first, median_time([&] { return wall_time(ours); }));
    result.second.time = std::min(result.second.time, median_time([&] { return wall_time(theirs); }));
  }
  return result;
}

void on_one_thread_and_all(report& results, const std::string& section, const std::string& title,
                           const std::function<void(cpu_context&)>& add_rows) {
  for (const int threads : {1, 0}) {
    cpu_context cpu{threads};
    const std::string count = threads == 1 ? "one thread" : std::to_string(cpu.threads()) + " threads";
    if (!results.begin(section, std::string{title}.append(", ").append(count))) return;
    cv::setNumThreads(cpu.threads());
    add_rows(cpu);
  }
}

void bench_cpu(report& results) {
  on_one_thread_and_all(results, "cpu", "CPU", [&](cpu_context& cpu) {
    bench_operation(results, cpu, {"FAST", "cv::FAST", 2, false, prepare_fast});
    bench_operation(results, cpu, {"histogram", "cv::calcHist", 1.2, false, prepare_histogram});
    bench_operation(results, cpu, {"points of edges", "cv::findNonZero", 2, true, prepare_points});
  });
  bench_cpu_rows(results);
  bench_cpu_corners(results);
  bench_cpu_keypoint_lists(results);
  bench_cpu_contrast(results);
  bench_cpu_edges(results);
  bench_cpu_lines(results);
  bench_cpu_segments(results);
  bench_cpu_circles(results);
  bench_cpu_shadows(results);
  bench_growth(
      results, "cpu-growth", "Ten times the pixels on the CPU, one thread",
      [] { return std::make_unique<cpu_context>(1); },
      [](const work_function& work) { return median_time([&] { return wall_time(work); }); }, turns);
}

}  // namespace muster::bench
