#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "cpu.hpp"
#include "keypoint_lists.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

// OpenCV lists every pixel of an image that is all ties, so there it only checks the result.
std::pair<double, std::optional<peer>> measure_peaks(cpu_context& cpu, const peak_case& timed,
                                                     const cv::Mat& scores) {
  const list<keypoint> peaks{cpu, static_cast<std::int64_t>(scores.total())};
  opencv_peaks opencv{scores, timed.radius};
  const auto ours = [&] { local_maxima(cpu, view_of(scores), peaks, timed.options()); };
  ours();
  opencv.find();
  require(peaks.fetch_sync(cpu) == opencv.result(timed.ties), timed.name());
  if (timed.is_all_ties()) return {median_time([&] { return wall_time(ours); }), std::nullopt};
  return time_both(ours, "cv::dilate, compare, findNonZero", [&] { opencv.find(); });
}

void add_peak_rows(report& results, cpu_context& cpu) {
  double photograph = 0;
  for (const peak_case& timed : peak_cases()) {
    const bool is_first = photograph == 0;
    const auto [time, opencv] = measure_peaks(cpu, timed, timed.scores());
    if (timed.content == "camera") photograph = time;
    results.add(timed.name(), time, opencv, opencv ? target{.speedup = 1} : timed.goal_beside(photograph));
    if (is_first)
      results.add_crop(timed.name(), measure_peaks(cpu, timed, odd_crop(timed.scores())).first, time);
  }
}

void add_thinning_rows(report& results, cpu_context& cpu) {
  for (const list_case& timed : thinning_cases()) {
    const list<keypoint> input{cpu, std::ssize(timed.input)};
    const list<keypoint> output{cpu, input.capacity()};
    upload(cpu, host_view(timed.input), input);
    const auto run = [&] { timed.run(cpu, input, output); };
    run();
    require(output.fetch_sync(cpu) == timed.expected, timed.name);
    results.add(timed.name, median_time([&] { return wall_time(run); }));
  }
}

void add_refinement_rows(report& results, cpu_context& cpu) {
  const cv::Mat frame = make_frame("camera", ultra_hd);
  const std::vector<keypoint> corners = corners_to_refine(frame, 1000);
  const list<keypoint> input{cpu, std::ssize(corners)};
  const list<keypoint> output{cpu, input.capacity()};
  upload(cpu, host_view(corners), input);
  for (const int radius : {2, 5, 11}) {
    const refine_corners_options options{.radius = radius};
    const std::string work = "`refine_corners`, radius " + std::to_string(radius) + ", 1000 of camera 4K";
    const auto ours = [&] {
      refine_corners(cpu, view_of<const std::uint8_t>(frame), input, output, options);
    };
    require(refines_a_checkerboard(cpu, options), work);
    const auto [time, opencv] = time_both(ours, "cv::cornerSubPix", [&] {
      std::vector<cv::Point2f> places(corners.size());
      std::ranges::transform(corners, places.begin(),
                             [](const keypoint& corner) { return cv::Point2f{corner.x, corner.y}; });
      cv::cornerSubPix(
          frame, places, {radius, radius}, {-1, -1},
          {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, options.iterations, options.epsilon});
    });
    results.add(work, time, opencv, {.speedup = 1});
  }
}

}  // namespace

void bench_cpu_keypoint_lists(report& results) {
  on_one_thread_and_all(results, "cpu-keypoint-lists", "Local maxima and keypoint lists on the CPU",
                        [&](cpu_context& cpu) {
                          add_peak_rows(results, cpu);
                          add_thinning_rows(results, cpu);
                          add_refinement_rows(results, cpu);
                        });
}

}  // namespace muster::bench
