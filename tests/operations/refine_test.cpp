#include "muster/refine.hpp"

#include <cfloat>
#include <cmath>
#include <functional>
#include <iostream>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "muster/fast.hpp"
#include "reference/keypoint_lists.hpp"
#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

// A board of dark and light squares, as a camera would see it: each pixel is a mean over its area, through a
// lens that blurs by `sigma`, with noise of 2 levels.
struct checkerboard {
  static constexpr double square = 27.3;
  static constexpr int margin = 10;

  picture<float> levels;  // from 0 to 255
  std::vector<keypoint> corners;
  std::vector<keypoint> guesses;  // whole pixels, up to 1.5 away in x and in y

  checkerboard(int width, int height, double degrees, double sigma = 0.8) : levels{width, height} {
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const cv::Point2d centre{width / 2.0 + 0.37, height / 2.0 - 0.21};
    paint([&](double x, double y) {
      const double along = ((x - centre.x) * cosine + (y - centre.y) * sine) / square;
      const double across = ((y - centre.y) * cosine - (x - centre.x) * sine) / square;
      return std::fmod(std::floor(along) + std::floor(across), 2) != 0;
    });
    spoil(sigma);

    random_numbers random{1};
    const auto guess = [&](float truth) {
      return std::round(truth) + static_cast<float>(random.below(3)) - 1;
    };
    const int reach = static_cast<int>((width + height) / square);
    for (int row = -reach; row <= reach; ++row) {
      for (int column = -reach; column <= reach; ++column) {
        const cv::Point2f place =
            centre + square * cv::Point2d{column * cosine - row * sine, column * sine + row * cosine};
        if (!cv::Rect{margin, margin, width - 2 * margin, height - 2 * margin}.contains(place)) continue;
        corners.push_back({place.x, place.y, static_cast<float>(corners.size())});
        guesses.push_back({guess(place.x), guess(place.y), corners.back().score});
      }
    }
  }

  template <class Pixel>
  [[nodiscard]] picture<Pixel> pixels() const {
    picture<Pixel> result{levels.width, levels.height};
    std::ranges::transform(levels.pixels, result.pixels.begin(), [](float level) {
      return cv::saturate_cast<Pixel>(level * (sizeof(Pixel) == 1 ? 1 : 257));
    });
    return result;
  }

 private:
  void paint(const std::function<bool(double, double)>& is_light) {
    for (int y = 0; y < levels.height; ++y) {
      for (int x = 0; x < levels.width; ++x) {
        const auto at = [&](double right, double down) {
          return is_light(x - 0.5 + right, y - 0.5 + down) ? 1 : 0;
        };
        // A prime number of samples on a lattice, so that no two share a row, a column or a diagonal.
        constexpr int stride = 144;
        const int light_corners = at(0, 0) + at(0, 1) + at(1, 0) + at(1, 1);
        const int samples = light_corners % 4 == 0 ? 1 : 233;
        int light = 0;
        for (int sample = 0; sample < samples; ++sample)
          light += at((sample + 0.5) / samples, (sample * stride % samples + 0.5) / samples);
        levels.at(x, y) = 40 + 175 * static_cast<float>(light) / static_cast<float>(samples);
      }
    }
  }

  void spoil(double sigma) {
    cv::Mat image(levels.height, levels.width, CV_32F, levels.pixels.data());
    if (sigma != 0) cv::GaussianBlur(image, image, {}, sigma);
    cv::Mat grain(image.size(), CV_32F);
    cv::RNG{1}.fill(grain, cv::RNG::NORMAL, 0, 2);
    image += grain;
  }
};

struct position_errors {
  double worst = 0;
  double sum = 0;
  int count = 0;

  void add(const std::vector<keypoint>& found, const std::vector<keypoint>& truth) {
    ASSERT_EQ(found.size(), truth.size());
    for (std::size_t index = 0; index < found.size(); ++index, ++count) {
      const double error = std::hypot(found[index].x - truth[index].x, found[index].y - truth[index].y);
      worst = std::max(worst, error);
      sum += error;
    }
  }

  friend std::ostream& operator<<(std::ostream& out, const position_errors& errors) {
    return out << "worst " << errors.worst << ", mean " << errors.sum / errors.count;
  }
};

