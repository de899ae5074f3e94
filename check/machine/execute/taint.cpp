// Follows uninitialised bits through registers. Loading one is no fault, as padding and idle lanes show; what
// matters is whether it ever decides something.

#include "check/machine/execute/execute.hpp"
#include "check/machine/grid.hpp"

namespace muster::check {
namespace {

using source_marks = std::array<row, most_sources>;

std::uint64_t spread_in_lane(const arithmetic& math, const lane_operands& values, const source_marks& marks,
                             int sources, int lane) {
  std::uint64_t any = 0;
  for (int number = 0; number < sources; ++number) any |= marks[number][lane];
  const auto value = [&](int number) { return (*values.sources[number])[lane]; };
  const auto known_ones = [&](int number) { return value(number) & ~marks[number][lane]; };
  const auto known_zeros = [&](int number) { return ~value(number) & ~marks[number][lane]; };
  switch (math.spreads) {
    case spread::upward:
      return any | (0 - any);
    case spread::in_place:
      return any;
    case spread::bit_and:
      return any & ~known_zeros(0) & ~known_zeros(1);
    case spread::bit_or:
      return any & ~known_ones(0) & ~known_ones(1);
    case spread::choice: {
      // Whichever is chosen, the bits on which both agree are certain.
      if (marks[2][lane] != 0) return marks[0][lane] | marks[1][lane] | (value(0) ^ value(1));
      return marks[(value(2) & 1) != 0 ? 0 : 1][lane];
    }
    case spread::equality:
      return ((value(0) ^ value(1)) & ~any & low_bits(math.source_types[0].bits)) != 0 ? 0 : every_bit;
    default:
      return every_bit;
  }
}

origin_id origin_in_lane(const cursor& at, const lane_operands& values, const source_marks& marks, int lane) {
  const operation& step = *at.step;
  int from = 0;
  if (step.math.spreads == spread::choice)
    from = marks[2][lane] != 0 ? 2 : static_cast<int>(~(*values.sources[2])[lane] & 1);
  else
    while (marks[from][lane] == 0) ++from;
  const spread how = step.math.spreads;
  const bool computes = how == spread::everywhere || how == spread::upward || how == spread::equality;
  const origin_id source = at.frame.origin(step.sources[from], lane);
  // Setting a bit-field clears its bits with a mask that keeps the top ones, where the padding is.
  const bool sets_field = how == spread::bit_and && is_constant(step.sources[1]) &&
                          ((*values.sources[1])[lane] >> (step.math.source_types[1].bits - 1) & 1) != 0;
  if (sets_field) return source | maybe_padding;
  return computes ? source & ~maybe_padding : source;
}

// Runs the operation on the marks in place of the data.
void move_marks(const operation& step, lane_operands operands, const source_marks& marks,
                std::array<row, most_results>& moved) {
  lane_mask misguided = 0;
  for (int number = 0; number < step.source_count; ++number) {
    if (step.math.source_types[number].steers)
      misguided |= lanes_where(operands.lanes, [&](int lane) { return marks[number][lane] != 0; });
    else
      operands.sources[number] = &marks[number];
  }
  for (int number = 0; number < step.result_count; ++number) operands.results[number] = &moved[number];
  step.math.run(operands);
  for (int number = 0; number < step.result_count; ++number)
    each_lane(misguided, [&](int lane) { moved[number][lane] = every_bit; });
}

// The lanes whose one tainted source makes no difference, as when it is multiplied by zero.
lane_mask unaffected_lanes(const operation& step, lane_operands operands, const source_marks& marks) {
  source_marks flipped{};
  row as_is;
  row otherwise;
  operands.results[0] = &as_is;
  step.math.run(operands);
  per_lane<int> tainted_sources{};
  for (int number = 0; number < step.source_count; ++number) {
    each_lane(operands.lanes, [&](int lane) {
      flipped[number][lane] = (*operands.sources[number])[lane] ^ marks[number][lane];
      tainted_sources[lane] += marks[number][lane] != 0 ? 1 : 0;
    });
    operands.sources[number] = &flipped[number];
  }
  operands.results[0] = &otherwise;
  step.math.run(operands);
  return lanes_where(operands.lanes,
                     [&](int lane) { return tainted_sources[lane] == 1 && as_is[lane] == otherwise[lane]; });
}

void spread_marks(const cursor& at, lane_operands operands, lane_mask suspects) {
  const operation& step = *at.step;
  source_marks marks;  // NOLINT(*-member-init): only the suspects' lanes are read
  lane_mask tainted = 0;
  for (int number = 0; number < step.source_count; ++number) {
    const std::uint64_t read = low_bits(step.math.source_types[number].bits);
    marks[number].fill(0);
    each_lane(suspects & at.frame.tainted(step.sources[number]), [&](int lane) {
      marks[number][lane] = at.frame.taint_of(step.sources[number]).bits[lane] & read;
      if (marks[number][lane] != 0) tainted |= lane_bit(lane);
    });
  }
  std::array<row, most_results> moved;  // NOLINT(*-member-init)
  const bool moves = step.math.spreads == spread::moved;
  operands.lanes = tainted;
  if (moves && tainted != 0) move_marks(step, operands, marks, moved);
  if (step.math.spreads == spread::upward && step.result_count == 1 && tainted != 0)
    tainted &= ~unaffected_lanes(step, operands, marks);
  each_lane(tainted, [&](int lane) {
    const origin_id from = origin_in_lane(at, operands, marks, lane);
    const std::uint64_t bits =
        moves ? 0 : spread_in_lane(step.math, operands, marks, step.source_count, lane);
    for (int number = 0; number < step.result_count; ++number)
      at.frame.set_taint(step.results[number], lane, moves ? moved[number][lane] : bits, from);
  });
  at.clear_result_taints(at.lanes & ~tainted);
}

}  // namespace

void spread_taint(const cursor& at, const lane_operands& operands) {
  lane_mask suspects = 0;
  for (int number = 0; number < at.step->source_count; ++number)
    suspects |= at.frame.tainted(at.step->sources[number]);
  if ((suspects & at.lanes) == 0)
    at.clear_result_taints(at.lanes);
  else
    spread_marks(at, operands, suspects & at.lanes);
}

void check_initialised(const cursor& at, slot value, unsigned bits, lane_mask lanes, use how) {
  each_lane(at.frame.tainted(value) & lanes, [&](int lane) {
    if ((at.frame.unknown_bits(value, lane) & low_bits(bits)) != 0)
      at.grid.tell(&observer::used_uninitialised, at.who(lane_bit(lane)), how, at.frame.origin(value, lane));
  });
}

origin_id origin_for(const cursor& at, int lane, const memory_access* access) {
  device& machine = at.grid.machine;
  const threads who = at.who(lane_bit(lane));
  const allocation* owner = access == nullptr ? nullptr : access->owner;
  const auto [entry, is_new] = machine.origin_of.try_emplace(
      {who.place, owner == nullptr ? 0 : owner->address}, machine.origins.size());
  if (is_new) {
    origin& made = machine.origins.emplace_back();
    made.place = who.place;
    made.who = name_of(at.grid.config, who.block.number, who.first_thread());
    if (access != nullptr) made.from = label_in(at.grid.config, owner, access->offsets[lane]);
  }
  return entry->second;
}

}  // namespace muster::check
