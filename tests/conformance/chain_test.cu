// Promises 2 and 3 over several operations, each fed by the one before.

#include <algorithm>
#include <numbers>

#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "muster/hough_lines.hpp"
#include "reference/edges.hpp"
#include "reference/lines.hpp"
#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/either.cuh"
#include "support/expect.hpp"
#include "support/photographs.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr int width = 120;
constexpr int height = 80;
constexpr int corner_capacity = 400;
constexpr int best_count = 60;

struct in_even_column {
  MUSTER_HOST_DEVICE bool operator()(const keypoint& corner) const {
    return static_cast<int>(corner.x) % 2 == 0;
  }
};

struct mirror {
  MUSTER_HOST_DEVICE void operator()(keypoint& corner) const { corner.x = width - 1 - corner.x; }
};

struct vote_for_column {
  MUSTER_HOST_DEVICE void operator()(const keypoint& corner, ballot& votes) const {
    votes.add(static_cast<std::int64_t>(corner.x));
  }
};

const std::vector<double> level_edges{0, 1, 100, 255};

gray dots(int count) {
  gray pixels{width, height};
  random_numbers random{1};
  for (int dot = 0; dot < count; ++dot) {
    pixels.pixels[random.below(pixels.pixels.size())] = static_cast<std::uint8_t>(50 + random.below(200));
  }
  return pixels;
}

gray part_of(const gray& whole, int left, int top) {
  gray part{width, height};
  for (int y = 0; y < height; ++y) std::copy_n(&whole.at(left, top + y), width, &part.at(0, y));
  return part;
}

// Each chain has a usual frame, a blank one, one that overflows its first list, and a quiet one.
constexpr std::size_t overflowing_frame = 2;

// From corners to the user's votes. Only the first list can overflow.
class corner_chain {
 public:
  explicit corner_chain(context& context) : context_(context) {}

  static std::vector<gray> frames() { return {dots(300), dots(0), dots(2000), dots(20)}; }

  void load(const gray& pixels) const { upload(context_, pixels.view(), frame_); }

  void enqueue() const {
    histogram(context_, frame_, levels_, {.edges = &edges_});
    fast(context_, frame_, corners_);
    either::select(context_, corners_.view(), even_, in_even_column{});
    keep_strongest(context_, even_, best_, {.count = best_.capacity()});
    either::for_each(context_, best_, mirror{});
    either::vote(context_, best_.view(), columns_, vote_for_column{});
  }

  void expect_results(const gray& pixels, bool overflows) const {
    std::vector<keypoint> expected = reference::fast(pixels, fast_options{}.threshold, true);
    ASSERT_EQ(expected.size() > corner_capacity, overflows);
    if (overflows) expected.resize(corner_capacity);
    std::erase_if(expected, [](const keypoint& corner) { return !in_even_column{}(corner); });
    expected = reference::strongest(expected, best_count);
    bin_totals columns{.counts = std::vector<std::uint64_t>(width), .incomplete = overflows};
    for (keypoint& corner : expected) {
      mirror{}(corner);
      reference::add_votes(columns, static_cast<std::int64_t>(corner.x), 1);
    }

    const partial_list<keypoint> best = best_.fetch_partial_sync(context_);
    EXPECT_TRUE(same_items(best.items, expected));
    EXPECT_EQ(best.incomplete, overflows);
    EXPECT_TRUE(same_totals(columns_.fetch_partial_sync(context_), columns));
    EXPECT_TRUE(
        same_totals(levels_.fetch_sync(context_),
                    reference::uneven_histogram({pixels.pixels.begin(), pixels.pixels.end()}, level_edges)));
  }

 private:
  context& context_;
  image<std::uint8_t> frame_{context_, {width, height}};
  bin_edges edges_{context_, level_edges};
  bin_counts levels_{context_, edges_.bins()};
  list<keypoint> corners_{context_, corner_capacity};
  list<keypoint> even_{context_, corner_capacity};
  list<keypoint> best_{context_, best_count};
  bin_counts columns_{context_, width};
};

// Photograph, blur, edges, points, lines.
class line_chain {
 public:
  explicit line_chain(context& context) : context_(context) {}

