// What select, vote and for_each promise to the user's own function.

#include <numeric>

#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/either.cuh"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

// Counts its calls for each item. A value is its own index.
struct count_calls {
  std::uint64_t* calls;
  extent size;

  MUSTER_HOST_DEVICE bool operator()(std::int64_t index) const {
    either::add(calls[index], 1);
    return index % 3 == 0;
  }
  MUSTER_HOST_DEVICE bool operator()(int x, int y, int frame) const {
    return (*this)((std::int64_t{frame} * size.height + y) * size.width + x);
  }
};

// Numbered items, in each form of input.
class call_counting_test : public backend_test {
 protected:
  static constexpr extent size{173, 59, 2};
  static constexpr int frame_items = size.width * size.height;
  static constexpr int total = frame_items * size.batch;

  void SetUp() override {
    backend_test::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    std::vector<std::uint32_t> numbers(total);
    std::iota(numbers.begin(), numbers.end(), 0U);
    values_ = upload(context(), host_view(numbers));
    calls_ = {context(), total};
  }

  [[nodiscard]] array_view<std::uint32_t> values() const { return values_; }

  [[nodiscard]] count_calls fresh_counter() const {
    const std::vector<std::uint64_t> zeros(total);
    upload(context(), host_view(zeros), calls_);
    return {calls_.data(), size};
  }

  [[nodiscard]] testing::AssertionResult calls_are(const std::vector<std::uint64_t>& expected) const {
    return same_items(download_sync(context(), calls_), expected);
  }

 private:
  array<std::uint32_t> values_;
  array<std::uint64_t> calls_;
};

using OncePerItem = call_counting_test;
INSTANTIATE_TEST_SUITE_P(, OncePerItem, testing::ValuesIn(all_backends), testing::PrintToStringParamName());

// The outputs are too short, which must not stop the testing.
TEST_P(OncePerItem, OfAnArrayOrCount) {
  const std::vector<std::uint64_t> once(total, 1);
  const list<std::uint32_t> output{context(), 100};
  either::select(context(), values(), output, fresh_counter());
  EXPECT_TRUE(calls_are(once)) << "values";
  either::select_indices(context(), values(), output, fresh_counter());
  EXPECT_TRUE(calls_are(once)) << "indices";
  either::select_indices(context(), total, output, fresh_counter());
  EXPECT_TRUE(calls_are(once)) << "count";
}

TEST_P(OncePerItem, ThatAListStores) {
  const std::vector<list_state> counts{{.found = 4099}, {.found = frame_items + 1}};
  const array<list_state> states = upload(context(), host_view(counts));
  const list_view<std::uint32_t> input{values().data(), states.data(), states.memory(), frame_items, 2};
  std::vector<std::uint64_t> stored(total, 1);
  std::fill(stored.begin() + 4099, stored.begin() + frame_items, 0);

  const list<std::uint32_t> output{context(), 100, 2};
  either::select(context(), input, output, fresh_counter());
  EXPECT_TRUE(calls_are(stored)) << "values";
  either::select_indices(context(), input, output, fresh_counter());
  EXPECT_TRUE(calls_are(stored)) << "indices";
}

TEST_P(OncePerItem, ThatTheMaskAdmits) {
  const std::vector<std::uint8_t> admits = noise<std::uint8_t>(total, 1, 2).pixels;
  const std::vector<std::uint64_t> admitted{admits.begin(), admits.end()};
  const image<std::uint8_t> mask = upload(context(), image_view{admits.data(), memory_kind::host, size});
  const image_view<std::uint32_t> pixels{values().data(), values().memory(), size};

  const list<point> points{context(), 100, 2};
  const list<std::uint32_t> kept_values{context(), 100, 2};
  either::select(context(), pixels.extent(), points, fresh_counter(), {.mask = mask});
  EXPECT_TRUE(calls_are(admitted)) << "extent";
  either::select(context(), pixels, points, fresh_counter(), {.mask = mask});
  EXPECT_TRUE(calls_are(admitted)) << "points";
  either::select(context(), pixels, kept_values, fresh_counter(), {.mask = mask});
  EXPECT_TRUE(calls_are(admitted)) << "values";
}

