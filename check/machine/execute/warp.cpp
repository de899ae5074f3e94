// A warp's turn. Each lane has a program counter of its own; those that agree form a group and run together.
// The group that is furthest behind runs, so that lanes meet again, unless it is only polling.

#include <algorithm>
#include <limits>
#include <utility>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

constexpr int turns_before_others_run = 16;
constexpr std::uint32_t no_limit = std::numeric_limits<std::uint32_t>::max();

site position_at_depth(const group& lanes, std::uint32_t depth) {
  site position{lanes.path, lanes.next};
  while (position.path->depth > depth) position = position.caller();
  return position;
}

bool is_behind(const group& a, const group& b) {
  const std::uint32_t depth = std::min(a.path->depth, b.path->depth);
  site first = position_at_depth(a, depth);
  site second = position_at_depth(b, depth);
  while (first.path != second.path) {
    first = first.caller();
    second = second.caller();
  }
  return first.index != second.index ? first.index < second.index : a.path->depth < b.path->depth;
}

bool can_run(const group& lanes) { return lanes.state == group_state::ready && !lanes.has_yielded; }

// Moves the group that runs next to the back, with all that have reached the same place.
bool pick(warp& owner) {
  std::vector<group>& groups = owner.groups;
  group* best = nullptr;
  for (group& candidate : groups)
    if (can_run(candidate) && (best == nullptr || is_behind(candidate, *best))) best = &candidate;
  if (best == nullptr) return false;
  if (best != &groups.back()) std::swap(*best, groups.back());
  for (std::size_t index = groups.size() - 1; index-- > 0;) {
    const group& other = groups[index];
    group& chosen = groups.back();
    if (other.state != group_state::ready || other.next != chosen.next || other.path != chosen.path) continue;
    chosen.lanes |= other.lanes;
    chosen.round_changed_memory |= other.round_changed_memory;
    groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return true;
}

// Where the running group catches up with another.
std::uint32_t meeting_point(const warp& owner) {
  const group& running = owner.groups.back();
  std::uint32_t limit = no_limit;
  for (const group& other : std::span{owner.groups}.first(owner.groups.size() - 1)) {
    if (!can_run(other)) continue;
    const site position = position_at_depth(other, running.path->depth);
    if (position.path == running.path) limit = std::min(limit, position.index);
  }
  return limit;
}

lane_mask guarded_lanes(const cursor& at) {
  const operation& step = *at.step;
  if (at.owner.has_taint && step.does != action::note_read)
    check_initialised(at, step.guard, 1, at.active.lanes, use::branch);
  const row& predicate = at.frame.read(step.guard);
  // Eight lanes' bits are gathered at a time, which is quicker than a shift by each lane's number.
  lane_mask set = 0;
  for (int first = 0; first < warp_size; first += 8) {
    std::uint64_t eight = 0;
#pragma GCC unroll 8
    for (int lane = 7; lane >= 0; --lane) eight = 2 * eight + (predicate[first + lane] & 1);
    set |= static_cast<lane_mask>(eight) << first;
  }
  return (step.guard_is_negated ? ~set : set) & at.active.lanes;
}

[[gnu::always_inline]] inline void compute(const cursor& at) {
  const operation& step = *at.step;
  lane_operands operands;  // NOLINT(*-member-init): only what the operation reads is set
  operands.lanes = at.lanes;
  operands.options = step.math.options;
  operands.results[0] = &at.result(0);
  for (int number = 0; number < 3; ++number) operands.sources[number] = &at.source(number);
  for (int number = 1; number < step.result_count; ++number) operands.results[number] = &at.result(number);
  for (int number = 3; number < step.source_count; ++number) operands.sources[number] = &at.source(number);
  if (at.owner.has_taint) spread_taint(at, operands);
  step.math.run(operands);
}

void run_in_line(const cursor& at) {
  const operation& step = *at.step;
  switch (step.does) {
    case action::read_special:
      read_special(at);
      break;
    case action::local_address:
      take_local_address(at);
      break;
    case action::load_parameter:
      load_parameter(at);
      break;
    case action::load_frame:
      load_from_frame(at, *at.active.path, step.offset, at.lanes);
      break;
    case action::store_frame:
      store_to_frame(at, *at.active.path, step.offset, at.lanes);
      break;
    case action::access:
      access_memory(at);
      break;
    case action::note_read:
      note_read(at);
      break;
    case action::fence:
      at.grid.tell(&observer::fenced, at.who(at.lanes), step.manner);
      break;
    case action::let_next_kernel_start:
      at.grid.tell(&observer::let_next_kernel_start);
      break;
    case action::wait_for_kernel:
      at.grid.tell(&observer::waited_for_kernel, at.who(at.lanes));
      break;
    case action::start_copy:
      start_copy(at);
      break;
    case action::commit_copies:
      commit_copies(at);
      break;
    case action::wait_for_copies:
      wait_for_copies(at, step.offset);
      break;
    case action::bulk_copy:
      copy_in_bulk(at);
      break;
    case action::fetch_texel:
      fetch_texel(at);
      break;
    default:
      locate_in_surface(at);
      break;
  }
}

// Returns whether the group should let others run.
bool end_round_of_loop(const cursor& at) {
  group& lanes = at.active;
  const bool only_polls =
      lanes.round_polls != 0 && lanes.round_polls == lanes.last_round_polls && !lanes.round_changed_memory;
  lanes.last_round_polls = std::exchange(lanes.round_polls, 0);
  lanes.round_changed_memory = false;
  if (only_polls) {
    ++at.grid.yields;
    at.grid.awaited_addresses.insert(lanes.last_poll.address);
  }
  lanes.has_yielded = only_polls || at.grid.is_probing;
  return lanes.has_yielded;
}

// Runs the group until it meets another, or comes to an operation that may split it or make it wait, which is
// then left to the caller.
bool run_together(cursor& at, std::uint64_t end_of_turn) {
  group& lanes = at.active;
  const operation* const operations = lanes.path->function->operations.data();
  const std::uint32_t limit = meeting_point(at.owner);
  std::uint32_t next = lanes.next;
  std::uint64_t done = at.grid.operations;
  std::uint64_t instructions = 0;
  bool needs_control = false;
  do {
    const operation& step = operations[next];
    at.step = &step;
    at.lanes = step.is_guarded ? guarded_lanes(at) : lanes.lanes;
    instructions += step.weight;
    ++done;
    if (step.is_guarded && step.does == action::branch) {
      lanes.choice_path = lanes.path;
      lanes.choice = next;
    }
    if (at.lanes == 0) {
      ++next;
    } else if (step.does == action::compute) {
      compute(at);
      ++next;
    } else if (step.does < action::branch) {
      run_in_line(at);
      ++next;
      if (lanes.has_yielded) break;
    } else if (step.does == action::branch && at.lanes == lanes.lanes) {
      const bool goes_back = std::exchange(next, step.target) >= step.target;
      if (goes_back && (end_round_of_loop(at) || done >= end_of_turn)) break;
    } else {
      needs_control = true;
    }
  } while (next < limit && !needs_control);
  lanes.next = next;
  at.grid.operations = done;
  at.grid.thread_instructions += instructions * std::popcount(lanes.lanes);
  return needs_control;
}

void exit_lanes(const cursor& at) {
  if (!at.owner.copies.empty()) wait_for_copies(at, -1);
  threads who = at.who(at.lanes);
  if (at.active.choice_path != nullptr && !at.step->is_guarded)
    who.place = at.grid.site_at(*at.active.choice_path, at.active.choice);
  at.grid.tell(&observer::exited, who);
  ++at.grid.changes;
  at.owner.alive &= ~at.lanes;
  at.owner.groups.pop_back();
  at.home.has_exits = true;
  if (at.owner.alive == 0) --at.home.warps_alive;
  settle_collectives(at.grid, at.home, at.owner);
  settle_barriers(at.grid, at.home);
}

// The group is the warp's last, and all its lanes run the operation.
void control(cursor& at) {
  group& lanes = at.active;
  switch (at.step->does) {
    case action::branch:
      lanes.next = at.step->target;
      break;
    case action::call:
      call(at);
      break;
    case action::leave:
      lanes.next = lanes.path->call + 1;
      lanes.path = lanes.path->caller;
      break;
    case action::exit:
      exit_lanes(at);
      break;
    case action::barrier:
      arrive_at_barrier(at);
      break;
    case action::collective:
      check_initialised(at, at.step->sources[0], warp_size, at.lanes, use::branch);
      lanes.state = group_state::at_collective;
      settle_collectives(at.grid, at.home, at.owner);
      break;
    case action::trap:
      at.grid.stop(at.who(at.lanes), progress::trapped,
                   at.grid.lacks_workspace ? "it syncs its grid, which needs cudaLaunchCooperativeKernel"
                                           : "it executed a trap");
    default:
      at.refuse(lanes.path->function->refusals[at.step->target]);
  }
}

void run_group(grid_state& grid, block& home, warp& owner, std::uint64_t end_of_turn) {
  cursor at{grid, home, owner, owner.groups.back(), {grid, owner, *owner.groups.back().path}};
  if (!run_together(at, end_of_turn)) return;
  if (at.lanes == at.active.lanes) {
    control(at);
    return;
  }
  group chosen = at.active;
  chosen.lanes = at.lanes;
  at.active.lanes &= ~at.lanes;
  ++at.active.next;
  cursor split{grid, home, owner, owner.groups.emplace_back(chosen), at.frame, at.step, at.lanes};
  control(split);
}

}  // namespace

bool take_turn(grid_state& grid, block& home, warp& owner, std::uint64_t operations) {
  const std::uint64_t start = grid.operations;
  while (pick(owner)) {
    if (grid.operations - start >= operations) {
      // A loop that never ends, whatever it does, mustn't keep the other lanes waiting for ever.
      owner.starved_turns =
          owner.groups.size() == 1 ? 0 : (owner.starved_turns + 1) % turns_before_others_run;
      if (owner.starved_turns == turns_before_others_run - 1) owner.groups.back().has_yielded = true;
      return true;
    }
    run_group(grid, home, owner, start + operations);
  }
  bool can_go_on = grid.operations != start;
  for (group& lanes : owner.groups) can_go_on |= std::exchange(lanes.has_yielded, false);
  return can_go_on;
}

void resume(warp& owner, std::size_t group_index, lane_mask lanes) {
  if (lanes != owner.groups[group_index].lanes) {
    group rest = owner.groups[group_index];
    rest.lanes &= ~lanes;
    owner.groups.push_back(rest);
  }
  group& resumed = owner.groups[group_index];
  resumed.lanes = lanes;
  resumed.state = group_state::ready;
  ++resumed.next;
}

}  // namespace muster::check
