#include <cmath>

#include "contrast_cases.hpp"
#include "cpu.hpp"
#include "muster/adapters/opencv.hpp"
#include "muster/equalize.hpp"
#include "muster/threshold.hpp"

namespace muster::bench {
namespace {

using times = std::pair<double, peer>;

// Beside 16 bits, OpenCV gets their high bytes.
template <class Pixel>
times measure_equalize(cpu_context& cpu, const cv::Mat& frame) {
  cv::Mat output(frame.size(), frame.type());
  const auto ours = [&] { equalize(cpu, view_of<const Pixel>(frame), view_of<Pixel>(output)); };
  ours();
  require(are_equal(output, equalized(frame)), "equalize on the CPU");
  cv::Mat bytes = frame;
  if (sizeof(Pixel) > 1) frame.convertTo(bytes, CV_8U, 1.0 / 256);
  cv::Mat theirs;
  return time_both(ours, sizeof(Pixel) == 1 ? "cv::equalizeHist" : "cv::equalizeHist at 8 bits",
                   [&] { cv::equalizeHist(bytes, theirs); });
}

template <class Pixel>
times measure_otsu(cpu_context& cpu, const cv::Mat& frame) {
  const array<double> level{cpu, 1};
  cv::Mat output(frame.size(), CV_8U);
  const auto ours = [&] {
    otsu(cpu, view_of<const Pixel>(frame), level);
    threshold(cpu, view_of<const Pixel>(frame), view_of<std::uint8_t>(output), above_levels(level));
  };
  ours();
  require(are_equal(output, above_otsu(frame)), "Otsu on the CPU");
  cv::Mat theirs;
  return time_both(ours, "cv::threshold",
                   [&] { cv::threshold(frame, theirs, 0, UINT8_MAX, cv::THRESH_OTSU); });
}

template <class Pixel>
times measure_clahe(cpu_context& cpu, const cv::Mat& frame) {
  const clahe_options options;
  cv::Mat output(frame.size(), frame.type());
  const auto ours = [&] { clahe(cpu, view_of<const Pixel>(frame), view_of<Pixel>(output), options); };
  ours();
  require(are_equal(output, opencv_clahe(frame, options.clip_limit, options.tiles_x)), "CLAHE on the CPU");
  const cv::Ptr<cv::CLAHE> opencv = cv::createCLAHE(options.clip_limit, {options.tiles_x, options.tiles_y});
  cv::Mat theirs;
  return time_both(ours, "cv::CLAHE", [&] { opencv->apply(frame, theirs); });
}

template <class Pixel>
void add_rows(report& results, cpu_context& cpu, const std::string& name,
              times (*measure)(cpu_context&, const cv::Mat&), std::optional<double> speedup = 1) {
  const auto row = [&](const std::string& content, frame_size size, std::optional<double> most = {}) {
    const auto [time, other] = measure(cpu, make_contrast_frame<Pixel>(content, size));
    results.add(name + ", " + content + " " + size.name, time, other, {speedup, most});
    return time;
  };
  const double photograph = row("camera", ultra_hd);
  const double most_for_ties = std::floor(ties_slowdown * photograph);
  row("checkerboard", ultra_hd, most_for_ties);
  if (sizeof(Pixel) > 1) return;
  row("constant", ultra_hd, most_for_ties);
  row("noise", ultra_hd);
  row("camera", full_hd);
  results.add_crop(name + ", camera 4K", measure(cpu, odd_crop(make_frame("camera", ultra_hd))).first,
                   photograph);
}

}  // namespace

void bench_cpu_contrast(report& results) {
  on_one_thread_and_all(results, "cpu-contrast", "Contrast on the CPU", [&](cpu_context& cpu) {
    add_rows<std::uint8_t>(results, cpu, "equalize", measure_equalize<std::uint8_t>);
    add_rows<std::uint8_t>(results, cpu, "Otsu and its image", measure_otsu<std::uint8_t>);
    add_rows<std::uint8_t>(results, cpu, "CLAHE", measure_clahe<std::uint8_t>);
    add_rows<std::uint16_t>(results, cpu, "equalize, 16 bits", measure_equalize<std::uint16_t>, {});
    add_rows<std::uint16_t>(results, cpu, "Otsu and its image, 16 bits", measure_otsu<std::uint16_t>);
    add_rows<std::uint16_t>(results, cpu, "CLAHE, 16 bits", measure_clahe<std::uint16_t>);
  });
}

}  // namespace muster::bench
