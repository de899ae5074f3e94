// A block's barriers. As on a GPU, they count whole warps, and don't wait for threads that have exited.

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

struct attendance {
  bool is_complete = false;
  bool misses_exited = false;
};

attendance attendance_at(const block& home, const barrier& meeting) {
  std::uint32_t arrived = 0;
  bool is_everyone = true;
  for (const warp& member : home.warps) {
    const bool is_all_there = (member.alive & ~meeting.arrived[member.index]) == 0;
    if (is_all_there && meeting.arrived[member.index] != 0) arrived += warp_size;
    is_everyone = is_everyone && is_all_there;
  }
  if (meeting.expected != 0 && arrived >= meeting.expected) return {.is_complete = true};
  const bool fits = meeting.expected <= home.warps.size() * warp_size;
  return {.is_complete = is_everyone && fits, .misses_exited = home.has_exits};
}

template <class Visit>
void for_each_waiting(block& home, int number, Visit visit) {
  for (warp& member : home.warps)
    for (group& lanes : member.groups)
      if (lanes.state == group_state::at_barrier && lanes.barrier == number) visit(member, lanes);
}

// For __syncthreads_count, _and and _or.
void reduce(grid_state& grid, block& home, int number) {
  int voters = 0;
  int in_favour = 0;
  origin_id doubt = 0;
  for_each_waiting(home, number, [&](warp& member, const group& lanes) {
    const frame_view frame{grid, member, *lanes.path};
    const slot predicate = lanes.step().sources[2];
    each_lane(lanes.lanes, [&](int lane) {
      ++voters;
      in_favour += static_cast<int>(frame.read(predicate)[lane] & 1);
      if ((frame.unknown_bits(predicate, lane) & 1) != 0) doubt = frame.origin(predicate, lane);
    });
  });
  for_each_waiting(home, number, [&](warp& member, const group& lanes) {
    const operation& step = lanes.step();
    if (step.result_count == 0) return;
    std::uint64_t result = in_favour;
    if (step.meets == barrier_kind::all) result = in_favour == voters ? 1 : 0;
    if (step.meets == barrier_kind::any) result = in_favour != 0 ? 1 : 0;
    const frame_view frame{grid, member, *lanes.path};
    each_lane(lanes.lanes, [&](int lane) {
      frame.write(step.results[0])[lane] = result;
      frame.set_taint(step.results[0], lane, doubt != 0 ? ~std::uint64_t{0} : 0, doubt);
    });
  });
}

void release(grid_state& grid, block& home, int number, bool misses_exited) {
  std::vector<threads> waiters;
  waiters.reserve(home.warps.size());
  int absent = 0;
  bool reduces = false;
  for (const warp& member : home.warps) absent += std::popcount(member.alive);
  for_each_waiting(home, number, [&](const warp& member, const group& lanes) {
    waiters.push_back({home.id, member.index, lanes.lanes, grid.site_at(*lanes.path, lanes.next)});
    absent -= std::popcount(lanes.lanes);
    reduces = reduces || lanes.step().result_count != 0;
  });
  grid.tell(&observer::barrier_passed, barrier_pass{home.id, number, waiters, absent == 0, misses_exited});
  if (reduces) reduce(grid, home, number);
  for_each_waiting(home, number, [](const warp&, group& lanes) {
    lanes.state = group_state::ready;
    ++lanes.next;
  });
  home.barriers[number] = {};
  home.barriers_in_use &= ~(1U << number);
}

}  // namespace

void arrive_at_barrier(const cursor& at) {
  const int leader = first_lane(at.lanes);
  const auto number = static_cast<int>(at.source(0)[leader] % barriers_per_block);
  if (lanes_where(at.lanes,
                  [&](int lane) { return (at.source(0)[lane] ^ number) % barriers_per_block != 0; }) != 0)
    at.refuse("lanes of one warp that name different barriers");
  barrier& meeting = at.home.barriers[number];
  meeting.arrived[at.owner.index] |= at.lanes;
  meeting.expected = static_cast<std::uint32_t>(at.source(1)[leader]);
  at.home.barriers_in_use |= 1U << number;
  if (at.step->meets == barrier_kind::arrive) {
    at.grid.tell(&observer::arrived_without_waiting, at.who(at.lanes), number);
    ++at.active.next;
  } else {
    at.active.state = group_state::at_barrier;
    at.active.barrier = number;
  }
  settle_barriers(at.grid, at.home);
}

void settle_barriers(grid_state& grid, block& home) {
  each_lane(home.barriers_in_use, [&](int number) {
    const attendance present = attendance_at(home, home.barriers[number]);
    if (present.is_complete) release(grid, home, number, present.misses_exited);
  });
}

}  // namespace muster::check
