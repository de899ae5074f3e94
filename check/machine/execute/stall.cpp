// Proves that a block will never advance by itself. With memory unchanged and a fixed order of turns, a block
// that comes back to an earlier state goes round for ever. Brent's method finds that with one saved hash.

#include <limits>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ hash >> 29;
}

std::uint64_t hash_of(const warp& owner, const group& lanes) {
  std::uint64_t hash = mixed(reinterpret_cast<std::uintptr_t>(lanes.path), lanes.next);
  hash = mixed(mixed(hash, lanes.lanes), static_cast<std::uint64_t>(lanes.state));
  for (const call_path* path = lanes.path; path != nullptr; path = path->caller) {
    for (const row& values : std::span{owner.rows}.subspan(path->first_row, path->function->end_steering_row))
      each_lane(lanes.lanes, [&](int lane) { hash = mixed(hash, values[lane]); });
  }
  return hash;
}

std::uint64_t hash_of(const block& resident) {
  std::uint64_t hash = 0;
  for (const warp& member : resident.warps) {
    std::uint64_t in_any_order = 0;
    for (const group& lanes : member.groups) in_any_order += hash_of(member, lanes);
    hash = mixed(hash, in_any_order);
  }
  return hash;
}

}  // namespace

bool repeats_itself(grid_state& grid, block& resident, std::uint64_t rounds) {
  constexpr std::uint64_t no_end = std::numeric_limits<std::uint32_t>::max();
  const std::uint64_t changes = grid.changes;
  std::uint64_t saved = 0;
  bool repeats = false;
  grid.is_probing = true;
  // This clock leaps past any timeout and then stands still, so that a wait with none is seen to repeat.
  constexpr std::uint64_t hour = 3'600'000'000'000;
  if (grid.reads_back_off_clock) grid.machine.back_off_clock += hour;
  grid.reads_back_off_clock = false;
  for (warp& member : resident.warps)
    for (group& lanes : member.groups) lanes.has_yielded = false;
  for (std::uint64_t round = 1; round <= rounds && !repeats; ++round) {
    for (warp& member : resident.warps) take_turn(grid, resident, member, no_end);
    if (grid.changes != changes) break;
    const std::uint64_t hash = mixed(hash_of(resident), grid.timed_decisions);
    repeats = round > 1 && hash == saved;
    if (std::has_single_bit(round)) saved = hash;
  }
  grid.is_probing = false;
  return repeats;
}

}  // namespace muster::check