// Calls refine(image, input, output) with both lists apart, and with one list. The two must agree.
template <class Pixel, class Refine>
std::vector<keypoint> refined_by(context& context, const picture<Pixel>& pixels,
                                 const std::vector<keypoint>& items, const Refine& refine) {
  const image<Pixel> input = upload(context, pixels.view());
  const list<keypoint> starts{context, std::ssize(items) + 2};
  const list<keypoint> refined{context, std::ssize(items)};
  upload(context, host_view(items), starts);
  refine(input, starts, refined);
  refine(input, starts, starts);
  EXPECT_TRUE(same_items(starts.fetch_sync(context), refined.fetch_sync(context))) << "in place";
  return refined.fetch_sync(context);
}

template <class Pixel>
std::vector<keypoint> corners_of(context& context, const picture<Pixel>& pixels,
                                 const std::vector<keypoint>& items,
                                 const refine_corners_options& options = {}) {
  return refined_by(context, pixels, items,
                    [&](const auto&... views) { refine_corners(context, views..., options); });
}

template <class Sample>
std::vector<keypoint> peaks_of(context& context, const picture<Sample>& scores,
                               const std::vector<keypoint>& items) {
  return refined_by(context, scores, items, [&](const auto&... views) { refine_peaks(context, views...); });
}

std::vector<keypoint> opencv_corners(picture<std::uint8_t> pixels, std::vector<keypoint> items) {
  const refine_corners_options options;
  std::vector<cv::Point2f> places;
  places.reserve(items.size());
  for (const keypoint& item : items) places.emplace_back(item.x, item.y);
  cv::cornerSubPix(cv::Mat(pixels.height, pixels.width, CV_8U, pixels.pixels.data()), places,
                   {options.radius, options.radius}, {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, options.iterations, options.epsilon});
  for (std::size_t index = 0; index < items.size(); ++index)
    items[index] = {places[index].x, places[index].y, 0};
  return items;
}

// At eighths of a pixel, all over an image and a little outside it.
std::vector<keypoint> scattered(int count, int width, int height) {
  random_numbers random{2};
  const auto coordinate = [&](int side) { return static_cast<float>(random.below(8 * (side + 1))) / 8 - 1; };
  std::vector<keypoint> items(static_cast<std::size_t>(count));
  for (keypoint& item : items)
    item = {coordinate(width), coordinate(height), static_cast<float>(random.below(99))};
  return items;
}

// Every back end gives the same bytes, so this runs on one.
TEST(RefineAccuracy, WithinATenthOfAPixelOnACheckerboard) {
  cpu_context cpu;
  for (const double sigma : {0.0, 0.5, 0.8}) {
    position_errors bytes;
    position_errors words;
    position_errors opencv;
    for (const double degrees : {0, 3, 17, 30, 45}) {
      const checkerboard board{400, 300, degrees, sigma};
      bytes.add(corners_of(cpu, board.pixels<std::uint8_t>(), board.guesses), board.corners);
      words.add(corners_of(cpu, board.pixels<std::uint16_t>(), board.guesses), board.corners);
      opencv.add(opencv_corners(board.pixels<std::uint8_t>(), board.guesses), board.corners);
    }
    std::cout << bytes.count << " corners blurred by " << sigma << ", error in pixels\n  8 bits: " << bytes
              << "\n  16 bits: " << words << "\n  cv::cornerSubPix: " << opencv << '\n';
    EXPECT_GT(bytes.count, 500);
    EXPECT_LT(bytes.worst, 0.1);
    EXPECT_LT(words.worst, 0.1);
    EXPECT_LT(bytes.sum, opencv.sum);
  }
}

MUSTER_BACKEND_SUITE(Refine);

TEST_P(Refine, CornersOfACheckerboard) {
  const checkerboard board{110, 80, 17};
  const picture<std::uint8_t> pixels = board.pixels<std::uint8_t>();
  const std::vector<keypoint> found = corners_of(context(), pixels, board.guesses);
  EXPECT_TRUE(
      same_items(found, reference::refined_corners(reference::as_doubles(pixels), board.guesses, {})));
  position_errors errors;
  errors.add(found, board.corners);
  EXPECT_LT(errors.worst, 0.1);
}

