#include <span>

#include "gpu.cuh"
#include "keypoint_lists.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

double time_peaks(cuda_context& gpu, const peak_case& timed, const any_view& scores, const cv::Mat& on_host) {
  const list<keypoint> peaks{gpu, static_cast<std::int64_t>(on_host.total())};
  opencv_peaks opencv{on_host, timed.radius};
  const auto run = [&] { local_maxima(gpu, scores, peaks, timed.options()); };
  run();
  opencv.find();
  require(peaks.fetch_sync(gpu) == opencv.result(timed.ties), timed.name());
  return call_time(gpu, run);
}

template <class Sample>
double time_peaks(cuda_context& gpu, const peak_case& timed) {
  const cv::Mat scores = timed.scores();
  const image<Sample> uploaded = upload(gpu, view_of<const Sample>(scores));
  return time_peaks(gpu, timed, uploaded, scores);
}

// The same scores through select, which reads them once and scatters the points that pass.
peer time_select(cuda_context& gpu, const image<float>& scores, const cv::Mat& on_host) {
  constexpr double level = 230;
  const list<point> points{gpu, static_cast<std::int64_t>(on_host.total())};
  const auto run = [&] { select(gpu, scores, points, above(level)); };
  run();
  require(points.fetch_sync(gpu) == opencv_points(on_host > level), "select");
  return {"`select` of bright pixels", call_time(gpu, run)};
}

void add_peak_rows(report& results, cuda_context& gpu) {
  const std::vector<peak_case> cases = peak_cases();
  const cv::Mat scores = cases.front().scores();
  const image<float> uploaded = upload(gpu, view_of<const float>(scores));
  const unaligned_crop<float> crop{gpu, uploaded};
  double photograph = time_peaks(gpu, cases.front(), uploaded, scores);
  results.add(cases.front().name(), photograph, time_select(gpu, uploaded, scores));
  results.add_crop(cases.front().name(), time_peaks(gpu, cases.front(), crop.view(), odd_crop(scores)),
                   photograph);

  for (const peak_case& timed : std::span{cases}.subspan(1)) {
    double time = 0;
    if (timed.depth == CV_8U) time = time_peaks<std::uint8_t>(gpu, timed);
    if (timed.depth == CV_16U) time = time_peaks<std::uint16_t>(gpu, timed);
    if (timed.depth == CV_32F) time = time_peaks<float>(gpu, timed);
    if (timed.content == "camera") photograph = time;
    results.add(timed.name(), time, {}, timed.goal_beside(photograph));
  }
}

void add_list_row(report& results, cuda_context& gpu, const list_case& timed) {
  const list<keypoint> input{gpu, std::ssize(timed.input)};
  const list<keypoint> output{gpu, input.capacity()};
  upload(gpu, host_view(timed.input), input);
  const auto run = [&] { timed.run(gpu, input, output); };
  run();
  require(output.fetch_sync(gpu) == timed.expected, timed.name);
  results.add(timed.name, call_time(gpu, run));
}

// refine(context, image, input, output) must give the CPU's bytes.
template <class Sample, class Refine>
void add_refinement_row(report& results, cuda_context& gpu, const std::string& name, const cv::Mat& frame,
                        const std::vector<keypoint>& items, const Refine& refine) {
  cpu_context cpu;
  const list<keypoint> expected{cpu, std::ssize(items)};
  upload(cpu, host_view(items), expected);
  refine(cpu, view_of<const Sample>(frame), expected, expected);
  const image<Sample> pixels = upload(gpu, view_of<const Sample>(frame));
  add_list_row(results, gpu,
               {name + ", " + std::to_string(items.size()) + " of camera 4K", items,
                [&](context& context, auto from, auto to) { refine(context, pixels, from, to); },
                expected.fetch_sync(cpu)});
}

void add_refinement_rows(report& results, cuda_context& gpu) {
  const cv::Mat frame = make_frame("camera", ultra_hd);
  const std::vector<keypoint> corners = corners_to_refine(frame, 1000);
  const auto with_radius = [](int radius) {
    return [=](context& context, const auto&... views) {
      refine_corners(context, views..., {.radius = radius});
    };
  };
  add_refinement_row<std::uint8_t>(results, gpu, "`refine_corners`, radius 5", frame, corners,
                                   with_radius(5));
  add_refinement_row<std::uint8_t>(results, gpu, "`refine_corners`, radius 11", frame, corners,
                                   with_radius(11));
  add_refinement_row<std::uint16_t>(results, gpu, "`refine_corners`, radius 5, 16 bits",
                                    peak_case{"camera", 1, CV_16U}.scores(), corners, with_radius(5));
  add_refinement_row<std::uint8_t>(results, gpu, "`refine_corners`, radius 5", frame, opencv_corners(frame),
                                   with_radius(5));

  const cv::Mat scores = peak_case{"camera"}.scores();
  opencv_peaks peaks{scores, 1};
  peaks.find();
  add_refinement_row<float>(results, gpu, "`refine_peaks`", scores, peaks.result(peak_ties::first),
                            [](context& context, const auto&... views) { refine_peaks(context, views...); });
}

}  // namespace

void bench_keypoint_lists(report& results, cuda_context& gpu) {
  if (!results.begin("keypoint-lists", "Local maxima and keypoint lists, call time")) return;
  add_peak_rows(results, gpu);
  for (const list_case& timed : thinning_cases()) add_list_row(results, gpu, timed);
  add_refinement_rows(results, gpu);
}

}  // namespace muster::bench
