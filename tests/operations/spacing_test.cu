// The ranking and spacing that operations share, called directly, with spots on a plane for items.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>
#include <vector>

#include "core/spacing_buckets.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/picture.hpp"

#ifdef __CUDACC__
#include "core/spacing.cuh"
#endif

namespace muster::tests {
namespace {

struct spot {
  std::int32_t weakness;
  std::int32_t x;
  std::int32_t y;

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const spot& other) const {
    if (weakness != other.weakness) return weakness < other.weakness;
    return y != other.y ? y < other.y : x < other.x;
  }
};

struct disc_rule {
  using shape = point;
  std::int64_t radius;

  [[nodiscard]] MUSTER_HOST_DEVICE static point shape_of(int /*frame*/, const spot& key) {
    return {key.x, key.y};
  }
  [[nodiscard]] MUSTER_HOST_DEVICE static point position(point at) { return at; }
  [[nodiscard]] MUSTER_HOST_DEVICE bool near(point a, point b) const {
    const std::int64_t x = a.x - b.x;
    const std::int64_t y = a.y - b.y;
    return x * x + y * y <= radius * radius;
  }
};

// Moves each frame's points along, to show that it was told the right frame.
struct point_maker {
  MUSTER_HOST_DEVICE point operator()(int frame, const spot& key) const { return {key.x + frame, key.y}; }
};

struct choice {
  int radius = 0;
  std::int64_t count = INT64_MAX;
  std::int64_t output_capacity = 5000;
};

void choose(context& context, list_view<spot> spots, list_view<point> chosen, const choice& how) {
  detail::call call{context, "spacing_test"};
  const detail::ranking_request request{spots.capacity(), chosen.capacity(), spots.batch(), how.count,
                                        how.radius > 0};
  const auto [order, geometry] = detail::plan_scratch(call, [&](detail::scratch_plan& plan) {
    return std::pair{detail::plan_ranking<spot>(call, plan, request),
                     detail::plan_buckets(plan, request, disc_rule{how.radius}, how.radius)};
  });
#ifdef __CUDACC__
  if (call.on_gpu()) {
    rank_and_space_on_gpu(call, order, spots, geometry, point_maker{}, chosen);
    return;
  }
#endif
  rank_and_space_on_cpu(call, order, spots, geometry, point_maker{}, chosen);
}

std::vector<point> plainly_chosen(std::vector<spot> spots, int frame, const choice& how) {
  std::ranges::sort(spots, {}, [](const spot& s) { return std::tuple{s.weakness, s.y, s.x}; });
  std::vector<point> kept;
  for (const spot& next : spots) {
    const point at{next.x + frame, next.y};
    const bool crowded = how.radius > 0 && std::ranges::any_of(kept, [&](point earlier) {
                           return std::hypot(earlier.x - at.x, earlier.y - at.y) <= how.radius;
                         });
    if (!crowded && std::ssize(kept) < how.count) kept.push_back(at);
  }
  return kept;
}

// `frames` are cut short to `capacity`, which loses spots.
void expect_plain_choice(context& context, std::vector<std::vector<spot>> frames, std::int64_t capacity,
                         const choice& how) {
  const auto batch = static_cast<int>(frames.size());
  const list<spot> spots{context, capacity, batch};
  const list<point> chosen{context, how.output_capacity, batch};
  for (int frame = 0; frame < batch; ++frame) upload(context, host_view(frames[frame]), spots.frame(frame));
  choose(context, spots, chosen, how);
  for (int frame = 0; frame < batch; ++frame) {
    SCOPED_TRACE(testing::Message() << frames[frame].size() << " spots, radius " << how.radius << ", count "
                                    << how.count);
    const bool lost_some = std::ssize(frames[frame]) > capacity;
    if (lost_some) frames[frame].resize(capacity);
    std::vector<point> expected = plainly_chosen(frames[frame], frame, how);
    const partial_list<point> actual = chosen.frame(frame).fetch_partial_sync(context);
    EXPECT_EQ(actual.found, expected.size());
    EXPECT_EQ(actual.incomplete, lost_some);
    expected.resize(std::min(std::ssize(expected), how.output_capacity));
    EXPECT_TRUE(same_items(actual.items, expected));
  }
}

void expect_plain_choice(context& context, const std::vector<spot>& spots, const choice& how) {
  expect_plain_choice(context, {spots}, std::ssize(spots), how);
}

// In a square about the origin, with many ties.
std::vector<spot> random_spots(int count, int side) {
  random_numbers random{static_cast<std::uint64_t>(count)};
  const auto coordinate = [&] { return static_cast<int>(random.below(side)) - side / 2; };
  std::vector<spot> spots(count);
  for (spot& next : spots) next = {static_cast<int>(random.below(20)), coordinate(), coordinate()};
  return spots;
}

MUSTER_BACKEND_SUITE(Spacing);

TEST_P(Spacing, AnyLengthAndDistance) {
  for (const int length : {0, 1, 33, 512, 513, 1300}) {
    for (const int radius : {1, 8, 1 << 30})
      expect_plain_choice(context(), random_spots(length, 200), {radius});
  }
}

TEST_P(Spacing, OnlyKeptItemsDropOthers) {
  // Each is near the one before, so every other one stays, and each verdict hangs on all the earlier ones.
  std::vector<spot> chain(1100);
  for (int index = 0; index < std::ssize(chain); ++index) chain[index] = {index, 3 * index, -4 * index};
  ASSERT_EQ(plainly_chosen(chain, 0, {5}).size(), chain.size() / 2);
  expect_plain_choice(context(), chain, {5});
  chain.erase(chain.begin() + 1);  // now the last of a chunk is kept, and drops the first of the next
  expect_plain_choice(context(), chain, {5});
}

TEST_P(Spacing, CountComesAfterSpacingAndIsSeparateFromCapacity) {
  const std::vector<spot> spots = random_spots(1100, 300);
  for (const int count : {0, 1, 100, 600}) expect_plain_choice(context(), spots, {4, count});
  for (const int capacity : {0, 550}) expect_plain_choice(context(), spots, {4, 700, capacity});
}

TEST_P(Spacing, ItemsInOnePlace) {
  const std::vector<spot> spots(600, {7, 1 << 29, -(1 << 29)});
  for (const int radius : {0, 1, 1 << 30}) expect_plain_choice(context(), spots, {radius});
}

TEST_P(Spacing, EachFrameHasItsOwnLengthAndVerdict) {
  std::vector<std::vector<spot>> frames;
  for (const int length : {700, 0, 900, 40, 800}) frames.push_back(random_spots(length, 150));
  for (const int radius : {0, 6}) expect_plain_choice(context(), frames, 800, {radius, 650});
}

TEST_P(Spacing, ListsLongerThanWhatIsComparedBeforehand) {
  // The strongest are all in one place, which leaves the rest to decide.
  std::vector<spot> spots(detail::most_compared_chunks * detail::spacing_chunk_keys - 100, {-1, 0, 0});
  std::ranges::copy(random_spots(1000, 200), std::back_inserter(spots));
  expect_plain_choice(context(), spots, {5});
}

TEST_P(Spacing, OnlyWhatIsPutInOrderIsLimited) {
  constexpr std::int64_t too_many = detail::most_ranked_keys + 1;
  const detail::call call{context(), "spacing_test"};
  detail::scratch_plan plan;
  EXPECT_NO_THROW(detail::plan_ranking<spot>(call, plan, {too_many, too_many, 1, too_many - 1}));
  EXPECT_ERROR(too_large, detail::plan_ranking<spot>(call, plan, {too_many, too_many, 1}));
  EXPECT_ERROR(too_large, detail::plan_ranking<spot>(call, plan, {too_many, 1, 1, 1, true}));
}

TEST_P(Spacing, LargeLists) {
  for (const int radius : {0, 3, 40})
    expect_plain_choice(context(), random_spots(40'000, 300), {radius, 4500});
}

}  // namespace
}  // namespace muster::tests