TEST_P(Refine, CornersInAnyWindowUpToTheBorder) {
  const picture<std::uint8_t> narrow = noise<std::uint8_t>(61, 23, 256);
  const picture<std::uint16_t> wide = noise<std::uint16_t>(61, 23, 65'536);
  for (const refine_corners_options options :
       {refine_corners_options{1, 9, 0}, {5, 4, 0.2}, {14, 2}, {max_refine_radius, 1}}) {
    const std::vector<keypoint> items = scattered(options.radius < 10 ? 40 : 8, 61, 23);
    const std::vector<keypoint> expected =
        reference::refined_corners(reference::as_doubles(narrow), items, options);
    ASSERT_NE(expected, items);
    EXPECT_TRUE(same_items(corners_of(context(), narrow, items, options), expected)) << options.radius;
    EXPECT_TRUE(same_items(corners_of(context(), wide, items, options),
                           reference::refined_corners(reference::as_doubles(wide), items, options)))
        << options.radius;
  }
}

TEST_P(Refine, LargeListsOfAPhotographsCorners) {
  const picture<std::uint8_t> photo = photograph("camera");
  std::vector<keypoint> items = reference::fast(photo, 20, true);
  for (int radius = 1; radius <= max_refine_radius; ++radius) {
    if (radius == 6) items.resize(30);
    ASSERT_TRUE(
        same_items(corners_of(context(), photo, items, {.radius = radius}),
                   reference::refined_corners(reference::as_doubles(photo), items, {.radius = radius})))
        << radius;
  }
}

TEST_P(Refine, LeavesWhatIsNoCornerWhereItWas) {
  picture<std::uint8_t> pixels{60, 40};
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 20; x < pixels.width; ++x) pixels.at(x, y) = 200;
    // A wedge, whose tip is far from its lower end.
    for (int x = 45 - y / 8; x <= 45 + y / 8; ++x) pixels.at(x, y) = 0;
  }
  const std::vector<keypoint> items{{7.25F, 20, 1}, {20.25F, 20, 2}, {-0.75F, 3, 3},  {59.5F, 3, 4},
                                    {NAN, 3, 5},    {3, NAN, 6},     {3, 1e30F, NAN}, {-INFINITY, 3, 8}};
  EXPECT_TRUE(same_items(corners_of(context(), pixels, items), items));
  EXPECT_TRUE(same_items(corners_of(context(), picture<std::uint8_t>{}, items), items));
  EXPECT_TRUE(same_items(peaks_of(context(), picture<float>{60, 40}, items), items));

  const std::vector<keypoint> on_the_wedge{{45, 24, 1}};
  EXPECT_TRUE(same_items(corners_of(context(), pixels, on_the_wedge, {.radius = 10}), on_the_wedge));
}

TEST_P(Refine, PeakOfAParaboloidIsExact) {
  picture<float> scores{9, 9};
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 9; ++x)
      scores.at(x, y) = static_cast<float>(-3 * std::pow(x - 4.25, 2) - std::pow(y - 2.625, 2));
  }
  EXPECT_TRUE(same_items(peaks_of(context(), scores, {{4, 3, 7}, {4, 0, 8}, {6.25F, 3.25F, 9}}),
                         {{4.25F, 2.625F, 7}, {4.25F, 0, 8}, {6.25F, 2.625F, 9}}));
}

TEST_P(Refine, PeaksAmongAnySamples) {
  const std::vector<keypoint> items = scattered(1500, 19, 13);
  const auto expect_reference = [&](const auto& scores) {
    EXPECT_TRUE(same_items(peaks_of(context(), scores, items),
                           reference::refined_peaks(reference::as_doubles(scores), items)));
  };
  expect_reference(noise<std::int8_t>(19, 13, 256));
  expect_reference(noise<std::uint16_t>(19, 13, 3));
  expect_reference(noise<std::uint32_t>(19, 13, UINT32_MAX));
  picture<float> special = noise<float>(19, 13, 7);
  const std::array values{NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 0.1F, FLT_TRUE_MIN};
  for (float& value : special.pixels) value = values.at(static_cast<std::size_t>(value));
  expect_reference(special);
}

