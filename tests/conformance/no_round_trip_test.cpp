// Promise 2: a GPU call enqueues on the caller's stream and returns, and can be captured in a graph.

#include <array>

#include "conformance/suite.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

constexpr std::array gpu_only{backend::cuda};
MUSTER_CONFORMANCE_SUITE(NoRoundTrip, gpu_only, any_operation);

scene two_frames(const operation& subject) { return {.size = subject.scaled({160, 70, 2})}; }

TEST_P(NoRoundTrip, ReturnsWhileItsStreamIsBlocked) {
  if (!launches_are_asynchronous()) GTEST_SKIP() << "even a plain launch waits here";
  trial attempt{gpu(), subject(), two_frames(subject())};
  attempt.run();
  attempt.load(content::noise, 2);
  gpu().sync();

  EXPECT_TRUE(returns_while_blocked(gpu(), [&] { attempt.run(); }));
  EXPECT_TRUE(attempt.matches_reference());
}

TEST_P(NoRoundTrip, GraphReplaysOnNewData) {
  trial attempt{gpu(), subject(), two_frames(subject())};
  attempt.run();
  attempt.reset_output();
  const graph captured{gpu(), [&] { attempt.run(); }};
  ASSERT_TRUE(attempt.output_is_untouched()) << "some work went round the capture";

  const std::array<std::pair<content, history>, 6> replays{{{content::no_hit, history::empty},
                                                            {content::one_hit, history::partly_full},
                                                            {content::all_hit, history::full},
                                                            {content::noise, history::overflowed},
                                                            {content::sparse, history::partly_full},
                                                            {content::no_hit, history::full}}};
  std::uint32_t seed = 1;
  for (const auto& [fill, input_list] : replays) {
    attempt.load(fill, ++seed, input_list);
    captured.replay();
    ASSERT_TRUE(attempt.matches_reference());
  }
}

TEST_P(NoRoundTrip, ColdCaptureIsRefusedOnlyIfScratchMustGrow) {
  const trial rehearsal{gpu(), subject(), two_frames(subject())};
  rehearsal.run();
  const bool needs_scratch = gpu().scratch_bytes() > 0;

  const std::unique_ptr<cuda_context> cold = make_context_with_own_stream();
  const trial attempt{*cold, subject(), two_frames(subject())};
  if (needs_scratch) {
    EXPECT_ERROR(capture, graph{*cold, [&] { attempt.run(); }});
    EXPECT_TRUE(attempt.output_is_untouched());
    attempt.run();
  } else {
    const graph captured{*cold, [&] { attempt.run(); }};
    captured.replay();
    cold->sync();
  }
  EXPECT_TRUE(attempt.matches_reference());
}

TEST_P(NoRoundTrip, GraphSurvivesLaterGrowth) {
  trial attempt{gpu(), subject(), {.mask = masking::shared}};
  attempt.run();
  const graph captured{gpu(), [&] { attempt.run(); }};
  ASSERT_TRUE(conforms({.size = scaled({200, 150, 3})}));

  // This could take the place of the outgrown block, had that been freed.
  const bytes filler(gpu().scratch_bytes() / 8, poison);
  const array<std::byte> newcomer = upload(gpu(), host_view(filler));
  attempt.load(content::noise, 2);
  captured.replay();
  EXPECT_TRUE(attempt.matches_reference());
  EXPECT_TRUE(same_items(download_sync(gpu(), newcomer.view()), filler));
}

TEST_P(NoRoundTrip, RunsOnTheDefaultStreamToo) {
  cuda_context on_default_stream;
  EXPECT_TRUE(tests::conforms(on_default_stream, subject(), {}));
}

}  // namespace
}  // namespace muster::tests
