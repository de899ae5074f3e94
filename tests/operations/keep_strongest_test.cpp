#include "muster/keep_strongest.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <numbers>

#include "muster/fast.hpp"
#include "reference/keypoint_lists.hpp"
#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

// Scores take `levels` values about zero, so few levels mean many ties.
std::vector<keypoint> random_keypoints(int count, std::uint32_t levels) {
  random_numbers random{levels};
  std::vector<keypoint> items(static_cast<std::size_t>(count));
  for (keypoint& item : items) {
    item = {static_cast<float>(random.below(400)) / 4 - 5, static_cast<float>(random.below(400)) / 4 - 5,
            (static_cast<float>(random.below(levels)) - static_cast<float>(levels) / 3) / 8};
  }
  return items;
}

std::vector<keypoint> strongest_of(context& context, const std::vector<keypoint>& items, std::int64_t count) {
  const list<keypoint> input{context, std::ssize(items) + 5};
  const list<keypoint> output{context, count};
  upload(context, host_view(items), input);
  keep_strongest(context, input, output, {.count = output.capacity()});
  return output.fetch_sync(context);
}

testing::AssertionResult matches_reference(context& context, const std::vector<keypoint>& items, int count) {
  return same_items(strongest_of(context, items, count),
                    reference::strongest(items, static_cast<std::size_t>(count)))
         << "; the best " << count << " of " << items.size();
}

std::vector<keypoint> strongest_corners(context& context, const picture<std::uint8_t>& pixels, int count) {
  const image<std::uint8_t> input = upload(context, pixels.view());
  const list<keypoint> corners{context, std::ssize(pixels.pixels)};
  const list<keypoint> best{context, count};
  fast(context, input, corners, {.suppress = false});
  keep_strongest(context, corners, best, {.count = best.capacity()});
  return best.fetch_sync(context);
}

MUSTER_BACKEND_SUITE(KeepStrongest);

