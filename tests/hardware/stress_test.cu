// What only a real GPU shows: streams that run at once, memory that runs out, and which code was loaded. The
// first two run if MUSTER_TEST_HARDWARE is 1, and want the GPU to themselves.

#include <cuda_runtime.h>

#include <future>
#include <latch>

#include "conformance/suite.hpp"
#include "muster/detail/call.hpp"
#include "support/environment.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

class stress_test : public conformance_test {
 protected:
  void SetUp() override {
    if (!is_switched_on("MUSTER_TEST_HARDWARE")) GTEST_SKIP() << "set MUSTER_TEST_HARDWARE=1 to run it";
    conformance_test::SetUp();
  }
};

using Stress = stress_test;
constexpr std::array gpu_only{backend::cuda};
INSTANTIATE_TEST_SUITE_P(, Stress, testing::ValuesIn(pairings(gpu_only, any_operation)),
                         testing::PrintToStringParamName());

testing::AssertionResult repeats_itself(trial& attempt, std::uint64_t repeats, std::latch& all_ready) {
  all_ready.arrive_and_wait();
  attempt.run();
  if (auto result = attempt.matches_reference(); !result) return result;
  const bytes first = attempt.snapshot();
  for (std::uint64_t run = 1; run < repeats; ++run) {
    attempt.reset_output();
    attempt.run();
    if (const bytes again = attempt.snapshot(); again != first)
      return same_items(again, first) << " in run " << run;
  }
  return testing::AssertionSuccess();
}

// Each stream has its own thread, context and data, so a result that strays into another shows.
TEST_P(Stress, EightStreamsAtOnceRepeatTheirBytes) {
  constexpr std::uint32_t streams = 8;
  const std::uint64_t repeats = number_from("MUSTER_TEST_REPEATS", 1000);
  std::vector<std::unique_ptr<cuda_context>> contexts;
  std::vector<std::unique_ptr<trial>> attempts;
  for (std::uint32_t stream = 0; stream < streams; ++stream) {
    const scene setting{
        .size = scaled({300, 200, stream % 2 == 0 ? 1 : 2}), .seed = stream, .capacity = 4000};
    attempts.push_back(
        std::make_unique<trial>(*contexts.emplace_back(make_context_with_own_stream()), subject(), setting));
  }
  std::latch all_ready{streams};
  std::vector<std::future<testing::AssertionResult>> results;
  results.reserve(streams);
  for (const std::unique_ptr<trial>& attempt : attempts)
    results.push_back(
        std::async(std::launch::async, [&] { return repeats_itself(*attempt, repeats, all_ready); }));
  for (auto& result : results) EXPECT_TRUE(result.get());
}

// Allocates in halving sizes, each until the library refuses it.
std::vector<array<std::byte>> take_all_memory(cuda_context& gpu) {
  std::vector<array<std::byte>> taken;
  for (std::int64_t size = max_items; size > 0; size /= 2) {
    std::optional<error> refusal;
    while (!refusal) refusal = error_from([&] { taken.emplace_back(gpu, size); });
    EXPECT_TRUE(is_error(error_code::out_of_memory, refusal));
  }
  return taken;
}

using StressCuda = cuda_test;

TEST_F(StressCuda, RunningOutOfMemoryIsAnErrorThatLeavesEachContextUsable) {
  if (!is_switched_on("MUSTER_TEST_HARDWARE")) GTEST_SKIP() << "set MUSTER_TEST_HARDWARE=1 to run it";
  struct both_trials {
    std::unique_ptr<cuda_context> context = make_context_with_own_stream();
    std::unique_ptr<trial> warm;
    std::unique_ptr<trial> cold;
  };
  std::vector<both_trials> all(all_operations().size());
  for (auto next = all.begin(); const operation& subject : all_operations()) {
    const scene setting{.size = subject.scaled({160, 70, 2})};
    next->warm = std::make_unique<trial>(gpu(), subject, setting);
    next->warm->run();
    next->warm->reset_output();
    next->cold = std::make_unique<trial>(*next->context, subject, setting);
    ++next;
  }

  std::vector<array<std::byte>> taken = take_all_memory(gpu());
  EXPECT_ERROR(out_of_memory, cuda_context{});
  std::size_t refused = 0;
  for (const both_trials& each : all) {
    if (const std::optional<error> refusal = error_from([&] { each.cold->run(); })) {
      ++refused;
      EXPECT_TRUE(is_error(error_code::out_of_memory, refusal));
      EXPECT_TRUE(each.cold->output_is_untouched());
    }
    each.warm->run();
    EXPECT_TRUE(each.warm->matches_reference());
  }
  EXPECT_GT(refused, all.size() / 2) << "most operations need scratch";

  taken.clear();
  for (const both_trials& each : all) {
    each.cold->reset_output();
    each.cold->run();
    EXPECT_TRUE(each.cold->matches_reference());
  }
}

__global__ void do_nothing() {}

TEST_F(StressCuda, PortableBuildRunsTuringsCode) {
  if (!is_switched_on("MUSTER_TEST_PORTABLE"))
    GTEST_SKIP() << "set MUSTER_TEST_PORTABLE=1 in the portable build";
  cudaFuncAttributes compiled{};
  require_success(cudaFuncGetAttributes(&compiled, do_nothing));
  EXPECT_EQ(compiled.ptxVersion, 75);
  EXPECT_FALSE((detail::call{gpu(), "test"}.gpu().can_start_early));
}

}  // namespace
}  // namespace muster::tests
