// The suite itself must notice a faulty operation.

#include "conformance/trial.hpp"

#include <utility>

namespace muster::tests {
namespace {

// The first adapter selects the points of a byte image.
const operation& sound() { return all_operations().front(); }

template <void (*Spoil)(const arguments&)>
testing::AssertionResult conforms_when_spoiled() {
  operation faulty = sound();
  faulty.run = [](context& context, const arguments& call) {
    sound().run(context, call);
    Spoil(call);
  };
  cpu_context cpu{1};
  return conforms(cpu, faulty, {.capacity = 10});
}

void do_nothing(const arguments& /*call*/) {}
void swap_two(const arguments& call) {
  std::swap(call.output_list<point>()[8], call.output_list<point>()[9]);
}
void cap_the_count(const arguments& call) { call.output_states->found = 10; }
void mark_incomplete(const arguments& call) { call.output_states->incomplete = 1; }
void write_past_capacity(const arguments& call) { call.output_list<point>()[10] = {}; }

TEST(Trial, NoticesEachKindOfFault) {
  EXPECT_TRUE(conforms_when_spoiled<do_nothing>());
  EXPECT_FALSE(conforms_when_spoiled<swap_two>());
  EXPECT_FALSE(conforms_when_spoiled<cap_the_count>());
  EXPECT_FALSE(conforms_when_spoiled<mark_incomplete>());
  EXPECT_FALSE(conforms_when_spoiled<write_past_capacity>());
}

// Copies the input to an image, and then does one more thing.
template <void (*Spoil)(image_view<std::uint8_t>)>
testing::AssertionResult copy_conforms_when_spoiled() {
  const auto run = [](context& context, const arguments& call) {
    upload(context, call.input_image<std::uint8_t>(), call.output_image<std::uint8_t>());
    Spoil(call.output_image<std::uint8_t>());
  };
  const auto expected = [](const input_frame& frame) {
    return bytes(frame.items.begin(), frame.items.end());
  };
  cpu_context cpu{1};
  return conforms(
      cpu, {"Copy", reads<std::uint8_t>(input_kind::image), fills_image<std::uint8_t>(), run, expected},
      {.size = {9, 5, 2}, .output = {.offset = 1, .row_padding = 1}});
}

void leave_alone(image_view<std::uint8_t> /*image*/) {}
void leave_the_last_pixel_out(image_view<std::uint8_t> image) {
  image(8, 4, 1) = std::to_integer<std::uint8_t>(poison);
}
void write_past_a_row(image_view<std::uint8_t> image) { image(9, 2) = 0; }
void write_before_the_image(image_view<std::uint8_t> image) { image(-1, 0) = 0; }

TEST(Trial, NoticesEachKindOfFaultInAnImage) {
  EXPECT_TRUE(copy_conforms_when_spoiled<leave_alone>());
  EXPECT_FALSE(copy_conforms_when_spoiled<leave_the_last_pixel_out>());
  EXPECT_FALSE(copy_conforms_when_spoiled<write_past_a_row>());
  EXPECT_FALSE(copy_conforms_when_spoiled<write_before_the_image>());
}

// Otherwise an adapter could pass every test by finding nothing.
TEST(Trial, EveryOperationFindsSomething) {
  cpu_context cpu{1};
  for (const operation& subject : all_operations()) {
    for (const scene& setting : {scene{.fill = content::one_hit},
                                 {.fill = content::sparse},
                                 {.size = {53, 10}},
                                 {.size = {80, 21}, .mask = masking::shared}}) {
      const trial attempt{cpu, subject, setting};
      EXPECT_NE(attempt.expected(), bytes(attempt.expected().size())) << subject.name << " on " << setting;
    }
  }
}

}  // namespace
}  // namespace muster::tests
