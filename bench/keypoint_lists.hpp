#pragma once

// What both back ends' rows for keypoint lists time, and the results that they are checked against.

#include <cmath>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "frames.hpp"
#include "muster/keep_per_cell.hpp"
#include "muster/keep_strongest.hpp"
#include "muster/local_maxima.hpp"
#include "muster/refine.hpp"
#include "report.hpp"

namespace muster::bench {

struct peak_case {
  std::string content;  // one of make_frame's, or "checkerboard"
  int radius = 1;
  int depth = CV_32F;
  peak_ties ties = peak_ties::first;
  frame_size size = ultra_hd;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] local_maxima_options options() const { return {.radius = radius, .ties = ties}; }
  [[nodiscard]] bool is_all_ties() const { return content == "constant" || content == "checkerboard"; }

  // An input that is all ties may take 5 times as long as a photograph, unless every pixel is to be listed.
  [[nodiscard]] target goal_beside(double photograph) const {
    return is_all_ties() && ties != peak_ties::all ? target{.time = std::round(5 * photograph)} : target{};
  }

  // A photograph as floats is blurred, and so is as smooth as a heat map.
  [[nodiscard]] cv::Mat scores() const;
};

// The first is a photograph at radius 1. Those that are all ties follow the photograph that they compare
// with.
std::vector<peak_case> peak_cases();

// Dilates, compares and lists, with its memory kept between calls.
class opencv_peaks {
 public:
  opencv_peaks(const cv::Mat& scores, int radius) : scores_(scores.clone()), radius_(radius) {}

  void find();

  // Applies a tie rule to what `find` found.
  [[nodiscard]] std::vector<keypoint> result(peak_ties ties) const;

 private:
  cv::Mat scores_;
  int radius_;
  cv::Mat dilated_;
  cv::Mat is_peak_;
  std::vector<cv::Point> places_;
};

// A call from one list to another, and what it must give.
struct list_case {
  std::string name;
  std::vector<keypoint> input;
  std::function<void(context&, list_view<const keypoint>, list_view<keypoint>)> run;
  std::vector<keypoint> expected;
};

// Cells and spacing, on FAST's corners and on as many tied points.
std::vector<list_case> thinning_cases();

// The strongest Shi-Tomasi corners of a frame.
std::vector<keypoint> corners_to_refine(const cv::Mat& frame, int count);

// The check for a photograph's rows, whose corners have no known places.
bool refines_a_checkerboard(cpu_context& cpu, const refine_corners_options& options);

}  // namespace muster::bench
