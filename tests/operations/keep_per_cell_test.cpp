#include "muster/keep_per_cell.hpp"

#include <cfloat>
#include <cmath>

#include "reference/keypoint_lists.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

// At quarters of a pixel, some of them negative, with many equal scores.
std::vector<keypoint> scattered(int count, int side) {
  random_numbers random{1};
  const auto coordinate = [&] { return static_cast<float>(random.below(4 * side)) / 4 - 20; };
  std::vector<keypoint> items(static_cast<std::size_t>(count));
  for (keypoint& item : items) item = {coordinate(), coordinate(), static_cast<float>(random.below(5))};
  return items;
}

std::vector<keypoint> kept_of(context& context, const std::vector<keypoint>& items,
                              const keep_per_cell_options& options) {
  const list<keypoint> input{context, std::ssize(items) + 3};
  const list<keypoint> kept{context, std::ssize(items)};
  upload(context, host_view(items), input);
  keep_per_cell(context, input, kept, options);
  return kept.fetch_sync(context);
}

testing::AssertionResult matches_reference(context& context, const std::vector<keypoint>& items,
                                           const keep_per_cell_options& options) {
  return same_items(kept_of(context, items, options),
                    reference::best_of_cells(items, options.cell_size, options.count))
         << "; " << options.count << " in cells of " << options.cell_size;
}

MUSTER_BACKEND_SUITE(KeepPerCell);

TEST_P(KeepPerCell, AnyCountInCellsOfAnySize) {
  const std::vector<keypoint> items = scattered(600, 100);
  for (const int cell_size : {1, 7, 32, max_side}) {
    for (const std::int64_t count : {std::int64_t{0}, std::int64_t{1}, std::int64_t{5}, INT64_MAX})
      ASSERT_TRUE(matches_reference(context(), items, {cell_size, count}));
  }
}

TEST_P(KeepPerCell, LargeLists) {
  const std::vector<keypoint> items = scattered(200'003, 2000);
  for (const int cell_size : {1, 32, 5000}) {
    for (const int count : {1, 40, 100'000})
      ASSERT_TRUE(matches_reference(context(), items, {cell_size, count}));
  }
}

TEST_P(KeepPerCell, CellsComeInRasterOrderWithTheirStrongestFirst) {
  std::vector<keypoint> items{{1, 1, 5},  {2, 2, 9},  {3, 3, 1},  {40, 2, 3},
                              {35, 2, 3}, {33, 9, 3}, {0, 32, 99}};
  for (int seed = 0; seed < 3; ++seed) {
    random_numbers{static_cast<std::uint64_t>(seed)}.shuffle(items);
    EXPECT_TRUE(same_items(kept_of(context(), items, {.count = 2}),
                           {{2, 2, 9}, {1, 1, 5}, {35, 2, 3}, {40, 2, 3}, {0, 32, 99}}));
  }
}

TEST_P(KeepPerCell, KeypointBelongsToItsNearestPixel) {
  const auto share_a_cell = [&](float first, float second, int cell_size) {
    return kept_of(context(), {{first, first, 1}, {second, second, 2}}, {cell_size}).size() == 1;
  };
  EXPECT_TRUE(share_a_cell(-0.5F, std::nextafter(31.5F, 0.0F), 32));
  EXPECT_FALSE(share_a_cell(31, 31.5F, 32));
  EXPECT_FALSE(share_a_cell(0, std::nextafter(-0.5F, -1.0F), 32));
  EXPECT_TRUE(share_a_cell(-1, -32.5F, 32));
  EXPECT_TRUE(share_a_cell(0, std::nextafter(0.5F, 0.0F), 1));
  EXPECT_FALSE(share_a_cell(0x1p23F + 1, 0x1p23F + 2, 1));
}

TEST_P(KeepPerCell, HugeAndNanCoordinates) {
  const std::array values{-INFINITY, -FLT_MAX, -0x1p30F, -1e9F, 0.0F, 1e9F, 0x1p30F, 1e20F, INFINITY, NAN};
  std::vector<keypoint> items;
  for (const float x : values) {
    for (const float y : values) items.push_back({x, y, static_cast<float>(items.size() * 37 % 101)});
  }
  for (const int cell_size : {1, 3, max_side - 1, max_side})
    ASSERT_TRUE(matches_reference(context(), items, {cell_size, 2}));
}

TEST_P(KeepPerCell, RefusesBadOptionsAndTooLongAList) {
  const list<keypoint> input{context(), 4};
  const list<keypoint> kept{context(), 0};
  EXPECT_ERROR(invalid_argument, keep_per_cell(context(), input, kept, {.cell_size = 0}));
  EXPECT_ERROR(invalid_argument, keep_per_cell(context(), input, kept, {.cell_size = max_side + 1}));
  EXPECT_ERROR(invalid_argument, keep_per_cell(context(), input, kept, {.count = -1}));
  EXPECT_ERROR(overlap, keep_per_cell(context(), input, input));

  // The states come before the items, and so aren't among those that the long view claims.
  const array<list_state> memory{context(), 3};
  auto* items = reinterpret_cast<keypoint*>(memory.data() + 2);
  EXPECT_ERROR(too_large, keep_per_cell(context(), {items, memory.data(), context().memory(), 400'000'001},
                                        {items, memory.data() + 1, context().memory(), 0}));
}

}  // namespace
}  // namespace muster::tests
