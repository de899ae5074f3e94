#include "draw/terrain_maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "degrees.hpp"
#include "draw/chart.hpp"
#include "pixels/rescale.hpp"

namespace muster::cli {
namespace {

constexpr double longest_side = 4096;
constexpr int narrowest_scale = 400;  // that has room for its label
constexpr std::uint8_t nodata_gray = 160;

// Picks cells and doesn't blend them, which would spread nodata.
cv::Mat reduced(const cv::Mat& cells) {
  const double factor = longest_side / std::max(cells.cols, cells.rows);
  if (factor >= 1) return cells;
  cv::Mat picked;
  const cv::Size size{std::max(1, cvRound(cells.cols * factor)), std::max(1, cvRound(cells.rows * factor))};
  cv::resize(cells, picked, size, 0, 0, cv::INTER_NEAREST);
  return picked;
}

void put_north_on_top(const ground& layout, cv::Mat& picture) {
  if (layout.down_column[1] > 0) cv::flip(picture, picture, 0);
  if (layout.along_row[0] < 0) cv::flip(picture, picture, 1);
}

// The rise in one step across a cell, from whichever of its neighbours have heights.
double rise_across(double before, double here, double after) {
  if (!std::isfinite(before)) return std::isfinite(after) ? after - here : 0;
  return std::isfinite(after) ? (after - before) / 2 : here - before;
}

// The ground's normal, with x to the right, y down the picture and z up.
cv::Vec3d normal_at(const cv::Mat_<float>& heights, int x, int y, cell_size pixel) {
  const auto height = [&](int column, int row) {
    return cv::Rect{{}, heights.size()}.contains({column, row}) ? heights(row, column) : NAN;
  };
  return cv::normalize(cv::Vec3d{-rise_across(height(x - 1, y), heights(y, x), height(x + 1, y)) / pixel.x,
                                 -rise_across(height(x, y - 1), heights(y, x), height(x, y + 1)) / pixel.y,
                                 1});
}

// How ground looks under one sun. Level ground has the middle tone however low that is, and the shadows keep
// some relief.
class lighting {
 public:
  explicit lighting(sun_position sun) {
    const double azimuth = to_radians(sun.azimuth);
    const double altitude = to_radians(std::clamp(sun.altitude, lowest_light, highest_light));
    to_sun_ = {std::sin(azimuth) * std::cos(altitude), -std::cos(azimuth) * std::cos(altitude),
               std::sin(altitude)};
  }

  [[nodiscard]] cv::Vec3b colour_of(const cv::Vec3d& normal, bool is_lit) const {
    const double tone = std::tanh(contrast * (normal.dot(to_sun_) - to_sun_[2]));
    const ramp& colours = is_lit ? sunlit_ : shaded_;
    return colours.level + ((tone > 0 ? colours.facing : colours.averted) - colours.level) * std::abs(tone);
  }

 private:
  struct ramp {
    cv::Vec3d averted;
    cv::Vec3d level;
    cv::Vec3d facing;
  };

  static constexpr double lowest_light = 15;
  static constexpr double highest_light = 60;
  static constexpr double contrast = 2.5;

  ramp sunlit_{{105, 125, 145}, {158, 196, 218}, {228, 248, 255}};
  ramp shaded_{{72, 40, 28}, {120, 82, 62}, {160, 122, 98}};
  cv::Vec3d to_sun_;
};

// Of levels from 0 to 255.
cv::Mat heat_of(const cv::Mat& levels) {
  cv::Mat colours;
  cv::applyColorMap(levels, colours, cv::COLORMAP_INFERNO);
  return colours;
}

}  // namespace

cv::Mat draw_shadows(const height_map& map, const cv::Mat& shadows, sun_position sun) {
  const cv::Mat_<float> heights = reduced(map.heights);
  const cv::Mat_<std::uint8_t> verdicts = reduced(shadows);
  const cell_size pixel{map.layout.cell.x * shadows.cols / verdicts.cols,
                        map.layout.cell.y * shadows.rows / verdicts.rows};
  const lighting light{sun};
  cv::Mat picture{verdicts.size(), CV_8UC3, cv::Scalar::all(nodata_gray)};
  for (int y = 0; y < picture.rows; ++y) {
    for (int x = 0; x < picture.cols; ++x) {
      if (verdicts(y, x) == cell_nodata) continue;
      picture.at<cv::Vec3b>(y, x) =
          light.colour_of(normal_at(heights, x, y, pixel), verdicts(y, x) == cell_lit);
    }
  }
  put_north_on_top(map.layout, picture);
  return picture;
}

cv::Mat draw_hours(const ground& layout, const cv::Mat& hours, double daylight, const std::string& label) {
  const axis scale{label, 0, daylight > 0 ? daylight : 1};
  const cv::Mat shown = reduced(hours);
  cv::Mat picture = heat_of(rescale(shown, {.gain = top_of_8_bits / scale.high}, CV_8U));
  picture.setTo(cv::Scalar::all(nodata_gray), ~(shown >= 0));
  put_north_on_top(layout, picture);

  const int padding = std::max(0, narrowest_scale - picture.cols);
  cv::copyMakeBorder(picture, picture, 0, 0, padding / 2, padding - padding / 2, cv::BORDER_CONSTANT,
                     cv::Scalar::all(top_of_8_bits));
  cv::Mat_<std::uint8_t> levels(1, top_of_8_bits + 1);
  std::iota(levels.begin(), levels.end(), 0);
  picture.push_back(draw_colour_scale(scale, heat_of(levels), picture.cols));
  return picture;
}

}  // namespace muster::cli
