// Promise 5: contexts don't interfere, and each owns scratch that a warm call doesn't grow.

#include <future>

#include "conformance/suite.hpp"

namespace muster::tests {
namespace {

MUSTER_CONFORMANCE_SUITE(NoGlobalState, all_backends, any_operation);

testing::AssertionResult conforms_repeatedly(backend which, const operation& subject, const scene& setting) {
  const std::unique_ptr<context> own = make_context(which);
  trial attempt{*own, subject, setting};
  for (int run = 0; run < 5; ++run) {
    attempt.reset_output();
    attempt.run();
    if (auto result = attempt.matches_reference(); !result) return result << "\nin run " << run;
  }
  return testing::AssertionSuccess();
}

TEST_P(NoGlobalState, TwoThreadsEachGetWhatTheyGetAlone) {
  auto other = std::async(std::launch::async, [pair = GetParam(), size = scaled({150, 90})] {
    return conforms_repeatedly(pair.which, *pair.subject, {.size = size, .seed = 2});
  });
  EXPECT_TRUE(conforms_repeatedly(GetParam().which, subject(), {.size = scaled({91, 70, 2}), .seed = 3}));
  EXPECT_TRUE(other.get());
}

TEST_P(NoGlobalState, TwoContextsTakeTurnsWithoutWaiting) {
  const std::unique_ptr<muster::context> other = make_context(GetParam().which);
  const trial first{context(), subject(), {.size = scaled({150, 90}), .seed = 2}};
  const trial second{*other, subject(), {.size = scaled({91, 70, 2}), .seed = 3}};
  first.run();
  second.run();
  EXPECT_TRUE(first.matches_reference());
  EXPECT_TRUE(second.matches_reference());
}

TEST_P(NoGlobalState, WarmCallDoesNotGrowScratchWhateverTheData) {
  trial attempt{context(),
                subject(),
                {.size = scaled({150, 60}), .fill = content::no_hit, .input_list = history::empty}};
  attempt.run();
  const std::size_t warm = context().scratch_bytes();
  for (const content fill : {content::noise, content::all_hit}) {
    attempt.load(fill, 2, history::full);
    attempt.run();
    EXPECT_EQ(context().scratch_bytes(), warm);
  }
}

}  // namespace
}  // namespace muster::tests
