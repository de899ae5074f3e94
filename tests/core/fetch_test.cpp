// The ways to bring a list or counts to the host, and what each does about lost items.

#include <numeric>
#include <string>

#include "muster/select.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

// Three slots in each frame, which hold 1, 2, 3 and so on.
list<int> list_in_state(context& context, const std::vector<list_state>& states) {
  list<int> items{context, 3, static_cast<int>(states.size())};
  std::vector<int> numbers(3 * states.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  upload(context, host_view(numbers), array_view{items.data(), items.memory(), std::ssize(numbers)});
  upload(context, host_view(states), array_view{items.states(), items.memory(), std::ssize(states)});
  return items;
}

MUSTER_BACKEND_SUITE(Fetch);

TEST_P(Fetch, OverflowNamesTheCapacityNeeded) {
  const list<int> items = list_in_state(context(), {{.found = 5'000'000'001}});
  const std::optional<error> failure = error_from([&] { return items.fetch_sync(context()); });
  ASSERT_TRUE(is_error(error_code::overflow, failure));
  EXPECT_TRUE(failure && std::string{failure->what()}.find("5000000001") != std::string::npos);

  const partial_list<int> part = items.fetch_partial_sync(context());
  EXPECT_TRUE(same_items(part.items, {1, 2, 3}));
  EXPECT_EQ(part.found, 5'000'000'001U);
  EXPECT_FALSE(part.incomplete);
  EXPECT_FALSE(part.whole());
  EXPECT_TRUE(list_in_state(context(), {{.found = 3}}).fetch_partial_sync(context()).whole());
}

TEST_P(Fetch, IncompleteListNeedsThePartialForm) {
  const list<int> items = list_in_state(context(), {{.found = 2, .incomplete = 1}});
  EXPECT_ERROR(incomplete, items.fetch_sync(context()));
  const partial_list<int> part = items.fetch_partial_sync(context());
  EXPECT_TRUE(same_items(part.items, {1, 2}));
  EXPECT_TRUE(part.incomplete);
}

TEST_P(Fetch, BatchComesWholeOrByFrame) {
  const list<int> items = list_in_state(context(), {{.found = 3}, {}, {.found = 1}});
  EXPECT_EQ(items.fetch_batch_sync(context()), (std::vector<std::vector<int>>{{1, 2, 3}, {}, {7}}));
  EXPECT_TRUE(same_items(items.frame(2).fetch_sync(context()), {7}));
  EXPECT_ERROR(invalid_argument, items.fetch_sync(context()));
  EXPECT_ERROR(invalid_argument, items.fetch_partial_sync(context()));
  EXPECT_ERROR(overflow, list_in_state(context(), {{}, {.found = 4}}).fetch_batch_sync(context()));
  EXPECT_ERROR(incomplete, list_in_state(context(), {{}, {.incomplete = 1}}).fetch_batch_sync(context()));
}

TEST_P(Fetch, ClearEmptiesOnlyTheFramesGiven) {
  const list<int> items =
      list_in_state(context(), {{.found = 1}, {.found = 9, .incomplete = 1}, {.found = 2}});
  clear(context(), items.frame(1));
  EXPECT_TRUE(same_items(items.states_sync(context()), {{.found = 1}, {}, {.found = 2}}));
  clear(context(), items);
  EXPECT_TRUE(same_items(items.states_sync(context()), std::vector<list_state>(3)));
}

TEST_P(Fetch, UploadPastCapacityOnlyCounts) {
  const list<int> items = list_in_state(context(), {{.incomplete = 1}, {.found = 3}});
  const std::vector<int> numbers{10, 20, 30, 40, 50};
  upload(context(), host_view(numbers), items.frame(0));
  EXPECT_TRUE(same_items(items.states_sync(context()), {{.found = 5}, {.found = 3}}));
  EXPECT_TRUE(same_items(items.frame(0).fetch_partial_sync(context()).items, {10, 20, 30}));
  EXPECT_TRUE(same_items(items.frame(1).fetch_sync(context()), {4, 5, 6}));
}

TEST_P(Fetch, CountsComeWholeOrByFrameAndChannel) {
  const std::vector<std::uint64_t> rows{1, 2, 3, 4, 0, 5, 0, 0, 0, 0, 6, 0, 0, 0, 0, 7, 0, 0, 0, 1};
  const array<std::uint64_t> words = upload(context(), host_view(rows));
  const bin_counts_view counts{words.data(), words.memory(), 1, 2, 2};
  EXPECT_TRUE(same_totals(counts.frame(0).channel(0).fetch_sync(context()),
                          {.counts = {1}, .below = 2, .above = 3, .nan = 4}));
  EXPECT_TRUE(same_totals(counts.frame(0).fetch_batch_sync(context()).at(1), {.counts = {5}}));
  EXPECT_ERROR(invalid_argument, counts.frame(0).fetch_sync(context()));
  EXPECT_ERROR(invalid_argument, counts.channel(0));
  EXPECT_ERROR(incomplete, counts.fetch_batch_sync(context()));

  const bin_counts_view last = counts.frame(1).channel(1);
  EXPECT_ERROR(incomplete, last.fetch_sync(context()));
  EXPECT_TRUE(same_totals(last.fetch_partial_sync(context()), {.counts = {7}, .incomplete = true}));
  clear(context(), last);
  EXPECT_TRUE(same_totals(last.fetch_sync(context()), {.counts = {0}}));
  EXPECT_TRUE(same_totals(counts.frame(1).channel(0).fetch_sync(context()), {.counts = {6}}));
}

MUSTER_BACKEND_SUITE(Collect);

TEST_P(Collect, RetriesOnceAndKeepsTheGrownList) {
  const std::vector<int> numbers{5, 0, 6, 7, 0, 8};
  const array<int> input = upload(context(), host_view(numbers));
  int calls = 0;
  const auto keep_nonzero = [&](list_view<int> output) {
    ++calls;
    select(context(), input, output, nonzero());
  };
  list<int> kept;
  EXPECT_TRUE(same_items(collect_sync(context(), kept, keep_nonzero), {5, 6, 7, 8}));
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(same_items(collect_sync(context(), kept, keep_nonzero), {5, 6, 7, 8}));
  EXPECT_EQ(calls, 3);
}

TEST_P(Collect, LargeResultOutgrowsTheFirstGuess) {
  std::vector<int> numbers(300'000);
  std::iota(numbers.begin(), numbers.end(), 1);
  const array<int> input = upload(context(), host_view(numbers));
  const auto keep_nonzero = [&](list_view<int> output) { select(context(), input, output, nonzero()); };
  EXPECT_TRUE(same_items(collect_sync<int>(context(), keep_nonzero), numbers));
}

TEST_P(Collect, StartsFromAnEmptyList) {
  list<int> used = list_in_state(context(), {{.found = 2}});
  EXPECT_TRUE(collect_sync(context(), used, [](list_view<int> /*output*/) {}).empty());
}

TEST_P(Collect, DoesNotHideAnIncompleteResult) {
  const std::vector<list_state> lost{{.incomplete = 1}};
  EXPECT_ERROR(incomplete, collect_sync<int>(context(), [&](list_view<int> output) {
                 upload(context(), host_view(lost), array_view{output.states(), output.memory(), 1});
               }));
}

}  // namespace
}  // namespace muster::tests
