#include "hardware/random_cases.hpp"

namespace muster::tests {
namespace {

layout random_layout(dice& draw, order last_frame_order) {
  if (draw.one_in(4)) return {};
  return {.offset = draw.between(0, 16),
          .row_padding = draw.any_scale(40),
          .frame_padding = draw.any_scale(40),
          .rows = draw.up_to(order::backward),
          .frames = draw.up_to(last_frame_order)};
}

// Most sides span a few tiles. Some are tiny, and some a multiple of 16, as the fastest paths want.
int random_side(dice& draw, int longest) {
  if (draw.one_in(5)) return draw.any_scale(longest);
  const int side = draw.between(1, longest);
  return draw.one_in(4) ? side / 16 * 16 : side;
}

}  // namespace

random_case random_case::of(std::uint64_t seed, int longest_side) {
  dice draw{seed};
  // The conformance adapters add the forms that take lists, counts and the user's code.
  const std::vector<operation>& adapters = all_operations();
  operation subject =
      draw.one_in(3)
          ? adapters[static_cast<std::size_t>(draw.between(0, static_cast<int>(adapters.size()) - 1))]
          : random_operation(draw);
  subject.reference = nullptr;

  const int longest = draw.one_in(20) ? longest_side : longest_side / 4;
  scene setting{.size = {random_side(draw, longest), random_side(draw, longest),
                         draw.one_in(3) ? draw.between(2, 5) : 1},
                .fill = draw.one_in(3) ? draw.up_to(content::busy_and_idle) : content::noise,
                .seed = static_cast<std::uint32_t>(seed),
                .input = random_layout(draw, order::repeated),
                .input_list = draw.up_to(history::incomplete),
                .mask = draw.up_to(masking::per_frame),
                .mask_layout = random_layout(draw, order::repeated),
                .output = random_layout(draw, order::backward)};
  setting.size = subject.scaled(setting.size);
  if (draw.one_in(2)) setting.capacity = draw.any_scale(20'000);
  return {subject, setting};
}

}  // namespace muster::tests