TEST_P(Refine, CountsWhatItCannotStoreAndPassesOnALoss) {
  const picture<std::uint8_t> frames = noise<std::uint8_t>(20, 60, 256);
  const image<std::uint8_t> stacked = upload(context(), frames.view());
  const image_view<const std::uint8_t> batch{stacked.data(), context().memory(), {20, 20, 3}};
  const std::vector<keypoint> starts = scattered(18, 20, 20);
  const array<keypoint> items = upload(context(), host_view(starts));
  const std::vector<list_state> before{{.found = 5}, {.found = 9}, {.found = 2, .incomplete = 1}};
  const array<list_state> states = upload(context(), host_view(before));
  const list_view<keypoint> input{items.data(), states.data(), context().memory(), 6, 3};

  for (const bool is_corners : {true, false}) {
    const auto refine = [&](list_view<keypoint> output) {
      is_corners ? refine_corners(context(), batch, input, output)
                 : refine_peaks(context(), batch, input, output);
    };
    const list<keypoint> none{context(), 0, 3};
    const list<keypoint> some{context(), 4, 3};
    for (const list_view<keypoint> output : {none.view(), some.view(), input}) {
      refine(output);
      const std::vector<list_state> after{{5, 0}, {6, 1}, {2, 1}};
      EXPECT_EQ(output.states_sync(context()), output.states() == input.states() ? before : after);
    }
    for (int frame = 0; frame < 3; ++frame) {
      std::vector<keypoint> expected = input.frame(frame).fetch_partial_sync(context()).items;
      expected.resize(std::min<std::size_t>(expected.size(), 4));
      EXPECT_TRUE(same_items(some.frame(frame).fetch_partial_sync(context()).items, expected));
    }
  }
}

TEST_P(Refine, RefusesBadArguments) {
  const image<std::uint8_t> pixels{context(), {8, 8}};
  const list<keypoint> items{context(), 4};
  const list<keypoint> other{context(), 4};
  const list<keypoint> two_frames{context(), 4, 2};
  const memory_kind memory = context().memory();
  const memory_kind elsewhere = memory == memory_kind::host ? memory_kind::device : memory_kind::host;
  using options = refine_corners_options;
  for (const options bad : {options{.radius = 0},
                            {.radius = max_refine_radius + 1},
                            {.iterations = 0},
                            {.iterations = max_refine_iterations + 1},
                            {.epsilon = -1},
                            {.epsilon = NAN}}) {
    EXPECT_ERROR(invalid_argument, refine_corners(context(), pixels, items, other, bad));
  }

  const auto expect_refusal = [&](error_code code, image_view<const std::uint8_t> image,
                                  list_view<const keypoint> input, list_view<keypoint> output) {
    EXPECT_TRUE(is_error(code, error_from([&] { refine_corners(context(), image, input, output); })));
    EXPECT_TRUE(is_error(code, error_from([&] { refine_peaks(context(), image, input, output); })));
  };
  expect_refusal(error_code::invalid_argument, pixels, two_frames, other);
  expect_refusal(error_code::invalid_argument, pixels, items, two_frames);
  expect_refusal(error_code::invalid_argument, {nullptr, memory, {8, 8}}, items, other);
  expect_refusal(error_code::wrong_memory, {pixels.data(), elsewhere, {8, 8}}, items, other);
  expect_refusal(error_code::wrong_memory, pixels, {items.data(), items.states(), elsewhere, 4}, other);
  expect_refusal(error_code::too_large, {pixels.data(), memory, {1, max_keypoint_side + 1}, 0}, items, other);
  expect_refusal(error_code::overlap, pixels, items, {items.data(), other.states(), memory, 4});
  expect_refusal(error_code::overlap, pixels, items, {other.data(), items.states(), memory, 4});
  expect_refusal(error_code::overlap, pixels, items, {items.data(), items.states(), memory, 3});
  expect_refusal(error_code::overlap, pixels, items,
                 {reinterpret_cast<keypoint*>(pixels.data()), other.states(), memory, 4});
}

}  // namespace
}  // namespace muster::tests
