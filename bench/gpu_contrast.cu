#include <array>
#include <cmath>

#include "contrast_cases.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"
#include "muster/equalize.hpp"
#include "muster/percentiles.hpp"
#include "muster/threshold.hpp"

namespace muster::bench {
namespace {

// The call time of work whose output is right.
template <class Pixel>
double time_checked(cuda_context& gpu, const image<Pixel>& output, const cv::Mat& right, const char* name,
                    const work_function& work) {
  work();
  cv::Mat result = cv::Mat_<Pixel>(output.height(), output.width());
  download_sync(gpu, output.view(), view_of<Pixel>(result));
  require(are_equal(result, right), name);
  return call_time(gpu, work);
}

// In each of these, `frame` has the same pixels on the host.
template <class Pixel>
double time_equalize(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame) {
  const image<Pixel> output{gpu, pixels.extent()};
  return time_checked(gpu, output, equalized(frame), "equalize", [&] { equalize(gpu, pixels, output); });
}

template <class Pixel>
double time_otsu(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame) {
  const array<double> level{gpu, 1};
  const image<std::uint8_t> output{gpu, pixels.extent()};
  return time_checked(gpu, output, above_otsu(frame), "Otsu", [&] {
    otsu(gpu, pixels, level);
    threshold(gpu, pixels, output, above_levels(level));
  });
}

template <class Pixel, int Tiles = clahe_options{}.tiles_x>
double time_clahe(cuda_context& gpu, image_view<const Pixel> pixels, const cv::Mat& frame) {
  const clahe_options options{.tiles_x = Tiles, .tiles_y = Tiles};
  const image<Pixel> output{gpu, pixels.extent()};
  return time_checked(gpu, output, opencv_clahe(frame, options.clip_limit, Tiles), "CLAHE",
                      [&] { clahe(gpu, pixels, output, options); });
}

template <class Pixel>
void add_rows(report& results, cuda_context& gpu, const std::string& name,
              double (*measure)(cuda_context&, image_view<const Pixel>, const cv::Mat&), target goal = {}) {
  const auto row = [&](const std::string& content, frame_size size, target own_goal) {
    const cv::Mat frame = make_contrast_frame<Pixel>(content, size);
    const image<Pixel> pixels = upload(gpu, view_of<const Pixel>(frame));
    const std::string work = name + ", " + content + " " + size.name;
    const double time = measure(gpu, pixels, frame);
    results.add(work, time, {}, own_goal);
    if (content == "camera" && own_goal.time) {
      const unaligned_crop<Pixel> crop{gpu, pixels};
      results.add_crop(work, measure(gpu, crop.view(), odd_crop(frame)), time);
    }
    return time;
  };
  const double photograph = row("camera", ultra_hd, goal);
  for (const char* content : {"constant", "checkerboard"})
    row(content, ultra_hd, {.time = std::floor(ties_slowdown * photograph)});
  row("noise", ultra_hd, {});
  row("camera", full_hd, {});
}

void add_other_forms(report& results, cuda_context& gpu) {
  const cv::Mat frame = make_frame("camera", ultra_hd);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
  results.add("CLAHE, camera 4K, one tile", time_clahe<std::uint8_t, 1>(gpu, pixels, frame));
  results.add("CLAHE, camera 4K, 64×64 tiles", time_clahe<std::uint8_t, 64>(gpu, pixels, frame));

  cv::Mat sorted;
  cv::sort(frame.reshape(1, 1), sorted, cv::SORT_EVERY_ROW);
  const int top_percent = sorted.at<std::uint8_t>(sorted.cols / 100 * 99 - 1);
  const image<std::uint8_t> output{gpu, pixels.extent()};
  results.add("threshold, camera 4K", time_checked(gpu, output, frame > top_percent, "threshold", [&] {
                threshold(gpu, pixels, output, above(top_percent));
              }));

  const bin_counts counts{gpu, 256};
  const array<double> level{gpu, 1};
  const auto find_level = [&] {
    histogram(gpu, pixels, counts);
    percentiles(gpu, counts, std::array{99.0}, level);
  };
  find_level();
  require(download_sync(gpu, level.view())[0] == top_percent, "percentiles");
  results.add("histogram and a percentile, camera 4K", call_time(gpu, find_level));

  const std::vector<point> right = opencv_points(frame > top_percent);
  const list<point> points{gpu, std::ssize(right)};
  for (const value_test& test : {above(top_percent), above_levels(level)}) {
    const auto run = [&] { select(gpu, pixels, points, test); };
    run();
    require(points.fetch_sync(gpu) == right, "select");
    results.add(
        test.above ? "points above a number, camera 4K" : "points above a level on the GPU, camera 4K",
        call_time(gpu, run));
  }
}

}  // namespace

void bench_contrast(report& results, cuda_context& gpu) {
  if (!results.begin("contrast", "Contrast from histograms, call time")) return;
  add_rows<std::uint8_t>(results, gpu, "equalize", time_equalize, {.time = 28});
  add_rows<std::uint8_t>(results, gpu, "Otsu and its image", time_otsu, {.time = 28});
  add_rows<std::uint8_t>(results, gpu, "CLAHE", time_clahe, {.time = 45});
  add_rows<std::uint16_t>(results, gpu, "equalize, 16 bits", time_equalize);
  add_rows<std::uint16_t>(results, gpu, "Otsu and its image, 16 bits", time_otsu);
  add_rows<std::uint16_t>(results, gpu, "CLAHE, 16 bits", time_clahe);
  add_other_forms(results, gpu);
}

}  // namespace muster::bench