TEST_P(KeepStrongest, AnyCountOfAnyLength) {
  for (const int length : {0, 1, 2, 33, 257, 1024, 2049, 5000}) {
    for (const std::uint32_t levels : {3U, 100'000U}) {
      const std::vector<keypoint> items = random_keypoints(length, levels);
      for (const int count : {0, 1, length / 2, std::max(length - 1, 0), length, length + 9}) {
        ASSERT_TRUE(matches_reference(context(), items, count)) << levels << " levels";
      }
    }
  }
}

TEST_P(KeepStrongest, LargeLists) {
  for (const std::uint32_t levels : {1U, 200U, 10'000'000U}) {
    const std::vector<keypoint> items = random_keypoints(100'003, levels);
    for (const int count : {1, 500, 4097, 60'000, 100'003}) {
      ASSERT_TRUE(matches_reference(context(), items, count)) << levels << " levels";
    }
  }
}

// A GPU samples such a list at multiples of the golden ratio. Its pivot lets too few through if those are the
// strongest, and too many if they are the weakest or all are equal.
TEST_P(KeepStrongest, FewOfManyWhateverASampleShows) {
  constexpr int length = 6000;
  const std::vector<keypoint> plain = random_keypoints(length, 100'000);
  for (const int count : {1, 40, length / 8}) ASSERT_TRUE(matches_reference(context(), plain, count));
  for (const float sampled_score : {1e9F, -1e9F}) {
    std::vector<keypoint> items = plain;
    for (int sample = 0; sample < 128; ++sample) {
      const double place = std::fmod(sample * std::numbers::phi, 1) * length;
      items[static_cast<std::size_t>(place)].score = sampled_score;
    }
    EXPECT_TRUE(matches_reference(context(), items, length / 8)) << sampled_score;
  }
  std::vector<keypoint> equal(length, {1, 2, 3});
  equal.back().score = 4;
  EXPECT_TRUE(matches_reference(context(), equal, 40));
}

TEST_P(KeepStrongest, InputOrderDoesNotMatter) {
  std::vector<keypoint> items = reference::strongest(random_keypoints(3000, 4), 3000);
  const std::vector<keypoint> expected{items.begin(), items.begin() + 1000};
  EXPECT_TRUE(same_items(strongest_of(context(), items, 1000), expected)) << "sorted";
  std::ranges::reverse(items);
  EXPECT_TRUE(same_items(strongest_of(context(), items, 1000), expected)) << "reversed";
  random_numbers{1}.shuffle(items);
  EXPECT_TRUE(same_items(strongest_of(context(), items, 1000), expected)) << "shuffled";
}

TEST_P(KeepStrongest, SpacesAListThatIsNearlyInOrder) {
  const std::vector<keypoint> ranked = reference::strongest(random_keypoints(400, 4), 400);
  const list<keypoint> input{context(), 400};
  const list<keypoint> output{context(), 400};
  const auto spaced = [&](const std::vector<keypoint>& items) {
    upload(context(), host_view(items), input);
    keep_strongest(context(), input, output, {.min_distance = 3});
    return output.fetch_sync(context());
  };
  const std::vector<keypoint> expected = spaced({ranked.rbegin(), ranked.rend()});
  for (const int late_keys : {0, 1, 16, 17}) {
    std::vector<keypoint> items = ranked;
    std::ranges::rotate(items, items.begin() + late_keys);
    EXPECT_TRUE(same_items(spaced(items), expected)) << late_keys;
  }
}

TEST_P(KeepStrongest, OneCallFeedsTheNextWithNoWait) {
  const std::vector<keypoint> items = random_keypoints(5000, 50);
  const list<keypoint> input{context(), 5000};
  const list<keypoint> better{context(), 600};
  const list<keypoint> best{context(), 40};
  upload(context(), host_view(items), input);
  keep_strongest(context(), input, better, {.count = 600});
  keep_strongest(context(), better, best, {.count = 40});
  EXPECT_TRUE(same_items(best.fetch_sync(context()), reference::strongest(items, 40)));
}

TEST_P(KeepStrongest, KeepsDuplicates) {
  const std::vector<keypoint> items(700, {1, 2, 3});
  EXPECT_TRUE(same_items(strongest_of(context(), items, 300), std::vector<keypoint>(300, {1, 2, 3})));
}

TEST_P(KeepStrongest, OrdersSpecialScoresAndTies) {
  using limits = std::numeric_limits<float>;
  const std::vector<keypoint> ranked{{9, 9, limits::infinity()},
                                     {9, 9, limits::max()},
                                     {7, -1, 1},
                                     {-3, 2, 1},
                                     {4, 2, 1},
                                     {9, 9, limits::denorm_min()},
                                     {5, 5, 0.0F},
                                     {1, 1, -0.0F},
                                     {0, 0, -1},
                                     {9, 9, -limits::infinity()},
                                     {1, 1, limits::quiet_NaN()},
                                     {2, 1, limits::quiet_NaN()}};
  std::vector<keypoint> items = ranked;
  random_numbers{1}.shuffle(items);
  EXPECT_TRUE(same_items(strongest_of(context(), items, 12), ranked));
}

TEST_P(KeepStrongest, NanOfEitherSignIsWeakest) {
  using limits = std::numeric_limits<float>;
  const keypoint last{5, 5, -limits::infinity()};
  const std::vector<keypoint> items{{0, 0, limits::quiet_NaN()}, {1, 0, -limits::quiet_NaN()}, last};
  EXPECT_TRUE(same_items(strongest_of(context(), items, 1), {last}));
}

TEST_P(KeepStrongest, CountIsSeparateFromCapacity) {
  const std::vector<keypoint> items = random_keypoints(100, 50);
  const list<keypoint> input{context(), 100};
  const list<keypoint> output{context(), 10};
  upload(context(), host_view(items), input);

  keep_strongest(context(), input, output, {.count = 4});
  EXPECT_TRUE(same_items(output.fetch_sync(context()), reference::strongest(items, 4)));

  keep_strongest(context(), input, output, {.count = INT64_MAX});
  const partial_list<keypoint> cut = output.fetch_partial_sync(context());
  EXPECT_EQ(cut.found, 100U);
  EXPECT_TRUE(same_items(cut.items, reference::strongest(items, 10)));

  keep_strongest(context(), input, output);
  EXPECT_EQ(output.fetch_partial_sync(context()).found, 100U);

  EXPECT_ERROR(invalid_argument, keep_strongest(context(), input, output, {.count = -1}));
  EXPECT_ERROR(overlap, keep_strongest(context(), input, input));
}

TEST_P(KeepStrongest, StrongCornersBelowBeatWeakOnesAbove) {
  picture<std::uint8_t> dots{90, 100};
  std::vector<keypoint> expected;
  for (int y = 5; y < 100; y += 10) {
    for (int x = 5; x < 85; x += 8) {
      dots.at(x, y) = y < 50 ? 40 : 200;
      if (y >= 50) expected.push_back({static_cast<float>(x), static_cast<float>(y), 199});
    }
  }
  EXPECT_TRUE(same_items(strongest_corners(context(), dots, 50), expected));
}

TEST_P(KeepStrongest, CutThroughACheckerboardsTieGoesByPosition) {
  // FAST doesn't see a corner where four squares meet, so the white ones are a little small.
  picture<std::uint8_t> board{120, 120};
  for (int y = 0; y < board.height; ++y) {
    for (int x = 0; x < board.width; ++x) {
      if ((x / 12 + y / 12) % 2 == 0 && x % 12 < 8 && y % 12 < 8) board.at(x, y) = 255;
    }
  }
  std::vector<keypoint> tied = reference::fast(board, 20, false);
  ASSERT_GT(tied.size(), 100U);
  tied.resize(37);
  for (int run = 0; run < 5; ++run) ASSERT_TRUE(same_items(strongest_corners(context(), board, 37), tied));
}

std::vector<keypoint> spaced_of(context& context, const std::vector<keypoint>& items, double distance,
                                std::optional<std::int64_t> count = {}) {
  const list<keypoint> input{context, std::ssize(items) + 5};
  const list<keypoint> output{context, std::ssize(items)};
  upload(context, host_view(items), input);
  keep_strongest(context, input, output, {.count = count, .min_distance = distance});
  return output.fetch_sync(context);
}

testing::AssertionResult is_spaced_as_reference(context& context, const std::vector<keypoint>& items,
                                                double distance, std::int64_t count = INT64_MAX) {
  return same_items(spaced_of(context, items, distance, count), reference::spaced(items, distance, count))
         << "; distance " << distance << ", count " << count;
}

MUSTER_BACKEND_SUITE(KeepStrongestApart);

TEST_P(KeepStrongestApart, DropsOnlyWhatIsStrictlyCloserToOneKept) {
  const std::vector<keypoint> items{{0, 0, 9}, {3, 4, 8}, {6, 8, 7}, {90, 0, 1}};
  EXPECT_TRUE(same_items(spaced_of(context(), items, 5), items));
  EXPECT_TRUE(same_items(spaced_of(context(), items, 5.000001), {items[0], items[2], items[3]}));
  EXPECT_TRUE(same_items(spaced_of(context(), items, 6, 2), {items[0], items[2]}));
}

TEST_P(KeepStrongestApart, AnyDistanceAndCount) {
  const std::vector<keypoint> items = random_keypoints(1300, 7);
  for (const double distance : {DBL_TRUE_MIN, 1e-7, 0.75, 2.5, 10.0, 1e30, DBL_MAX})
    ASSERT_TRUE(is_spaced_as_reference(context(), items, distance));
  for (const int count : {0, 1, 500}) ASSERT_TRUE(is_spaced_as_reference(context(), items, 2.5, count));
}

TEST_P(KeepStrongestApart, AtAnyScaleAndOffset) {
  for (const float scale : {0x1p-147F, 1e-20F, 3e36F}) {
    std::vector<keypoint> items = random_keypoints(1100, 7);
    for (keypoint& item : items) item = {item.x * scale, -item.y * scale, item.score};
    ASSERT_TRUE(is_spaced_as_reference(context(), items, 3.0 * scale)) << "scale " << scale;
  }
  // Across the seams of the index, and where floats become further apart than the distance.
  for (const float offset : {-50.0F, 6 * 2048 - 50.0F, 0x1p25F - 50, 6 * 0x1p28F, -1e30F}) {
    std::vector<keypoint> items = random_keypoints(1100, 7);
    for (keypoint& item : items) item.x += offset;
    ASSERT_TRUE(is_spaced_as_reference(context(), items, 3)) << "offset " << offset;
  }
}

TEST_P(KeepStrongestApart, NanAndInfinityAreCloseToNothing) {
  const std::array values{NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 0.0F, -0.0F};
  std::vector<keypoint> items(700);
  for (std::size_t index = 0; index < items.size(); ++index)
    items[index] = {values[index % 7], values[index / 7 % 7], static_cast<float>(index)};
  for (const double distance : {1e-300, 1.0, 5e38, 1e300})
    ASSERT_TRUE(is_spaced_as_reference(context(), items, distance));
}

TEST_P(KeepStrongestApart, LargeListsOfScatteredPoints) {
  const std::vector<keypoint> items = random_keypoints(100'003, 200);
  for (const double distance : {1.0, 7.0}) ASSERT_TRUE(is_spaced_as_reference(context(), items, distance));
}

// All are kept, so comparing each with those before would take minutes.
TEST_P(KeepStrongestApart, LargeLatticesOfAnyStep) {
  constexpr int side = 512;
  for (const float step : {0x1p-100F, 1.0F, 0x1p21F, 0x1p100F, NAN}) {
    std::vector<keypoint> items;
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        items.push_back({static_cast<float>(column) * step, static_cast<float>(row) * step,
                         -static_cast<float>(items.size())});
      }
    }
    ASSERT_TRUE(same_items(spaced_of(context(), items, step < 1 ? step : 1), items)) << "step " << step;
  }
}

TEST_P(KeepStrongestApart, RefusesABadDistance) {
  for (const double distance : {-1.0, double{NAN}, HUGE_VAL})
    EXPECT_ERROR(invalid_argument, spaced_of(context(), {}, distance));
}

}  // namespace
}  // namespace muster::tests
