// From addresses to the memory behind them.

#include "check/machine/addresses.hpp"
#include "check/machine/execute/execute.hpp"
#include "check/machine/grid.hpp"

namespace muster::check {
namespace {

// A kernel that searches for a value past the end of its data would read zeros for ever.
constexpr std::uint64_t most_bad_accesses = 1'000'000;

// An allocation, a shared array or the parameters.
struct object {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  storage* contents = nullptr;
  std::uint64_t offset = 0;  // of its start, in the storage
  allocation* owner = nullptr;
  bool is_read_only = false;
};

object object_at(const cursor& at, std::uint64_t address) {
  grid_state& grid = at.grid;
  if (shared_window.holds(address)) {
    const std::uint64_t plot = plot_of(shared_window, address);
    if (plot >= grid.code.shared_arrays.size()) return {};
    const shared_array& array = grid.code.shared_arrays[plot];
    const std::uint64_t size =
        plot == kernel_code::dynamic_array ? grid.config.dynamic_shared_bytes : array.bytes;
    return {shared_window.first + start_of_plot(plot), size, &at.home.shared, array.offset};
  }
  if (parameter_window.holds(address))
    return {parameter_window.first + start_of_plot(0),
            grid.parameters.size(),
            &grid.parameters,
            0,
            nullptr,
            true};
  if (grid.last_allocation == nullptr || !grid.last_allocation->holds(address, 1))
    grid.last_allocation = grid.machine.global.find(address);
  allocation* owner = grid.last_allocation;
  if (owner == nullptr) return {};
  return {owner->address, owner->size(), &owner->contents, 0, owner, owner->kind == memory_kind::constant};
}

memory_label label_near(const cursor& at, std::uint64_t address, const object& found) {
  memory_label label;
  label.offset = static_cast<std::int64_t>(address - found.address);
  if (found.contents == &at.home.shared) {
    label = label_of_shared_array(at.grid.config, plot_of(shared_window, address), label.offset);
  } else if (found.contents == &at.grid.parameters) {
    label.space = memory_space::parameter;
    label.size = found.size;
  } else if (shared_window.holds(address)) {
    label.space = memory_space::shared;
    label.offset = static_cast<std::int64_t>(address - shared_window.first);
  } else if (const allocation* owner = at.grid.machine.global.nearest(address)) {
    label = label_of(*owner, address - owner->address);
  }
  return label;
}

}  // namespace

row addresses_of(const cursor& at) {
  const operation& step = *at.step;
  if (at.owner.has_taint)
    check_initialised(at, step.sources[0], step.in_shared_space ? 32 : 64, at.lanes, use::address);
  const row& bases = at.source(0);
  const std::uint64_t kept = low_bits(step.in_shared_space ? 32 : 64);
  const std::uint64_t first = step.in_shared_space ? shared_window.first : 0;
  row addresses;
  for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = first + ((bases[lane] + step.offset) & kept);
  return addresses;
}

bool resolve(const cursor& at, const row& addresses, lane_mask& left, memory_access& access) {
  const int leader = first_lane(left);
  const object found = object_at(at, addresses[leader]);
  const std::uint64_t last_start = found.size - access.bytes;
  const std::uint64_t misalignment = access.bytes - 1;
  const bool is_allowed = !found.is_read_only || access.manner.kind == access_kind::read;

  // The top bit is set for a lane that is out of place. With no comparison, the loop is vectorised.
  const auto flaw = [&](int lane) {
    const std::uint64_t within = addresses[lane] - found.address;
    return within | (last_start - within) | (0 - (addresses[lane] & misalignment));
  };
  std::uint64_t flaws = 0;
  for_lanes(left, [&](int lane) { flaws |= flaw(lane); });
  const lane_mask lanes =
      flaws >> 63 == 0 ? left : lanes_where(left, [&](int lane) { return flaw(lane) >> 63 == 0; });
  if (!has_lane(lanes, leader) || !is_allowed) {
    access_fault fault = is_allowed ? access_fault::misaligned : access_fault::read_only;
    if (found.size < access.bytes || addresses[leader] - found.address > last_start)
      fault = access_fault::outside;
    left ^= lane_bit(leader);
    reject(at, {at.who(lane_bit(leader)), fault, access.manner.kind, access.bytes,
                label_near(at, addresses[leader], found)});
    return false;
  }
  left &= ~lanes;
  const std::uint64_t shift = found.offset - found.address;
  for (int lane = 0; lane < warp_size; ++lane) access.offsets[lane] = addresses[lane] + shift;
  access.who = at.who(lanes);
  access.owner = found.owner;
  access.contents = found.contents;
  access.changed = access.only_read = 0;
  access.descending = at.grid.descending;
  return true;
}

void reject(const cursor& at, const bad_access& access) {
  if (at.step->does != action::note_read) at.grid.tell(&observer::accessed_badly, access);
  for (int number = 0; number < at.step->result_count; ++number)
    each_lane(access.who.lanes, [&](int lane) { at.result(number)[lane] = 0; });
  at.clear_result_taints(access.who.lanes);
  if (++at.grid.bad_accesses == most_bad_accesses)
    at.grid.stop(access.who, progress::illegal_address, "it made a million bad accesses");
}

}  // namespace muster::check
