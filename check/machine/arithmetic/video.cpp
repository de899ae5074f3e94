// The video instructions on two halves or four bytes, without selectors.

#include "check/machine/arithmetic/comparisons.hpp"
#include "check/machine/arithmetic/integers.hpp"

namespace muster::check::operations {
namespace {

// In settings::variant, above a comparison's outcomes.
constexpr unsigned accumulates = 16;
constexpr unsigned a_is_signed = 32;

using part = std::int64_t;
using part_operation = part (*)(settings, part, part);

part sum(settings /*how*/, part a, part b) { return a + b; }
part difference(settings /*how*/, part a, part b) { return a - b; }
part distance(settings /*how*/, part a, part b) { return a > b ? a - b : b - a; }
part least(settings /*how*/, part a, part b) { return std::min(a, b); }
part greatest(settings /*how*/, part a, part b) { return std::max(a, b); }
part average(settings /*how*/, part a, part b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }
part comparison(settings how, part a, part b) { return static_cast<part>(accepts(how, a, b)); }

template <part_operation Operation, unsigned Parts>
word each_part(settings how, word a, word b, word c) {
  constexpr unsigned bits = 32 / Parts;
  const number_type result("", how.to().kind, bits);
  const number_type left("", how.has(a_is_signed) ? family::signed_integer : family::unsigned_integer, bits);
  const number_type right("", how.from().kind, bits);
  word merged = 0;
  for (unsigned index = 0; index < Parts; ++index) {
    const part value = Operation(how, left.element(a, index), right.element(b, index));
    merged |= ((how.saturates ? saturate(result, value) : value) & result.mask) << (index * bits);
    c += value;
  }
  return how.has(accumulates) ? c & low_bits(32) : merged;
}

template <part_operation Operation, unsigned Parts>
meaning decode_video(spelling& text) {
  if (text.types[text.types.size() - 2] == type::s32) text.how.variant |= a_is_signed;
  text.take_flag("add", accumulates);
  text.how.saturates = !text.how.has(accumulates) && text.take("sat");
  return {plain<each_part<Operation, Parts>>};
}

template <unsigned Parts>
meaning decode_video_comparison(spelling& text) {
  return take_comparison(text) ? decode_video<comparison, Parts>(text) : meaning{};
}

constexpr auto opcodes = std::to_array<opcode>({
    {"vadd2", domain::word32, decode_video<sum, 2>, 3},
    {"vadd4", domain::word32, decode_video<sum, 4>, 3},
    {"vsub2", domain::word32, decode_video<difference, 2>, 3},
    {"vsub4", domain::word32, decode_video<difference, 4>, 3},
    {"vabsdiff2", domain::word32, decode_video<distance, 2>, 3},
    {"vabsdiff4", domain::word32, decode_video<distance, 4>, 3},
    {"vmin2", domain::word32, decode_video<least, 2>, 3},
    {"vmin4", domain::word32, decode_video<least, 4>, 3},
    {"vmax2", domain::word32, decode_video<greatest, 2>, 3},
    {"vmax4", domain::word32, decode_video<greatest, 4>, 3},
    {"vavrg2", domain::word32, decode_video<average, 2>, 3},
    {"vavrg4", domain::word32, decode_video<average, 4>, 3},
    {"vset2", domain::word32, decode_video_comparison<2>, 2},
    {"vset4", domain::word32, decode_video_comparison<4>, 2},
});

}  // namespace

std::span<const opcode> video_opcodes() { return opcodes; }

}  // namespace muster::check::operations
