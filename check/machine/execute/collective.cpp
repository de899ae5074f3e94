// Shuffles, votes, matches, reductions and __syncwarp. Lanes wait until all that their mask names, and that
// haven't exited, are at the same kind of instruction with the same mask, wherever it is in the code.

#include <algorithm>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

using enum collective_kind;

// What the waiting lanes bring, and what they take away.
struct exchange {
  lane_mask waiting = 0;
  per_lane<collective_kind> kinds;
  per_lane<lane_mask> members;
  row values;
  per_lane<std::uint8_t> partners;  // whose value a shuffle takes
  lane_mask in_range = 0;
  lane_mask tainted = 0;
  taint marks;

  lane_mask done = 0;
  row results;
  lane_mask flags = 0;  // the second result
};

bool is_shuffle(collective_kind kind) { return kind >= shuffle_up && kind <= shuffle_index; }

void choose_partners(const cursor& at, exchange& all) {
  const collective_kind kind = at.step->exchanges;
  check_initialised(at, at.step->sources[2], 5, at.lanes, use::address);
  each_lane(at.lanes, [&](int lane) {
    const auto amount = static_cast<int>(at.source(2)[lane] % warp_size);
    const auto segment = static_cast<int>(at.source(3)[lane] >> 8 & (warp_size - 1));
    const int edge = (lane & segment) | (static_cast<int>(at.source(3)[lane] % warp_size) & ~segment);
    int partner = (lane & segment) | (amount & ~segment);
    if (kind == shuffle_up) partner = lane - amount;
    if (kind == shuffle_down) partner = lane + amount;
    if (kind == shuffle_xor) partner = lane ^ amount;
    const bool in_range = kind == shuffle_up ? partner >= edge : partner <= edge;
    all.partners[lane] = in_range ? partner : lane;
    if (in_range) all.in_range |= lane_bit(lane);
  });
}

void gather(const cursor& at, exchange& all) {
  const operation& step = *at.step;
  const bool votes = step.exchanges >= vote_all && step.exchanges <= ballot;
  const std::uint64_t read = low_bits(votes ? 1 : 8 * step.element_bytes);
  const row& masks = at.source(0);
  const row& values = at.source(1);
  all.waiting |= at.lanes;
  for_lanes(at.lanes, [&](int lane) {
    all.kinds[lane] = step.exchanges;
    all.members[lane] = masks[lane] & at.owner.alive;
    all.values[lane] = values[lane] & read;
  });
  each_lane(lanes_where(at.lanes, [&](int lane) { return !has_lane(all.members[lane], lane); }),
            [&](int lane) {
              at.grid.tell(&observer::left_out_of_own_mask, at.who(lane_bit(lane)),
                           static_cast<lane_mask>(masks[lane]));
              all.members[lane] = lane_bit(lane);
            });
  each_lane(at.frame.tainted(step.sources[1]) & at.lanes, [&](int lane) {
    all.marks.bits[lane] = at.frame.unknown_bits(step.sources[1], lane) & read;
    all.marks.origins[lane] = at.frame.origin(step.sources[1], lane);
    if (all.marks.bits[lane] != 0) all.tainted |= lane_bit(lane);
  });
  if (is_shuffle(step.exchanges)) choose_partners(at, all);
}

std::uint32_t reduced(collective_kind kind, std::uint32_t a, std::uint32_t b) {
  switch (kind) {
    case sum:
      return a + b;
    case least:
      return std::min(a, b);
    case most:
      return std::max(a, b);
    case least_signed:
      return std::min<std::int32_t>(a, b);
    case most_signed:
      return std::max<std::int32_t>(a, b);
    case bit_and:
      return a & b;
    case bit_or:
      return a | b;
    default:
      return a ^ b;
  }
}

// For the kinds that give every lane the same.
std::uint64_t common_result(collective_kind kind, lane_mask team, const row& values) {
  const int leader = first_lane(team);
  if (kind == elect) return leader;
  if (kind >= sum) {
    auto total = static_cast<std::uint32_t>(values[leader]);
    each_lane(team ^ lane_bit(leader), [&](int lane) { total = reduced(kind, total, values[lane]); });
    return total;
  }
  const lane_mask alike = lanes_where(team, [&](int lane) { return values[lane] == values[leader]; });
  const lane_mask set = values[leader] != 0 ? alike : team & ~alike;
  switch (kind) {
    case vote_all:
      return set == team ? 1 : 0;
    case vote_any:
      return set != 0 ? 1 : 0;
    case vote_same:
      return alike == team ? 1 : 0;
    case ballot:
      return set;
    default:
      return alike == team ? team : 0;
  }
}

