// Promise 3: a list records all that was found, and a stage fed a truncated list says so.

#include "conformance/suite.hpp"

namespace muster::tests {
namespace {

bool fills_a_list(const operation& subject) { return subject.output.is_list(); }
bool reads_an_earlier_result(const operation& subject) { return subject.input.has_history(); }

MUSTER_CONFORMANCE_SUITE(NothingLost, all_backends, fills_a_list);

TEST_P(NothingLost, ShortListKeepsTheFirstItemsAndTheTrueCount) {
  scene setting{.size = {190, 61}};
  const std::int64_t count = trial{context(), subject(), setting}.expected_count();
  ASSERT_GT(count, 40);
  for (const std::int64_t capacity :
       {std::int64_t{0}, std::int64_t{1}, std::int64_t{33}, count / 2, count - 1, count, count + 1}) {
    setting.capacity = capacity;
    ASSERT_TRUE(conforms(setting));
  }
}

TEST_P(NothingLost, BusyFrameDoesNotCrowdOutTheNext) {
  for (const std::int64_t capacity : {0, 21}) {
    ASSERT_TRUE(
        conforms({.size = scaled({67, 45, 4}), .fill = content::busy_and_idle, .capacity = capacity}));
    ASSERT_TRUE(conforms({.size = scaled({67, 45, 3}), .capacity = capacity}));
  }
}

TEST_P(NothingLost, LargeInputOverflowsMidway) {
  scene setting{.size = scaled({1000, 600})};
  setting.capacity = trial{context(), subject(), setting}.expected_count() / 3;
  EXPECT_TRUE(conforms(setting));
}

MUSTER_CONFORMANCE_SUITE(NothingLostDownstream, all_backends, reads_an_earlier_result);

TEST_P(NothingLostDownstream, OnlyFramesFedATruncatedListAreIncomplete) {
  for (const history past : {history::overflowed, history::incomplete, history::full, history::empty}) {
    ASSERT_TRUE(conforms({.size = scaled({67, 45, 3}), .input_list = past}));
  }
}

TEST_P(NothingLostDownstream, ListThatOnlyCountedMakesItsOutputIncomplete) {
  EXPECT_TRUE(conforms({.size = {0, 1, 2}, .input_list = history::overflowed, .capacity = 5}));
  EXPECT_TRUE(conforms({.size = {0, 1, 2}, .input_list = history::incomplete, .capacity = 0}));
}

TEST_P(NothingLostDownstream, OutputWithNoRoomIsStillMarked) {
  EXPECT_TRUE(conforms({.input_list = history::overflowed, .capacity = 0}));
}

}  // namespace
}  // namespace muster::tests
