#include "check/runtime/executor.hpp"

namespace muster::check::runtime {

std::unique_ptr<running_kernel> executor::start(const work& place, const run_kernel& action) {
  launch config = action.config;
  if (action.is_cooperative) config.grid_workspace = grid_workspace(place.chain);
  return device_.start(place, std::move(config));
}

// The kernels of a chain never overlap, so they can share one.
std::uint64_t executor::grid_workspace(std::uint32_t chain) {
  constexpr std::uint64_t bytes = 8;
  std::uint64_t& address = workspaces_[chain];
  if (address == 0)
    address = device_.global_memory().allocate(memory_kind::device, bytes, "a cooperative launch").address;
  storage& contents = device_.global_memory().find(address)->contents;
  contents.reset();
  contents.mark_known(0, bytes);
  return address;
}

void executor::perform(const work& place, const operation& what) {
  if (const auto* copy = what.as<copy_bytes>()) {
    for (std::uint64_t index = 0; index < copy->size.depth; ++index)
      device_.copy(place, copy->to.slice(copy->size, index), copy->from.slice(copy->size, index));
  } else if (const auto* fill = what.as<fill_bytes>()) {
    for (std::uint64_t index = 0; index < fill->size.depth; ++index)
      device_.fill(place, fill->to.slice(fill->size, index), fill->value, fill->value_bytes);
  } else if (const auto* first = what.as<begin_allocation>()) {
    begin(place, *first);
  } else if (const auto* last = what.as<end_allocation>()) {
    end(place, *last);
  } else if (const auto* stamp = what.as<stamp_time>()) {
    *stamp->time = std::chrono::steady_clock::now();
  }
}

void executor::begin(const work& place, const begin_allocation& action) {
  if (action.of_graph != nullptr) {
    action.of_graph->is_freed = false;
    action.of_graph->contents.reset();
  }
  if (allocation* made = device_.global_memory().find(action.address))
    device_.allocated_in_stream(place, *made);
}

void executor::end(const work& place, const end_allocation& action) {
  allocation* freed = device_.global_memory().find(action.address);
  if (freed == nullptr) return;
  if (action.of_graph == nullptr) {
    device_.release(place, *freed);
    return;
  }
  // A release is for good. A write of every byte races with the same work.
  device_.fill(place, {freed->address, freed->size(), 1, freed->size()}, 0, 1);
  freed->contents.reset();
  freed->is_freed = true;
  freed->freed_at = place.issued_at;
}

}  // namespace muster::check::runtime
