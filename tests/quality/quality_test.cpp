// Lines, segments and circles on drawn scenes, beside OpenCV. muster has one setting for each kind of scene,
// and OpenCV gets the best of several, chosen afterwards for each tolerance. Its settings are the winners of
// a wider search, and their neighbours.

#include <gtest/gtest.h>

#include <functional>
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <sstream>

#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "muster/hough_circles.hpp"
#include "muster/hough_lines.hpp"
#include "muster/hough_segments.hpp"
#include "quality/scenes.hpp"
#include "quality/score.hpp"
#include "support/environment.hpp"

namespace muster::tests::quality {
namespace {

constexpr double least_precision_and_recall = 0.95;
constexpr std::int64_t list_capacity = 10'000;

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class Shape>
struct finder {
  std::string name;
  std::function<std::vector<Shape>(const gray_picture&)> find;
};

// The same function with different settings.
template <class Shape>
using sweep = std::vector<finder<Shape>>;

template <class Shape>
struct contest {
  drawn_scene<Shape> (*draw)(std::uint64_t seed);
  std::uint64_t scene_count;
  gray_picture (*prepare)(const gray_picture&);  // what every finder is given
  double (*error)(const Shape&, const Shape&);
  double tolerance;
  double loose_tolerance;  // shows what was found, but badly placed
};

struct standing {
  std::string name;
  score strict;
  score loose;
};

template <class Shape>
std::vector<standing> standings(const contest<Shape>& rules, const std::vector<drawn_scene<Shape>>& scenes,
                                std::uint64_t seed, const sweep<Shape>& finders) {
  std::vector<standing> all;
  for (const finder<Shape>& each : finders) {
    standing& result =
        all.emplace_back(standing{each.name, score{rules.tolerance}, score{rules.loose_tolerance}});
    for (std::size_t index = 0; index < scenes.size(); ++index) {
      const std::vector<Shape> found = each.find(scenes[index].image);
      const std::string scene = joined("seed ", seed + index);
      result.strict.add(scene, found, scenes[index].truth, rules.error);
      result.loose.add(scene, found, scenes[index].truth, rules.error);
    }
  }
  return all;
}

void expect_no_worse(const standing& ours, const std::vector<standing>& theirs, score standing::* judged) {
  const standing& best =
      *std::ranges::max_element(theirs, {}, [&](const standing& each) { return (each.*judged).f1(); });
  std::cout << "  " << (best.*judged).summary() << "  " << best.name << '\n';
  EXPECT_GE((ours.*judged).precision(), (best.*judged).precision()) << best.name;
  EXPECT_GE((ours.*judged).recall(), (best.*judged).recall()) << best.name;
}

template <class Shape>
void expect_quality(const contest<Shape>& rules, const finder<Shape>& muster,
                    const std::vector<sweep<Shape>>& peers) {
  const std::uint64_t seed = number_from("MUSTER_TEST_SEED", 1);
  std::vector<drawn_scene<Shape>> scenes;
  while (scenes.size() < number_from("MUSTER_TEST_SCENES", rules.scene_count)) {
    scenes.push_back(rules.draw(seed + scenes.size()));
    scenes.back().image = rules.prepare(scenes.back().image);
  }
  const standing ours = standings(rules, scenes, seed, {muster}).front();
  std::vector<std::vector<standing>> theirs;
  theirs.reserve(peers.size());
  for (const sweep<Shape>& peer : peers) theirs.push_back(standings(rules, scenes, seed, peer));

  std::cout << testing::UnitTest::GetInstance()->current_test_info()->name() << ", " << scenes.size()
            << " scenes from seed " << seed << '\n';
  for (score standing::* judged : {&standing::strict, &standing::loose}) {
    std::cout << "  " << (ours.*judged).summary() << "  " << ours.name << '\n';
    for (const std::vector<standing>& peer : theirs) expect_no_worse(ours, peer, judged);
  }
  EXPECT_GE(ours.strict.precision(), least_precision_and_recall);
  EXPECT_GE(ours.strict.recall(), least_precision_and_recall);
  if (testing::Test::HasFailure()) std::cout << ours.strict.faults();
}

image_view<std::uint8_t> output_view(gray_picture& image) {
  return {image.pixels.data(), memory_kind::host, {image.width, image.height}};
}

cv::Mat matrix_of(const gray_picture& image) { return cv::Mat{image.pixels, false}.reshape(1, image.height); }

gray_picture as_drawn(const gray_picture& image) { return image; }

gray_picture smoothed(const gray_picture& image) {
  cpu_context cpu;
  gray_picture result = image;
  gaussian_blur(cpu, image.view(), output_view(result), {.sigma = 1});
  return result;
}

gray_picture edges_of(const gray_picture& image) {
  cpu_context cpu;
  const gray_picture smooth = smoothed(image);
  gray_picture result = image;
  canny(cpu, smooth.view(), output_view(result), {.low = 35, .high = 70, .norm = gradient_norm::l2});
  return result;
}

stroke line_at(double rho, double theta) {
  return {std::polar(1.0, theta) * rho, std::polar(1.0, theta) * position{rho, 1}};
}

stroke shape_of(const line& item) { return line_at(item.rho, item.theta); }
stroke shape_of(const cv::Vec2f& item) { return line_at(item[0], item[1]); }
stroke shape_of(const segment& item) { return {position(item.x1, item.y1), position(item.x2, item.y2)}; }
stroke shape_of(const cv::Vec4i& item) { return {position(item[0], item[1]), position(item[2], item[3])}; }
disc shape_of(const circle& item) { return {{item.x, item.y}, item.radius}; }
disc shape_of(const cv::Vec3f& item) { return {{item[0], item[1]}, item[2]}; }

template <class Item>
auto shapes_of(const std::vector<Item>& items) {
  std::vector<decltype(shape_of(items[0]))> shapes;
  shapes.reserve(items.size());
  for (const Item& item : items) shapes.push_back(shape_of(item));
  return shapes;
}

template <class Item, class Options>
auto muster_finder(void (*operation)(context&, image_view<const std::uint8_t>, list_view<Item>,
                                     const Options&),
                   const Options& options) {
  const auto find = [=](const gray_picture& image) {
    cpu_context cpu;
    const list<Item> items{cpu, list_capacity};
    operation(cpu, image.view(), items, options);
    return shapes_of(items.fetch_sync(cpu));
  };
  return finder<decltype(shape_of(Item{}))>{"muster", find};
}

void expect_lines(drawn_scene<stroke> (*draw)(std::uint64_t), gray_picture (*prepare)(const gray_picture&)) {
  sweep<stroke> opencv;
  for (const auto& [rho, degrees] : {std::pair{1, 0.25}, {1, 0.5}, {2, 0.5}}) {
    for (const int votes : {180, 210, 240}) {
      const auto find = [rho = rho, theta = degrees * degree, votes](const gray_picture& image) {
        std::vector<cv::Vec2f> lines;
        cv::HoughLines(matrix_of(image), lines, rho, theta, votes);
        return shapes_of(lines);
      };
      opencv.push_back({joined("HoughLines rho ", rho, ", theta ", degrees, "°, threshold ", votes), find});
    }
  }
  const hough_lines_options options{.grid = {.theta_step = 0.25 * degree}, .votes = 120, .min_distance = 12};
  expect_quality<stroke>({draw, 6, prepare, line_error, 2, 5}, muster_finder<line>(hough_lines, options),
                         {opencv});
}

TEST(Quality, LinesInAnEdgeMap) { expect_lines(thin_lines, as_drawn); }
TEST(Quality, LinesBetweenFields) { expect_lines(fields, edges_of); }

void expect_segments(drawn_scene<stroke> (*draw)(std::uint64_t),
                     gray_picture (*prepare)(const gray_picture&)) {
  static constexpr double min_length = 40;
  sweep<stroke> opencv;
  for (const double degrees : {0.25, 0.5}) {
    for (const int votes : {35, 45, 55}) {
      for (const int gap : {7, 9}) {
        const auto find = [=](const gray_picture& image) {
          // It measures a length along the longer axis.
          std::vector<cv::Vec4i> segments;
          cv::HoughLinesP(matrix_of(image), segments, 1, degrees * degree, votes,
                          min_length / std::numbers::sqrt2, gap);
          std::vector<stroke> found = shapes_of(segments);
          std::erase_if(found, [](const stroke& each) { return each.length() < min_length; });
          return found;
        };
        opencv.push_back(
            {joined("HoughLinesP theta ", degrees, "°, threshold ", votes, ", gap ", gap), find});
      }
    }
  }
  const hough_segments_options options{.votes = 20, .min_length = min_length, .max_gap = 5};
  expect_quality<stroke>({draw, 5, prepare, end_error, 2, 10},
                         muster_finder<segment>(hough_segments, options), {opencv});
}

TEST(Quality, SegmentsInAnEdgeMap) { expect_segments(strokes, as_drawn); }
TEST(Quality, SegmentsOfPolygons) { expect_segments(polygons, edges_of); }

constexpr int min_radius = 10;
constexpr int max_radius = 50;

finder<disc> opencv_circles(cv::HoughModes method, double cell, double min_distance, double high,
                            double threshold) {
  const auto find = [=](const gray_picture& image) {
    std::vector<cv::Vec3f> circles;
    cv::HoughCircles(matrix_of(image), circles, method, cell, min_distance, high, threshold, min_radius,
                     max_radius);
    return shapes_of(circles);
  };
  return {joined(method == cv::HOUGH_GRADIENT ? "HOUGH_GRADIENT" : "HOUGH_GRADIENT_ALT", " dp ", cell,
                 ", minDist ", min_distance, ", param1 ", high, ", param2 ", threshold),
          find};
}

void expect_circles(drawn_scene<disc> (*draw)(std::uint64_t)) {
  sweep<disc> gradient;
  sweep<disc> alternative;
  for (const double votes : {25, 30, 45})
    gradient.push_back(opencv_circles(cv::HOUGH_GRADIENT, 1, 18, 80, votes));
  for (const double cell : {1.0, 1.5}) {
    alternative.push_back(opencv_circles(cv::HOUGH_GRADIENT_ALT, cell, 3, 300, 0.95));
    alternative.push_back(opencv_circles(cv::HOUGH_GRADIENT_ALT, cell, 10, 300, 0.9));
  }
  const hough_circles_options options{
      .min_radius = min_radius, .max_radius = max_radius, .low = 40, .high = 80};
  expect_quality<disc>({draw, 4, smoothed, circle_error, 1, 3}, muster_finder<circle>(hough_circles, options),
                       {gradient, alternative});
}

TEST(Quality, CirclesOfDiscs) { expect_circles(discs); }
TEST(Quality, CirclesOfRings) { expect_circles(rings); }
TEST(Quality, CirclesDrawnWithAPen) { expect_circles(outlines); }

}  // namespace
}  // namespace muster::tests::quality
