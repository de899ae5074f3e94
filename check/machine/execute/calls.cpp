// Calls, direct and through pointers.

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

constexpr std::uint32_t deepest_call = 1024;
constexpr std::size_t most_call_paths = std::size_t{1} << 20;

call_path& path_into(const cursor& at, const function_code& callee) {
  call_path& caller = *at.active.path;
  call_path** link = &caller.links[at.index()].callee;
  while (*link != nullptr && (*link)->function != &callee) link = &(*link)->other_callee;
  if (*link != nullptr) return **link;
  if (caller.depth == deepest_call) at.refuse("calls nested more than 1,024 deep");
  if (at.grid.code.paths.size() == most_call_paths)
    at.refuse("more than a million different chains of calls");
  call_path& made = *(*link = &at.grid.code.paths.emplace_back());
  made.function = &callee;
  made.caller = &caller;
  made.call = at.index();
  made.depth = caller.depth + 1;
  made.first_row = caller.first_row + caller.function->end_row;
  made.links.resize(callee.operations.size());
  return made;
}

// Lanes that hold another pointer than the first's stay behind, and make their call later.
const function_code& callee_by_pointer(cursor& at, group& left_behind) {
  check_initialised(at, at.step->sources[0], 64, at.lanes, use::address);
  const row& pointers = at.source(0);
  const std::uint64_t pointer = pointers[first_lane(at.lanes)];
  left_behind.lanes = lanes_where(at.lanes, [&](int lane) { return pointers[lane] != pointer; });
  at.active.lanes = at.lanes &= ~left_behind.lanes;
  const auto found = at.grid.code.by_address.find(pointer);
  if (found != at.grid.code.by_address.end()) return *found->second;
  bad_access call{.who = at.who(at.lanes), .fault = access_fault::bad_call, .near = {}};
  call.near.offset = static_cast<std::int64_t>(pointer);
  reject(at, call);
  at.grid.stop(call.who, progress::illegal_address, "it called through a bad pointer");
}

}  // namespace

void call(cursor& at) {
  if (at.step->service != external::none) {
    call_external(at);
    ++at.active.next;
    return;
  }
  group left_behind = at.active;
  left_behind.lanes = 0;
  call_path& path =
      path_into(at, at.step->callee != nullptr ? *at.step->callee : callee_by_pointer(at, left_behind));
  at.owner.reserve_frame(path);
  const frame_view frame{at.grid, at.owner, path};
  const function_code& callee = *path.function;
  // What an earlier call left in these rows is no longer anybody's.
  for (std::uint32_t byte = callee.end_parameter_byte; at.owner.has_taint && byte < callee.end_local_byte;
       byte += bytes_per_row)
    frame.clear_taint(static_cast<slot>(byte / bytes_per_row), at.lanes);
  at.active.path = &path;
  at.active.next = 0;
  if (left_behind.lanes != 0) at.owner.groups.push_back(left_behind);
}

}  // namespace muster::check