  static std::vector<gray> frames() {
    const gray camera = photograph("camera");
    return {part_of(camera, 230, 300), dots(0), noise<std::uint8_t>(width, height, 256),
            part_of(camera, 0, 110)};
  }

  void load(const gray& pixels) const { upload(context_, pixels.view(), frame_); }

  void enqueue() const {
    gaussian_blur(context_, frame_, blurred_, {.sigma = sigma});
    canny(context_, blurred_, edges_, edge_options);
    select(context_, edges_, points_, above(0));
    hough_lines(context_, points_, frame_.extent(), lines_,
                {.grid = grid, .votes = threshold, .count = best_count});
  }

  void expect_results(const gray& pixels, bool overflows) const {
    std::vector<point> points = reference::points_of(reference::canny(
        reference::gaussian_blur(pixels, sigma), edge_options.low, edge_options.high, edge_options.norm));
    ASSERT_EQ(points.size() > point_capacity, overflows) << points.size() << " points";
    if (overflows) points.resize(point_capacity);
    std::vector<line> expected =
        reference::line_peaks(reference::line_votes(points, frame_.extent(), grid), grid, threshold);
    ASSERT_EQ(expected.empty(), pixels.pixels == dots(0).pixels);
    if (expected.size() > best_count) expected.resize(best_count);

    const partial_list<line> lines = lines_.fetch_partial_sync(context_);
    EXPECT_TRUE(same_items(lines.items, expected));
    EXPECT_EQ(lines.incomplete, overflows);
  }

 private:
  static constexpr double sigma = 1;
  static constexpr canny_options edge_options{};
  static constexpr int point_capacity = 1500;
  static constexpr line_grid grid{.theta_step = std::numbers::pi / 30};
  static constexpr int threshold = 15;

  context& context_;
  image<std::uint8_t> frame_{context_, {width, height}};
  image<std::uint8_t> blurred_{context_, {width, height}};
  image<std::uint8_t> edges_{context_, {width, height}};
  list<point> points_{context_, point_capacity};
  list<line> lines_{context_, best_count};
};

// A flag that one run sets must not outlast the next.
template <class Chain, class Run>
void expect_right_on_changing_data(const Chain& stages, const Run& run) {
  const std::vector<gray> frames = Chain::frames();
  for (std::size_t index = 0; index < frames.size(); ++index) {
    SCOPED_TRACE(testing::Message() << "frame " << index);
    stages.load(frames[index]);
    run();
    stages.expect_results(frames[index], index == overflowing_frame);
  }
}

MUSTER_BACKEND_SUITE(Chain);

TEST_P(Chain, OverflowMarksEveryLaterStage) {
  const corner_chain corners{context()};
  expect_right_on_changing_data(corners, [&] { corners.enqueue(); });
  const line_chain lines{context()};
  expect_right_on_changing_data(lines, [&] { lines.enqueue(); });
}

#ifdef __CUDACC__

template <class Chain>
void expect_one_graph(cuda_context& gpu) {
  const Chain stages{gpu};
  stages.load(dots(1));
  stages.enqueue();
  const graph captured{gpu, [&] { stages.enqueue(); }};
  expect_right_on_changing_data(stages, [&] { captured.replay(); });
}

template <class Chain>
void expect_no_wait(cuda_context& gpu) {
  const Chain stages{gpu};
  stages.load(dots(1));
  stages.enqueue();
  const gray pixels = Chain::frames().front();
  stages.load(pixels);
  EXPECT_TRUE(returns_while_blocked(gpu, [&] { stages.enqueue(); }));
  stages.expect_results(pixels, false);
}

using CudaChain = cuda_test;

TEST_F(CudaChain, ReplaysAsOneGraph) {
  expect_one_graph<corner_chain>(gpu());
  expect_one_graph<line_chain>(gpu());
}

TEST_F(CudaChain, ReturnsWhileItsStreamIsBlocked) {
  if (!launches_are_asynchronous()) GTEST_SKIP() << "even a plain launch waits here";
  expect_no_wait<corner_chain>(gpu());
  expect_no_wait<line_chain>(gpu());
}

#endif

}  // namespace
}  // namespace muster::tests
