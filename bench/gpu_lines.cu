#include "gpu.cuh"
#include "lines.hpp"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

using line_finder = std::function<void(list_view<line>)>;

double check_and_time(cuda_context& gpu, const line_finder& find, const std::vector<line>& right) {
  const list<line> lines{gpu, std::ssize(right) + 1000};
  find(lines);
  require(lines.fetch_sync(gpu) == right, "lines");
  return call_time(gpu, [&] { find(lines); });
}

double time_image(cuda_context& gpu, image_view<const std::uint8_t> edges, const hough_lines_options& options,
                  const std::vector<line>& right) {
  return check_and_time(gpu, [&](list_view<line> lines) { hough_lines(gpu, edges, lines, options); }, right);
}

double bench_case(report& results, cuda_context& gpu, const lines_case& work, target goal = {}) {
  const cv::Mat edges = edges_of(make_frame(work.content, work.size));
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(edges));
  const double time = time_image(gpu, pixels, work.options(), opencv_lines(edges, work.options()));
  results.add(work.name(), time, {}, goal);
  return time;
}

void bench_other_forms(report& results, cuda_context& gpu, const lines_case& work, double plain_time) {
  const cv::Mat edges = edges_of(make_frame(work.content, work.size));
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(edges));
  hough_lines_options options = work.options();
  const unaligned_crop<std::uint8_t> crop{gpu, pixels};
  results.add_crop(work.name(), time_image(gpu, crop.view(), options, opencv_lines(odd_crop(edges), options)),
                   plain_time);

  const list<point> points{gpu, cv::countNonZero(edges)};
  select(gpu, pixels, points, nonzero());
  const auto from_points = [&](list_view<line> lines) {
    hough_lines(gpu, points, pixels.extent(), lines, options);
  };
  results.add(work.name() + ", from a list of points",
              check_and_time(gpu, from_points, opencv_lines(edges, options)));

  // OpenCV has no minimum distance, so these are checked against the CPU's.
  const auto add_row = [&](const std::string& variant) {
    cpu_context cpu;
    const std::vector<line> right = collect_sync<line>(cpu, [&](list_view<line> lines) {
      hough_lines(cpu, view_of<const std::uint8_t>(edges), lines, options);
    });
    results.add(work.name() + variant + ": " + std::to_string(right.size()) + " lines",
                time_image(gpu, pixels, options, right));
  };
  options.min_distance = 20;
  add_row(", distance 20");
  options.votes = 0;
  add_row(", distance 20, no threshold");
  options.min_distance = 0;
  add_row(", no threshold");
}

}  // namespace

void bench_lines(report& results, cuda_context& gpu) {
  if (!results.begin("lines", "Lines from edges, call time")) return;
  const double camera_time = bench_case(results, gpu, camera_lines, {.time = 85});
  bench_case(results, gpu, rocket_lines, {.time = 66});
  bench_case(results, gpu, fine_camera_lines, {.time = 220});
  bench_case(results, gpu, fine_rocket_lines, {.time = 152});
  bench_case(results, gpu, small_camera_lines);
  bench_case(results, gpu, noise_lines);
  bench_case(results, gpu, {"constant", ultra_hd, 180, 100});
  bench_other_forms(results, gpu, camera_lines, camera_time);
}

}  // namespace muster::bench
