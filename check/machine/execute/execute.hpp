#pragma once

// The operations, by the file that has them.

#include <cstdint>
#include <span>

#include "check/machine/execute/state.hpp"

namespace muster::check {

// warp.cpp: runs a warp until it has to wait, yields or has used up `operations`. Returns whether it ran at
// all.
bool take_turn(grid_state& grid, block& home, warp& owner, std::uint64_t operations);

// Lets some of a waiting group's lanes go on. This may move the warp's groups.
void resume(warp& owner, std::size_t group_index, lane_mask lanes);

// calls.cpp: this may move the warp's groups and rows.
void call(cursor& at);

// taint.cpp
void spread_taint(const cursor& at, const lane_operands& operands);
void check_initialised(const cursor& at, slot value, unsigned bits, lane_mask lanes, use how);
origin_id origin_for(const cursor& at, int lane, const memory_access* access);

// resolve.cpp
row addresses_of(const cursor& at);

// Takes from `left` the lanes whose addresses lie in the same object as the first one's. Returns false if
// they are bad, after telling the observers. `access` comes with its size and manner.
bool resolve(const cursor& at, const row& addresses, lane_mask& left, memory_access& access);
void reject(const cursor& at, const bad_access& access);

// access.cpp
void access_memory(const cursor& at);
void note_read(const cursor& at);
void load_parameter(const cursor& at);

// Calls `visit` with each part of an access by `lanes`, and then shows it to the observers.
template <class Visit>
void for_each_part(const cursor& at, const row& addresses, lane_mask lanes, std::uint32_t bytes,
                   const memory_manner& manner, Visit visit) {
  memory_access access;
  access.bytes = bytes;
  access.manner = manner;
  while (lanes != 0) {
    if (!resolve(at, addresses, lanes, access)) continue;
    visit(access);
    if (access.changed != 0) at.note_change();
    const bool is_watched = access.contents != &at.grid.parameters && !manner.is_silent;
    if (is_watched) at.grid.tell(&observer::accessed, access);
  }
}

// local.cpp: `offset` counts bytes from the start of the path's frame.
void load_from_frame(const cursor& at, const call_path& path, std::uint64_t offset, lane_mask lanes);
void store_to_frame(const cursor& at, const call_path& path, std::uint64_t offset, lane_mask lanes);
void take_local_address(const cursor& at);
void access_local(const cursor& at, const row& addresses, lane_mask lanes);

// The call whose local memory holds these bytes, or null.
const call_path* local_owner(const call_path& from, std::uint64_t address, std::uint64_t bytes);
std::uint64_t local_offset(std::uint64_t address);

// special.cpp
void read_special(const cursor& at);

// collective.cpp: completes every warp-wide instruction whose lanes have all arrived.
void settle_collectives(grid_state& grid, block& home, warp& owner);

// barrier.cpp
void arrive_at_barrier(const cursor& at);
void settle_barriers(grid_state& grid, block& home);

// copies.cpp
void start_copy(const cursor& at);
void commit_copies(const cursor& at);
void wait_for_copies(const cursor& at, std::int64_t batches_left);
void copy_in_bulk(const cursor& at);

// images.cpp
void fetch_texel(const cursor& at);
void locate_in_surface(const cursor& at);

// externals.cpp
void call_external(const cursor& at);

// stall.cpp: whether, within `rounds`, the block comes back to a state that it was in, having changed
// nothing.
bool repeats_itself(grid_state& grid, block& resident, std::uint64_t rounds);

}  // namespace muster::check
