// Promise 6: arguments are checked before anything is enqueued.

#include <functional>

#include "conformance/suite.hpp"

namespace muster::tests {
namespace {

// Makes calls with one argument spoiled. Each must be refused with the output untouched, and leave the
// context fit for the proper call.
class errors_test : public conformance_test {
 protected:
  void SetUp() override {
    conformance_test::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    attempt_ =
        std::make_unique<trial>(context(), subject(), scene{.size = {40, 30, 2}, .mask = masking::per_frame});
  }

  void TearDown() override {
    if (attempt_) {
      attempt_->run();
      EXPECT_TRUE(attempt_->matches_reference());
    }
    conformance_test::TearDown();
  }

  void expect_refusal(error_code code, const char* fault,
                      const std::function<void(arguments&)>& spoil) const {
    arguments call = attempt_->call();
    spoil(call);
    EXPECT_TRUE(is_error(code, error_from([&] { subject().run(context(), call); }))) << fault;
    EXPECT_TRUE(attempt_->output_is_untouched()) << fault;
  }

  [[nodiscard]] memory_kind other_memory() const {
    return context().memory() == memory_kind::host ? memory_kind::device : memory_kind::host;
  }

  [[nodiscard]] static const input_form& input() { return subject().input; }
  [[nodiscard]] static const output_form& output() { return subject().output; }

