#pragma once

// What both back ends' rows for keypoint lists time, and the results that they are checked against.

#include <functional>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "frames.hpp"
#include "muster/keep_per_cell.hpp"
#include "muster/keep_strongest.hpp"
#include "muster/local_maxima.hpp"
#include "muster/refine.hpp"

namespace muster::bench {

// Inputs that are all ties may take this many times as long as a photograph.
inline constexpr double ties_slowdown = 5;

struct peak_case {
  std::string content;  // one of make_frame's, or "checkerboard"
  int radius = 1;
  int depth = CV_32F;
  peak_ties ties = peak_ties::first;
  frame_size size = ultra_hd;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] local_maxima_options options() const { return {.radius = radius, .ties = ties}; }
  [[nodiscard]] bool is_all_ties() const { return content == "constant" || content == "checkerboard"; }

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

std::vector<keypoint> opencv_refined(const cv::Mat& frame, const std::vector<keypoint>& corners,
                                     const refine_corners_options& options);

// Where a photograph has no clear corner the steps are chaotic, so this asks it only of most.
bool mostly_agree(const std::vector<keypoint>& ours, const std::vector<keypoint>& theirs);

}  // namespace muster::bench