void complete(collective_kind kind, lane_mask team, exchange& all) {
  all.done |= team;
  if (is_shuffle(kind)) {
    each_lane(team, [&](int lane) {
      all.results[lane] = has_lane(team, all.partners[lane]) ? all.values[all.partners[lane]] : 0;
    });
    all.flags |= all.in_range & team;
  } else if (kind == match_any) {
    for (lane_mask left = team; left != 0;) {
      const lane_mask alike =
          lanes_where(left, [&](int lane) { return all.values[lane] == all.values[first_lane(left)]; });
      each_lane(alike, [&](int lane) { all.results[lane] = alike; });
      left &= ~alike;
    }
  } else if (kind != sync) {
    const std::uint64_t result = common_result(kind, team, all.values);
    for_lanes(team, [&](int lane) { all.results[lane] = result; });
    if (kind == elect) all.flags |= lane_bit(first_lane(team));
    if (kind == match_all && result != 0) all.flags |= team;
  }
}

void taint_result(const cursor& at, const exchange& all, int lane) {
  const collective_kind kind = at.step->exchanges;
  const slot result = at.step->results[0];
  const lane_mask team = all.members[lane];
  const lane_mask tainted = all.tainted & team;
  if (is_shuffle(kind)) {
    const int partner = all.partners[lane];
    if (!has_lane(team, partner))
      at.frame.set_taint(result, lane, every_bit, origin_for(at, lane, nullptr));
    else if (has_lane(tainted, partner))
      at.frame.set_taint(result, lane, all.marks.bits[partner], all.marks.origins[partner]);
    return;
  }
  if (tainted == 0) return;
  // One sure vote can settle it.
  const auto settles = [&](int voter) { return all.values[voter] == (kind == vote_any ? 1 : 0); };
  if ((kind == vote_any || kind == vote_all) && lanes_where(team & ~tainted, settles) != 0) return;
  const bool is_by_lane = kind == ballot || (kind == match_any && !has_lane(tainted, lane));
  at.frame.set_taint(result, lane, is_by_lane ? tainted : every_bit, all.marks.origins[first_lane(tainted)]);
}

void deliver(const cursor& at, const exchange& all) {
  if (at.step->result_count == 0) return;
  row& result = at.result(0);
  for_lanes(at.lanes, [&](int lane) { result[lane] = all.results[lane]; });
  if (at.step->result_count > 1)
    each_lane(at.lanes, [&](int lane) { at.result(1)[lane] = all.flags >> lane & 1; });
  at.clear_result_taints(at.lanes);
  const bool may_lack_partner =
      is_shuffle(at.step->exchanges) && all.members[first_lane(at.lanes)] != all_lanes;
  if (all.tainted != 0 || may_lack_partner)
    each_lane(at.lanes, [&](int lane) { taint_result(at, all, lane); });
}

}  // namespace

void settle_collectives(grid_state& grid, block& home, warp& owner) {
  const auto cursor_of = [&](group& lanes, lane_mask among) {
    return cursor{grid, home, owner, lanes, {grid, owner, *lanes.path}, &lanes.step(), lanes.lanes & among};
  };
  exchange all;  // NOLINT(*-member-init): only the waiting lanes are read
  for (group& lanes : owner.groups)
    if (lanes.state == group_state::at_collective) gather(cursor_of(lanes, all_lanes), all);

  for (lane_mask left = all.waiting; left != 0;) {
    const int leader = first_lane(left);
    const lane_mask team = all.members[leader];
    const collective_kind kind = all.kinds[leader];
    const lane_mask agreeing = lanes_where(
        team & all.waiting, [&](int lane) { return all.members[lane] == team && all.kinds[lane] == kind; });
    left &= ~agreeing;
    if (agreeing != team) continue;
    complete(kind, team, all);
    if (kind == sync) grid.tell(&observer::warp_synced, threads{home.id, owner.index, team});
  }

  for (std::size_t index = owner.groups.size(); index-- > 0;) {
    const lane_mask lanes = owner.groups[index].lanes & all.done;
    if (lanes == 0) continue;
    deliver(cursor_of(owner.groups[index], lanes), all);
    resume(owner, index, lanes);
  }
}

}  // namespace muster::check