 private:
  std::unique_ptr<trial> attempt_;
};

using ErrorsFirst = errors_test;
INSTANTIATE_TEST_SUITE_P(, ErrorsFirst, testing::ValuesIn(pairings(all_backends, any_operation)),
                         testing::PrintToStringParamName());

TEST_P(ErrorsFirst, WrongMemory) {
  constexpr error_code code = error_code::wrong_memory;
  expect_refusal(code, "output", [&](arguments& call) { call.output_memory = other_memory(); });
  if (input().is_view()) {
    expect_refusal(code, "input", [&](arguments& call) { call.input_memory = other_memory(); });
  }
  if (input().has_mask()) {
    expect_refusal(code, "mask",
                   [&](arguments& call) { call.mask = {call.mask.data(), other_memory(), call.size}; });
  }
}

TEST_P(ErrorsFirst, BadOutput) {
  constexpr error_code code = error_code::invalid_argument;
  expect_refusal(code, "null", [](arguments& call) { call.output = nullptr; });
  expect_refusal(code, "a frame too many", [](arguments& call) { ++call.output_batch; });
  expect_refusal(code, "a frame too few", [](arguments& call) { --call.output_batch; });
  expect_refusal(code, "negative size", [](arguments& call) { call.capacity = -1; });
  if (output().type.alignment > 1) expect_refusal(code, "misaligned", [](arguments& call) { ++call.output; });
  if (output().is_list()) {
    expect_refusal(code, "null states", [](arguments& call) { call.output_states = nullptr; });
  }
  if (!output().is_image()) return;
  expect_refusal(code, "narrow", [](arguments& call) { --call.capacity; });
  expect_refusal(code, "short", [](arguments& call) { --call.channels; });
  expect_refusal(code, "tall", [](arguments& call) { ++call.channels; });
  expect_refusal(code, "rows that overlap", [](arguments& call) { call.output_row_stride /= 2; });
  if (output().type.alignment > 1) {
    expect_refusal(code, "misaligned rows", [](arguments& call) { ++call.output_row_stride; });
    expect_refusal(code, "misaligned frames", [](arguments& call) { ++call.output_frame_stride; });
  }
}

TEST_P(ErrorsFirst, BadInput) {
  constexpr error_code code = error_code::invalid_argument;
  expect_refusal(code, "negative size", [](arguments& call) { call.length = call.size.width = -1; });
  if (input().has_rows()) {
    expect_refusal(code, "negative height", [](arguments& call) { call.size.height = -1; });
  }
  if (input().has_mask()) {
    expect_refusal(code, "narrow mask", [](arguments& call) { call.mask = call.mask.crop(0, 0, 39, 30); });
    expect_refusal(code, "short mask", [](arguments& call) { call.mask = call.mask.crop(0, 0, 40, 29); });
    expect_refusal(code, "mask with a frame too many", [](arguments& call) {
      call.mask = {call.mask.data(), call.mask.memory(), {40, 30, 3}, 40, 0};
    });
  }
  if (!input().is_view()) return;
  expect_refusal(code, "null", [](arguments& call) { call.input = nullptr; });
  if (input().type.alignment > 1) expect_refusal(code, "misaligned", [](arguments& call) { ++call.input; });
  if (input().kind == input_kind::list) {
    expect_refusal(code, "null states", [](arguments& call) { call.input_states = nullptr; });
  }
  if (input().kind != input_kind::image) return;
  expect_refusal(code, "rows that overlap", [](arguments& call) { call.row_stride /= 2; });
  expect_refusal(code, "stride past all memory", [](arguments& call) { call.row_stride = INT64_MIN; });
  if (input().type.alignment > 1) {
    expect_refusal(code, "misaligned rows", [](arguments& call) { ++call.row_stride; });
    expect_refusal(code, "misaligned frames", [](arguments& call) { ++call.frame_stride; });
  }
}

TEST_P(ErrorsFirst, SizeLimits) {
  constexpr error_code code = error_code::too_large;
  if (input().has_rows()) {
    // With one row repeated, and no mask, the size is the only fault.
    const auto resize = [](arguments& call, extent size) {
      call.size = size;
      call.row_stride = call.frame_stride = 0;
      call.mask = {};
    };
    expect_refusal(code, "width", [&](arguments& call) { resize(call, {input().longest_side + 1, 1, 2}); });
    expect_refusal(code, "height", [&](arguments& call) { resize(call, {1, input().longest_side + 1, 2}); });
    expect_refusal(code, "area", [](arguments& call) { call.size = {1 << 20, 1 << 20, 2}; });
  } else if (input().kind != input_kind::counts) {
    expect_refusal(code, "length", [](arguments& call) { call.length = max_items + 1; });
    expect_refusal(code, "length that overflows in bytes", [](arguments& call) { call.length = INT64_MAX; });
  }
  if (input().has_frames()) {
    expect_refusal(code, "batch",
                   [](arguments& call) { call.output_batch = call.size.batch = max_batch + 1; });
  }
  if (output().is_list()) {
    expect_refusal(code, "capacity", [](arguments& call) { call.capacity = max_items + 1; });
  }
}

using OverlapFirst = errors_test;

bool reads_memory(const operation& subject) { return subject.input.kind != input_kind::count; }

INSTANTIATE_TEST_SUITE_P(, OverlapFirst, testing::ValuesIn(pairings(all_backends, reads_memory)),
                         testing::PrintToStringParamName());

TEST_P(OverlapFirst, OutputOnTopOfAnInput) {
  constexpr error_code code = error_code::overlap;
  if (input().is_view()) {
    expect_refusal(code, "output on the input", [](arguments& call) { call.output = call.input + 16; });
  }
  if (output().is_image() && !subject().works_in_place) {
    expect_refusal(code, "in place", [](arguments& call) { call.output = call.input; });
  }
  if (input().is_view() && output().is_list()) {
    expect_refusal(code, "states on the input",
                   [](arguments& call) { call.output_states = reinterpret_cast<list_state*>(call.input); });
  }
  if (input().kind == input_kind::list && output().is_list()) {
    expect_refusal(code, "states on states", [](arguments& call) { call.output_states = call.input_states; });
  }
  if (input().has_mask()) {
    expect_refusal(code, "mask on the output", [](arguments& call) {
      call.mask = {reinterpret_cast<const std::uint8_t*>(call.output), call.output_memory, {40, 30}, 0};
    });
  }
}

using OverlapWithItself = errors_test;

INSTANTIATE_TEST_SUITE_P(, OverlapWithItself, testing::ValuesIn(pairings(all_backends, fills_an_image)),
                         testing::PrintToStringParamName());

TEST_P(OverlapWithItself, OutputPixelsThatShareMemory) {
  constexpr error_code code = error_code::overlap;
  expect_refusal(code, "one row", [](arguments& call) { call.output_row_stride = 0; });
  expect_refusal(code, "one frame", [](arguments& call) { call.output_frame_stride = 0; });
  expect_refusal(code, "frames that share a row",
                 [](arguments& call) { call.output_frame_stride -= call.output_row_stride; });
}

}  // namespace
}  // namespace muster::tests
