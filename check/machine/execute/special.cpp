// Special registers whose values depend on the launch.

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

// So that a kernel that waits for time to pass doesn't take long to check.
constexpr std::uint64_t ticks_per_reading = 4096;

int axis_of(special name, special x_axis) { return static_cast<int>(name) - static_cast<int>(x_axis); }

std::uint64_t uniform_value(const cursor& at, special name) {
  using enum special;
  const launch& config = at.grid.config;
  if (name <= block_z) return at.home.index[axis_of(name, block_x)];
  if (name <= block_size_z) return config.block[axis_of(name, block_size_x)];
  if (name <= grid_size_z) return config.grid[axis_of(name, grid_size_x)];
  switch (name) {
    case special::warp:
      return at.owner.index;
    case active_lanes:
      return at.lanes;
    case special::clock:
      if (at.active.path->depth != 0 ||
          at.step->results[0] < static_cast<slot>(at.active.path->function->end_steering_row))
        ++at.grid.timed_decisions;
      return at.grid.machine.clock += ticks_per_reading;
    case back_off_clock:
      at.grid.reads_back_off_clock = true;
      return at.grid.machine.back_off_clock += at.grid.is_probing ? 0 : ticks_per_reading;
    case multiprocessor:
      return at.home.id.seat % at.grid.machine.multiprocessors;
    case multiprocessors:
      return at.grid.machine.multiprocessors;
    case dynamic_shared_bytes:
      return config.dynamic_shared_bytes;
    case all_shared_bytes:
      return config.entry->static_shared_bytes + config.dynamic_shared_bytes;
    case workspace_high:
      at.grid.lacks_workspace = config.grid_workspace == 0;
      return config.grid_workspace >> 32;
    default:
      return config.grid_workspace & low_bits(32);
  }
}

}  // namespace

void read_special(const cursor& at) {
  const special name = at.step->reads;
  row& result = at.result(0);
  if (name <= special::thread_z) {
    const row& indices = at.grid.thread_indices[at.owner.index][axis_of(name, special::thread_x)];
    for_lanes(at.lanes, [&](int lane) { result[lane] = indices[lane]; });
  } else {
    const std::uint64_t value = uniform_value(at, name);
    for_lanes(at.lanes, [&](int lane) { result[lane] = value; });
  }
  at.clear_result_taints(at.lanes);
}

}  // namespace muster::check
