// Promises 2 and 3 over several operations, each fed by the one before.

#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/either.cuh"
#include "support/expect.hpp"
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

// Every operation in a row. Only the first list can overflow.
class chain {
 public:
  explicit chain(context& context) : context_(context) {}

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

gray dots(int count) {
  gray pixels{width, height};
  random_numbers random{1};
  for (int dot = 0; dot < count; ++dot) {
    pixels.pixels[random.below(pixels.pixels.size())] = static_cast<std::uint8_t>(50 + random.below(200));
  }
  return pixels;
}

// A flag that one run sets must not outlast the next.
template <class Run>
void expect_right_on_changing_data(const chain& stages, const Run& run) {
  for (const int count : {300, 0, 2000, 20}) {
    SCOPED_TRACE(testing::Message() << count << " dots");
    const gray pixels = dots(count);
    stages.load(pixels);
    run();
    stages.expect_results(pixels, count == 2000);
  }
}

MUSTER_BACKEND_SUITE(Chain);

TEST_P(Chain, OverflowMarksEveryLaterStage) {
  const chain stages{context()};
  expect_right_on_changing_data(stages, [&] { stages.enqueue(); });
}

#ifdef __CUDACC__

using CudaChain = cuda_test;

TEST_F(CudaChain, ReplaysAsOneGraph) {
  const chain stages{gpu()};
  stages.load(dots(1));
  stages.enqueue();
  const graph captured{gpu(), [&] { stages.enqueue(); }};
  expect_right_on_changing_data(stages, [&] { captured.replay(); });
}

TEST_F(CudaChain, ReturnsWhileItsStreamIsBlocked) {
  if (!launches_are_asynchronous()) GTEST_SKIP() << "even a plain launch waits here";
  const chain stages{gpu()};
  stages.load(dots(1));
  stages.enqueue();
  stages.load(dots(300));
  EXPECT_TRUE(returns_while_blocked(gpu(), [&] { stages.enqueue(); }));
  stages.expect_results(dots(300), false);
}

#endif

}  // namespace
}  // namespace muster::tests