// It has no default constructor.
template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) record {
  explicit record(random_numbers& random) {
    for (std::uint8_t& value : data) value = static_cast<std::uint8_t>(random.next());
  }

  std::uint8_t data[Size]{};
};

struct starts_odd {
  template <class Record>
  MUSTER_HOST_DEVICE bool operator()(const Record& item) const {
    return item.data[0] % 2 == 1;
  }
};

template <std::size_t Size, std::size_t Alignment>
void expect_records_selected(context& context) {
  using item = record<Size, Alignment>;
  random_numbers random{Size};
  std::vector<item> items;
  std::vector<item> expected;
  for (int index = 0; index < 20'011; ++index) {
    if (starts_odd{}(items.emplace_back(random)) && index > 0) expected.push_back(items.back());
  }
  const array<item> input = upload(context, host_view(items));
  const list<item> output{context, std::ssize(expected)};
  either::select(context, input.slice(1, input.size() - 1), output, starts_odd{});
  EXPECT_TRUE(same_items(output.fetch_sync(context), expected)) << Size << " bytes";
}

MUSTER_BACKEND_SUITE(UsersCode);

TEST_P(UsersCode, SelectsValuesOfAnySize) {
  expect_records_selected<1, 1>(context());
  expect_records_selected<3, 1>(context());
  expect_records_selected<8, 8>(context());
  expect_records_selected<12, 4>(context());
  expect_records_selected<32, 32>(context());
  expect_records_selected<100, 4>(context());
}

struct on_diagonal {
  MUSTER_HOST_DEVICE bool operator()(int x, int y) const { return x == y + 1; }
};

TEST_P(UsersCode, TestOfAPositionMayLeaveOutTheFrame) {
  const list<point> points{context(), 3, 2};
  either::select(context(), extent{3, 40, 2}, points, on_diagonal{});
  for (const int frame : {0, 1})
    EXPECT_TRUE(same_items(points.frame(frame).fetch_sync(context()), {{1, 0}, {2, 1}}));
}

// Scatters votes over the bins and a little past both ends.
struct scatter_votes {
  int bins;
  int votes_per_item;
  std::uint32_t weight;

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t bin(std::int64_t index, int round) const {
    return (index * 7919 + round) % (bins + 4) - 2;
  }
  MUSTER_HOST_DEVICE void operator()(std::int64_t index, ballot& votes) const {
    for (int round = 0; round < votes_per_item; ++round) votes.add(bin(index, round), weight);
  }
};

// With `accumulate`, votes twice.
testing::AssertionResult votes_match(context& context, std::int64_t count, const scatter_votes& voter,
                                     bool accumulate = false) {
  bin_totals expected{.counts = std::vector<std::uint64_t>(static_cast<std::size_t>(voter.bins))};
  for (std::int64_t index = 0; index < count; ++index) {
    for (int round = 0; round < voter.votes_per_item; ++round) {
      reference::add_votes(expected, voter.bin(index, round),
                           std::uint64_t{voter.weight} * (accumulate ? 2 : 1));
    }
  }
  const bin_counts counts{context, voter.bins};
  either::vote(context, count, counts, voter);
  either::vote(context, count, counts, voter, {.accumulate = accumulate});
  return same_totals(counts.fetch_sync(context), expected)
         << "; " << voter.bins << " bins, weight " << voter.weight;
}

TEST_P(UsersCode, VotesNoneOrManyTimesForAnItem) {
  for (const int votes_per_item : {0, 1, 180})
    EXPECT_TRUE(votes_match(context(), 2000, {100, votes_per_item, 1}));
}

TEST_P(UsersCode, VotesAddToEarlierCountsIfAsked) {
  EXPECT_TRUE(votes_match(context(), 2000, {100, 2, 3}, true));
}

