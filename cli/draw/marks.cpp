#include "draw/marks.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <tuple>

namespace muster::cli {
namespace {

// Sizes are for a canvas up to this long, and grow with a longer one so that they show when it is reduced.
constexpr double reference_side = 1000;
constexpr double weakest_radius = 1.2;
constexpr double strongest_radius = 5.5;
constexpr double line_width = 1.1;

constexpr double stroke_width = 1.6;
constexpr double dot_radius = 2;
constexpr double brightness_under_edges = 0.55;
constexpr double brightness_under_strokes = 0.8;
constexpr double strength_of_tint = 0.45;

cv::Vec3b magenta() { return {200, 0, 255}; }

double zoom_of(const cv::Mat& canvas) {
  return std::max(1.0, std::max(canvas.cols, canvas.rows) / reference_side);
}

// `strength` is from 0 to 1.
cv::Vec3d colour_of(double strength) {
  const cv::Vec3d cyan{255, 235, 40};
  const cv::Vec3d yellow{50, 230, 255};
  const cv::Vec3d red{90, 60, 255};
  const double step = 2 * strength;
  return step < 1 ? cyan + (yellow - cyan) * step : yellow + (red - yellow) * (step - 1);
}

// `outside` is how far the pixel's centre is from the shape, and negative within it.
void cover(cv::Mat& canvas, int x, int y, double outside, const cv::Vec3d& colour) {
  const double covered = std::min(0.5 - outside, 1.0);
  if (covered <= 0) return;
  auto& pixel = canvas.at<cv::Vec3b>(y, x);
  pixel = cv::Vec3d(pixel) * (1 - covered) + colour * covered;
}

// The whole numbers from `low` to `high` that are also from 0 to below `size`.
cv::Range pixels_between(double low, double high, int size) {
  return {cvCeil(std::clamp<double>(low, 0, size)), cvFloor(std::clamp<double>(high, -1, size - 1)) + 1};
}

// cv::circle makes a diamond of a small ring, and a polygon of a large one.
void draw_ring(cv::Mat& canvas, cv::Point2d centre, double radius, double width, const cv::Vec3d& colour) {
  const double outer = radius + width / 2 + 1;
  const double inner = std::max(0.0, radius - width / 2 - 1);
  const cv::Range rows = pixels_between(centre.y - outer, centre.y + outer, canvas.rows);
  for (int y = rows.start; y < rows.end; ++y) {
    const auto half_chord = [&](double of) {
      return std::sqrt(std::max(0.0, of * of - (y - centre.y) * (y - centre.y)));
    };
    const cv::Range columns =
        pixels_between(centre.x - half_chord(outer), centre.x + half_chord(outer), canvas.cols);
    const cv::Range hole =
        pixels_between(centre.x - half_chord(inner), centre.x + half_chord(inner), canvas.cols);
    for (int x = columns.start; x < columns.end; ++x) {
      if (x == hole.start) x = std::max(x, hole.end - 1);
      cover(canvas, x, y, std::abs(cv::norm(cv::Point2d(x, y) - centre) - radius) - width / 2, colour);
    }
  }
}

void draw_dot(cv::Mat& canvas, cv::Point2d centre, const cv::Vec3d& colour) {
  const double radius = zoom_of(canvas) * dot_radius;
  draw_ring(canvas, centre, radius / 2, radius, colour);
}

// cv::line has only whole widths, and overflows far from the canvas.
void draw_stroke(cv::Mat& canvas, cv::Point2d from, cv::Point2d to, const cv::Vec3d& colour) {
  const double half_width = zoom_of(canvas) * stroke_width / 2;
  const double reach = half_width + 1;
  const cv::Point2d span = to - from;
  const double length_squared = std::max(span.dot(span), 1.0);
  const cv::Range rows =
      pixels_between(std::min(from.y, to.y) - reach, std::max(from.y, to.y) + reach, canvas.rows);
  for (int y = rows.start; y < rows.end; ++y) {
    // Only the part of the stroke that is within reach of this row can touch it.
    const auto x_at = [&](double offset) {
      const double along = span.y == 0 ? offset : (y + offset - from.y) / span.y;
      return from.x + span.x * std::clamp(along, 0.0, 1.0);
    };
    const auto [left, right] = std::minmax({x_at(-reach), x_at(reach)});
    const cv::Range columns = pixels_between(left - reach, right + reach, canvas.cols);
    for (int x = columns.start; x < columns.end; ++x) {
      const cv::Point2d offset = cv::Point2d(x, y) - from;
      const double along = std::clamp(offset.dot(span) / length_squared, 0.0, 1.0);
      cover(canvas, x, y, cv::norm(offset - along * span) - half_width, colour);
    }
  }
}

// Most results are weak, and the root spreads them over more of the colours.
double strength_of(double score, double weakest, double strongest) {
  return strongest > weakest ? std::sqrt((score - weakest) / (strongest - weakest)) : 1;
}

// Calls `draw(item, colour)` for items that come strongest first, from the last to the first.
template <class Item, class Score, class Draw>
void draw_ranked(cv::Mat& canvas, const std::vector<Item>& items, Score Item::* score, const Draw& draw) {
  canvas *= brightness_under_strokes;
  const auto score_of = [&](const Item& item) { return static_cast<double>(item.*score); };
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    draw(*item, colour_of(strength_of(score_of(*item), score_of(items.back()), score_of(items.front()))));
  }
}

}  // namespace

