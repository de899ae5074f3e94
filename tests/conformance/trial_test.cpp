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

// Otherwise an adapter could pass every test by finding nothing.
TEST(Trial, EveryListOperationFindsSomethingInOneHit) {
  cpu_context cpu{1};
  for (const operation& subject : all_operations()) {
    if (!subject.output.is_list()) continue;
    EXPECT_GT((trial{cpu, subject, {.fill = content::one_hit}}.expected_count()), 0) << subject.name;
  }
}

}  // namespace
}  // namespace muster::tests
