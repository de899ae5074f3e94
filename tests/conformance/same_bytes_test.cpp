// Promise 1: results, order included, are the same on every run, back end and thread count.

#include <array>

#include "conformance/suite.hpp"
#include "muster/detail/call.hpp"
#include "support/instruction_sets.hpp"

namespace muster::tests {
namespace {

MUSTER_CONFORMANCE_SUITE(SameBytes, all_backends, any_operation);

TEST_P(SameBytes, AtEveryDensity) {
  for (const content fill :
       {content::noise, content::sparse, content::no_hit, content::one_hit, content::all_hit}) {
    ASSERT_TRUE(conforms({.size = scaled({211, 97}), .fill = fill}));
  }
}

TEST_P(SameBytes, OnEveryRun) {
  trial attempt{context(), subject(), {.size = scaled({160, 70, 2})}};
  for (int run = 0; run < 4; ++run) {
    attempt.reset_output();
    attempt.run();
    ASSERT_TRUE(attempt.matches_reference()) << "run " << run;
  }
}

// No public call can put chosen bytes in the scratch memory.
void fill_scratch(context& context, std::byte value) {
  const bytes dirt(context.scratch_bytes(), value);
  detail::call call{context, "fill_scratch"};
  const auto size = std::ssize(dirt);
  upload(context, host_view(dirt), array_view{call.scratch<std::byte>(size), context.memory(), size});
}

TEST_P(SameBytes, WhateverTheScratchHeld) {
  trial attempt{context(), subject(), {.size = scaled({160, 70, 2})}};
  attempt.run();
  for (const int value : {0xFF, 0x41, 0x00}) {
    fill_scratch(context(), static_cast<std::byte>(value));
    attempt.reset_output();
    attempt.run();
    ASSERT_TRUE(attempt.matches_reference()) << "scratch filled with " << value;
  }
}

TEST_P(SameBytes, OnALargeInputWithinItsScratchLimit) {
  const extent size = scaled({1543, 1381});
  ASSERT_TRUE(conforms({.size = size}));
  if (const auto limit = subject().scratch_bytes_per_item) {
    EXPECT_LE(static_cast<double>(context().scratch_bytes()), *limit * static_cast<double>(item_count(size)));
  }
}

TEST_P(SameBytes, OnALargeUnalignedMaskedBatch) {
  EXPECT_TRUE(conforms({.size = scaled({701, 433, 3}),
                        .fill = content::sparse,
                        .input = {.offset = 3, .row_padding = 6},
                        .mask = masking::per_frame,
                        .mask_layout = {.offset = 5, .row_padding = 1},
                        .output = {.offset = 1, .row_padding = 3}}));
}

MUSTER_BACKEND_SUITE(SharedContext);

TEST_P(SharedContext, NoOperationDisturbsTheNext) {
  for (const operation& subject : all_operations()) {
    EXPECT_TRUE(conforms(context(), subject, {.size = subject.scaled({131, 83})}));
  }
  for (auto subject = all_operations().rbegin(); subject != all_operations().rend(); ++subject) {
    EXPECT_TRUE(conforms(context(), *subject, {.size = subject->scaled({90, 41, 2}), .seed = 2}));
  }
}

constexpr std::array one_thread{backend::cpu_one_thread};
MUSTER_CONFORMANCE_SUITE(InstructionSets, one_thread, any_operation);

TEST_P(InstructionSets, AllGiveTheSameBytes) {
  const std::vector<std::int64_t> targets = instruction_sets();
  ASSERT_FALSE(targets.empty());
  for (const std::int64_t target : targets) {
    SCOPED_TRACE(name_of_target(target));
    const only_target chosen{target};
    ASSERT_TRUE(conforms({.size = {333, 60}, .fill = content::sparse}));
    ASSERT_TRUE(conforms({.size = {333, 20}, .fill = content::all_hit, .capacity = 101}));
    for (const int width : {7, 15, 22, 38, 64, 70, 71, 135, 300}) {
      for (const fence fenced : {fence::before_rows, fence::after_rows}) {
        ASSERT_TRUE(conforms({.size = {width, 12},
                              .input = {.fenced = fenced},
                              .mask = width % 2 == 0 ? masking::shared : masking::none,
                              .mask_layout = {.fenced = fenced},
                              .output = {.fenced = fenced}}));
      }
    }
  }
}

}  // namespace
}  // namespace muster::tests