void mark_pixel(cv::Mat& canvas, int x, int y) { canvas.at<cv::Vec3b>(y, x) = magenta(); }

void mark_region(cv::Mat& canvas, const cv::Mat& region) {
  const cv::Mat tinted = canvas * (1 - strength_of_tint) + cv::Scalar(magenta()) * strength_of_tint;
  tinted.copyTo(canvas, region);
}

void show_right_half(cv::Mat& canvas, const cv::Mat& gray) {
  const cv::Range half{canvas.cols / 2, canvas.cols};
  cv::cvtColor(gray.colRange(half), canvas.colRange(half), cv::COLOR_GRAY2BGR);
  canvas.colRange(std::max(0, half.start - cvRound(zoom_of(canvas))), half.start).setTo(colour_of(0.5));
}

void mark_keypoints(cv::Mat& canvas, std::vector<keypoint> keypoints) {
  if (keypoints.empty()) return;
  // The strongest end up on top.
  std::ranges::sort(keypoints, {},
                    [](const keypoint& corner) { return std::tie(corner.score, corner.y, corner.x); });
  const double zoom = zoom_of(canvas);
  for (const keypoint& corner : keypoints) {
    const double strength = strength_of(corner.score, keypoints.front().score, keypoints.back().score);
    const double radius = zoom * std::lerp(weakest_radius, strongest_radius, strength);
    draw_ring(canvas, {corner.x, corner.y}, radius, zoom * line_width, colour_of(strength));
  }
}

void mark_edges(cv::Mat& canvas, const cv::Mat& edges) {
  const int width = cvRound(zoom_of(canvas));
  cv::Mat thickened;
  cv::dilate(edges, thickened, cv::Mat::ones(width, width, CV_8U));
  canvas *= brightness_under_edges;
  canvas.setTo(colour_of(0.5), thickened);
}

void mark_lines(cv::Mat& canvas, const std::vector<line>& lines) {
  const double diagonal = std::hypot(canvas.cols, canvas.rows);
  draw_ranked(canvas, lines, &line::votes, [&](const line& found, const cv::Vec3d& colour) {
    const cv::Point2d normal{std::cos(found.theta), std::sin(found.theta)};
    const cv::Point2d along = diagonal * cv::Point2d{-normal.y, normal.x};
    draw_stroke(canvas, found.rho * normal - along, found.rho * normal + along, colour);
  });
}

void mark_segments(cv::Mat& canvas, const std::vector<segment>& segments) {
  draw_ranked(canvas, segments, &segment::votes, [&](const segment& found, const cv::Vec3d& colour) {
    const cv::Point2d from(found.x1, found.y1);
    const cv::Point2d to(found.x2, found.y2);
    draw_stroke(canvas, from, to, colour);
    for (const cv::Point2d& end : {from, to}) draw_dot(canvas, end, colour);
  });
}

void mark_circles(cv::Mat& canvas, const std::vector<circle>& circles) {
  draw_ranked(canvas, circles, &circle::score, [&](const circle& found, const cv::Vec3d& colour) {
    draw_ring(canvas, {found.x, found.y}, found.radius, zoom_of(canvas) * stroke_width, colour);
    draw_dot(canvas, {found.x, found.y}, colour);
  });
}

}  // namespace muster::cli
