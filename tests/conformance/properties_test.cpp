// Every operation on scenes that RapidCheck makes up, and shrinks if they fail.

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "conformance/suite.hpp"

namespace muster::tests {
namespace {

// At full size from the first case on, since there are few cases.
int any_below(int limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); }

template <class Enum>
Enum any_up_to(Enum last) {
  return static_cast<Enum>(any_below(static_cast<int>(last) + 1));
}

layout any_layout(order last_frame_order) {
  return {.offset = any_below(17),
          .row_padding = any_below(2) * any_below(40),
          .frame_padding = any_below(2) * any_below(40),
          .rows = any_up_to(order::backward),
          .frames = any_up_to(last_frame_order)};
}

scene any_scene(const operation& subject) {
  scene setting{.size = {any_below(150), any_below(50), 1 + any_below(3)},
                .fill = any_below(2) == 0 ? content::noise : any_up_to(content::busy_and_idle),
                .seed = static_cast<std::uint32_t>(any_below(1000)),
                .input = any_layout(order::repeated),
                .input_list = any_up_to(history::incomplete),
                .mask = any_up_to(masking::per_frame),
                .mask_layout = any_layout(order::repeated),
                .output = any_layout(order::backward)};
  setting.size = subject.scaled(setting.size);
  if (any_below(2) == 1) setting.capacity = any_below(500);
  return setting;
}

MUSTER_CONFORMANCE_SUITE(Properties, all_backends, any_operation);

TEST_P(Properties, AnySceneMatchesTheReference) {
  // RapidCheck's own macros have no form for a parameterised test.
  rc::detail::checkGTest([&] {
    if (const testing::AssertionResult result = conforms(any_scene(subject())); !result)
      RC_FAIL(result.message());
  });
}

}  // namespace
}  // namespace muster::tests
