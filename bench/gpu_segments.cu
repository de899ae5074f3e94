#include <opencv2/imgproc.hpp>

#include "frames.hpp"
#include "gpu.cuh"
#include "segments.hpp"

namespace muster::bench {
namespace {

double check_and_time(cuda_context& gpu, image_view<const std::uint8_t> pixels, const cv::Mat& edges,
                      const hough_segments_options& options) {
  const list<segment> segments{gpu, segments_capacity};
  const auto run = [&] { hough_segments(gpu, pixels, segments, options); };
  run();
  require(segments.fetch_sync(gpu) == expected_segments(edges, options), "segments");
  return call_time(gpu, run);
}

double time_edges(cuda_context& gpu, const cv::Mat& edges,
                  const hough_segments_options& options = segments_options()) {
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(edges));
  return check_and_time(gpu, pixels, edges, options);
}

void bench_camera(report& results, cuda_context& gpu) {
  constexpr target goal{.time = 170};
  const cv::Mat edges = edges_of(make_frame("camera", ultra_hd));
  const double time = time_edges(gpu, edges);
  results.add("camera 4K", time, {}, goal);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(edges));
  const unaligned_crop<std::uint8_t> crop{gpu, pixels};
  results.add_crop("camera 4K", check_and_time(gpu, crop.view(), odd_crop(edges), segments_options()), time);

  hough_segments_options options = segments_options(hough_segments_options{}.votes);
  results.add("camera 4K, the default threshold", time_edges(gpu, edges, options), {}, goal);
  options.min_distance = 5;
  results.add("the same, min_distance 5", time_edges(gpu, edges, options));
}

cv::Mat long_lines() {
  cv::Mat edges = cv::Mat::zeros(ultra_hd.height, ultra_hd.width, CV_8U);
  for (int y = 0; y < 2000; y += 20) cv::line(edges, {0, y}, {ultra_hd.width - 1, y + 100}, 255);
  return edges;
}

}  // namespace

void bench_segments(report& results, cuda_context& gpu) {
  if (!results.begin("segments", "Segments at threshold 50, length 50 and gap 5, call time")) return;
  bench_camera(results, gpu);
  results.add("camera 1080p", time_edges(gpu, edges_of(make_frame("camera", full_hd))));
  for (const std::string content : {"rocket", "noise", "spiral"})
    results.add(content + " 4K", time_edges(gpu, edges_of(make_frame(content, ultra_hd))));
  results.add("every pixel set, 4K", time_edges(gpu, make_frame("constant", ultra_hd)));
  results.add("100 lines across a 4K frame", time_edges(gpu, long_lines()));
}

}  // namespace muster::bench