TEST_P(UsersCode, VoteWeightsPassThirtyTwoBits) {
  for (const std::uint32_t weight : {0U, 1U << 20, (1U << 23) - 1, 1U << 31, UINT32_MAX}) {
    EXPECT_TRUE(votes_match(context(), 3000, {1, 40, weight}));
  }
}

TEST_P(UsersCode, VotesIntoALargeNumberOfBins) {
  for (const int bins : {12'289, 60'000, (1 << 22) + 100'000})
    EXPECT_TRUE(votes_match(context(), 30'000, {bins, 2, 1}));
}

// Cut to 32 bits, each of these would be bin 0.
struct vote_far_away {
  MUSTER_HOST_DEVICE void operator()(int /*x*/, int /*y*/, ballot& votes) const {
    votes.add(INT64_MIN);
    votes.add(std::int64_t{1} << 32, 2);
  }
};

TEST_P(UsersCode, VotesForFarBinsAreBelowOrAbove) {
  const bin_counts counts{context(), 1};
  either::vote(context(), extent{5, 7}, counts, vote_far_away{});
  EXPECT_TRUE(same_totals(counts.fetch_sync(context()), {.counts = {0}, .below = 35, .above = 70}));
}

struct vote_with_wide_weights {
  MUSTER_HOST_DEVICE void operator()(int /*x*/, int /*y*/, ballot& votes) const {
    votes.add(0, std::int64_t{1} << 32);
    votes.add(1, 3);
    votes.add(1, -1);
  }
};

template <class Bin, class Weight>
constexpr bool can_vote = requires(ballot& votes) { votes.add(Bin{}, Weight{}); };
static_assert(can_vote<int, int> && !can_vote<float, int> && !can_vote<int, double>);

TEST_P(UsersCode, VoteWeightsMayBeWideOrNegative) {
  const bin_counts counts{context(), 2};
  either::vote(context(), extent{5, 7}, counts, vote_with_wide_weights{});
  EXPECT_TRUE(same_totals(counts.fetch_sync(context()), {.counts = {std::uint64_t{35} << 32, 70}}));
}

struct negate {
  MUSTER_HOST_DEVICE void operator()(int& item) const { item = -item; }
};

struct add_index {
  MUSTER_HOST_DEVICE void operator()(int& item, std::int64_t index) const { item += static_cast<int>(index); }
};

TEST_P(UsersCode, ForEachChangesOnlyStoredItems) {
  const std::vector<int> earlier{1, 1, 1, 1, 1};
  const std::vector<int> numbers{10, 20, 30};
  const list<int> items{context(), 5};
  upload(context(), host_view(earlier), items);
  upload(context(), host_view(numbers), items);
  either::for_each(context(), items, negate{});
  either::for_each(context(), items, add_index{});
  EXPECT_TRUE(same_items(download_sync(context(), array_view{items.data(), items.memory(), 5}),
                         {-10, -19, -28, 1, 1}));
}

TEST_P(UsersCode, ForEachMarksTheListOrEveryChannelThatItFeeds) {
  const std::vector<int> numbers{1, 2, 3};
  const list<int> items{context(), 2, 2};
  upload(context(), host_view(numbers), items.frame(1));

  const list<point> fed_list{context(), 0, 2};
  either::for_each(context(), items, negate{}, {.feeds = fed_list});
  EXPECT_TRUE(same_items(fed_list.states_sync(context()), {{}, {.incomplete = 1}}));

  const bin_counts fed_counts{context(), 1, 2, 2};
  either::for_each(context(), items, negate{}, {.feeds = fed_counts});
  for (const int frame : {0, 1}) {
    for (const int channel : {0, 1}) {
      EXPECT_TRUE(same_totals(fed_counts.frame(frame).channel(channel).fetch_partial_sync(context()),
                              {.counts = {0}, .incomplete = frame == 1}));
    }
  }
}

}  // namespace
}  // namespace muster::tests
