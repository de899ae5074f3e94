#include "keypoint_lists.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

cv::Mat checkerboard(frame_size size, int square) {
  cv::Mat board(size.height, size.width, CV_8U);
  board.forEach<std::uint8_t>([&](std::uint8_t& value, const int* place) {
    value = (place[0] / square + place[1] / square) % 2 * 255;
  });
  return board;
}

bool has_earlier_equal(const cv::Mat_<float>& scores, cv::Point place, int radius) {
  for (int y = place.y; y >= std::max(place.y - radius, 0); --y) {
    const int last = y == place.y ? place.x - 1 : std::min(place.x + radius, scores.cols - 1);
    for (int x = last; x >= std::max(place.x - radius, 0); --x) {
      if (scores(y, x) == scores(place)) return true;
    }
  }
  return false;
}

// These two take whole pixels of a 4K frame, in raster order.
list_case cell_case(const std::string& name, const std::vector<keypoint>& input,
                    keep_per_cell_options options) {
  std::vector<keypoint> sorted = input;
  std::ranges::stable_sort(sorted, std::ranges::greater{}, &keypoint::score);
  std::map<std::pair<int, int>, std::vector<keypoint>> cells;
  for (const keypoint& item : sorted) {
    auto& cell =
        cells[{static_cast<int>(item.y) / options.cell_size, static_cast<int>(item.x) / options.cell_size}];
    if (std::ssize(cell) < options.count) cell.push_back(item);
  }
  list_case timed{"`keep_per_cell`, " + std::to_string(options.count) + " in each 32×32, " + name,
                  input,
                  [=](context& context, auto from, auto to) { keep_per_cell(context, from, to, options); },
                  {}};
  for (const auto& [place, best] : cells)
    timed.expected.insert(timed.expected.end(), best.begin(), best.end());
  return timed;
}

list_case spacing_case(const std::string& name, const std::vector<keypoint>& input,
                       std::optional<std::int64_t> count) {
  constexpr int distance = 10;
  const keep_strongest_options options{.count = count, .min_distance = distance};
  list_case timed{
      "`keep_strongest`, " + (count ? std::to_string(*count) : "all") + " at distance 10, " + name,
      input,
      [=](context& context, auto from, auto to) { keep_strongest(context, from, to, options); },
      {}};
  std::vector<keypoint> sorted = input;
  std::ranges::stable_sort(sorted, std::ranges::greater{}, &keypoint::score);
  cv::Mat_<std::uint8_t> is_taken(ultra_hd.height + 2 * distance, ultra_hd.width + 2 * distance,
                                  std::uint8_t{0});
  for (const keypoint& item : sorted) {
    const cv::Point place{static_cast<int>(item.x) + distance, static_cast<int>(item.y) + distance};
    if (is_taken(place) != 0 || std::ssize(timed.expected) == count) continue;
    timed.expected.push_back(item);
    for (int dy = -distance; dy <= distance; ++dy) {
      for (int dx = -distance; dx <= distance; ++dx) {
        if (dx * dx + dy * dy < distance * distance) is_taken(place + cv::Point{dx, dy}) = 1;
      }
    }
  }
  return timed;
}

}  // namespace

std::string peak_case::name() const {
  const std::map<int, std::string> types{{CV_8U, "8 bits"}, {CV_16U, "16 bits"}, {CV_32F, "floats"}};
  return "`local_maxima`, radius " + std::to_string(radius) + ", " + content + " " + size.name + ", " +
         types.at(depth) + (ties == peak_ties::all ? ", all ties kept" : "");
}

cv::Mat peak_case::scores() const {
  cv::Mat result;
  (content == "checkerboard" ? checkerboard(size, 8) : make_frame(content, size))
      .convertTo(result, depth, depth == CV_16U ? 257 : 1);
  if (content == "camera" && depth == CV_32F) cv::GaussianBlur(result, result, {}, 2);
  return result;
}

std::vector<peak_case> peak_cases() {
  std::vector<peak_case> cases;
  for (const int radius : {1, 32}) {
    for (const char* content : {"camera", "constant", "checkerboard", "noise"})
      cases.push_back({content, radius});
  }
  cases.insert(cases.end(), {{"camera", 4},
                             {"camera", 8},
                             {"camera", max_peak_radius},
                             {"camera", 1, CV_8U},

                             {"camera", 1, CV_16U},
                             {.content = "camera", .size = full_hd},
                             {"constant", 1, CV_32F, peak_ties::all},
                             {"constant", 32, CV_32F, peak_ties::all}});
  return cases;
}

void opencv_peaks::find() {
  cv::dilate(scores_, dilated_, cv::Mat::ones(2 * radius_ + 1, 2 * radius_ + 1, CV_8U));
  cv::compare(scores_, dilated_, is_peak_, cv::CMP_EQ);
  cv::findNonZero(is_peak_, places_);
}

std::vector<keypoint> opencv_peaks::result(peak_ties ties) const {
  const cv::Mat_<float> values = scores_;
  std::vector<keypoint> peaks;
  for (const cv::Point& place : places_) {
    if (ties == peak_ties::all || !has_earlier_equal(values, place, radius_))
      peaks.push_back({static_cast<float>(place.x), static_cast<float>(place.y), values(place)});
  }
  return peaks;
}

std::vector<list_case> thinning_cases() {
  const std::vector<keypoint> corners = opencv_corners(make_frame("camera", ultra_hd));
  std::vector<keypoint> lattice;
  for (int y = 0; std::ssize(lattice) < std::ssize(corners); y += 9) {
    for (int x = 0; x < ultra_hd.width; x += 9)
      lattice.push_back({static_cast<float>(x), static_cast<float>(y), 1});
  }
  lattice.resize(corners.size());
  const std::string name = "of " + std::to_string(corners.size()) + " FAST corners";
  const std::string tied = "of as many tied points";
  const std::vector<keypoint> few{corners.begin(), corners.begin() + 5000};
  return {cell_case(name, corners, {}),      cell_case(name, corners, {.count = 4}),
          cell_case(tied, lattice, {}),      cell_case("of 5000", few, {}),
          spacing_case(name, corners, 1000), spacing_case(tied, lattice, 1000),
          spacing_case(name, corners, {}),   spacing_case(tied, lattice, {})};
}

std::vector<keypoint> corners_to_refine(const cv::Mat& frame, int count) {
  std::vector<cv::Point2f> places;
  cv::goodFeaturesToTrack(frame, places, count, 0.01, 10);
  std::vector<keypoint> corners;
  corners.reserve(places.size());
  for (const cv::Point2f& place : places) corners.push_back({place.x, place.y, 0});
  return corners;
}

bool refines_a_checkerboard(cpu_context& cpu, const refine_corners_options& options) {
  constexpr int square = 32;
  const cv::Mat board = checkerboard(vga, square);
  std::vector<keypoint> guesses;
  for (int corner = square; corner < vga.height; corner += square)
    guesses.push_back({static_cast<float>(corner), static_cast<float>(corner - 1), 0});
  const list<keypoint> corners{cpu, std::ssize(guesses)};
  upload(cpu, host_view(guesses), corners);
  refine_corners(cpu, view_of<const std::uint8_t>(board), corners, corners, options);
  return std::ranges::equal(corners.fetch_sync(cpu), guesses,
                            [](const keypoint& found, const keypoint& guess) {
                              return std::hypot(found.x - (guess.x - 0.5), found.y - (guess.y + 0.5)) < 0.01;
                            });
}

}  // namespace muster::bench
