#include "check/runtime/heap.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "check/report/frames.hpp"

namespace muster::check::runtime {
namespace {

memory_kind kind_of(source made_by) {
  if (made_by == source::managed) return memory_kind::managed;
  return made_by == source::pinned ? memory_kind::pinned : memory_kind::device;
}

const char* freeing_call(source made_by) {
  if (made_by == source::pinned) return "cudaFreeHost";
  return made_by == source::registered ? "cudaHostUnregister" : "cudaFree";
}

}  // namespace

allocation& heap::make(memory_kind kind, std::uint64_t bytes) try {
  require(kind != memory_kind::device || bytes <= free_bytes(), cudaErrorMemoryAllocation);
  require(bytes <= 2 * device_bytes, cudaErrorMemoryAllocation);  // the host has its limit too
  return device_.global_memory().allocate(kind, bytes, calling_thread().call, stack_here());
} catch (const std::bad_alloc&) {
  // The program would have had this memory on a GPU, so what it does without it says nothing.
  refuse(fmt::format("This machine has no room to check an allocation of {} bytes. Use a smaller input.",
                     bytes));
}

void* heap::insert(heap_block made) {
  const allocation& added = *made.memory;
  if (added.kind == memory_kind::device) used_bytes_ += added.size();
  if (made.pool) {
    made.pool->used_bytes += added.size();
    made.pool->peak_bytes = std::max(made.pool->peak_bytes, made.pool->used_bytes);
  }
  blocks_.emplace(added.address, std::move(made));
  return pointer_to(added.address);
}

operation heap::remove(std::uint64_t address) {
  const heap_block block = blocks_.extract(address).mapped();
  if (block.memory->kind == memory_kind::device) used_bytes_ -= block.memory->size();
  if (block.pool) block.pool->used_bytes -= block.memory->size();
  return {end_allocation{address, block.made_by == source::graph ? block.memory : nullptr}};
}

void* heap::allocate(source made_by, std::uint64_t bytes, unsigned flags) {
  return bytes == 0 ? nullptr : insert({&make(kind_of(made_by), bytes), made_by, flags});
}

void* heap::allocate(const std::shared_ptr<memory_pool>& pool, std::uint64_t bytes) {
  require(bytes <= pool->most_bytes - pool->used_bytes, cudaErrorMemoryAllocation);
  return insert({&make(pool->kind, bytes), source::pool, 0, pool});
}

void heap::adopt(void* first, std::uint64_t bytes, unsigned flags) {
  const std::uint64_t address = address_of(first);
  require(first != nullptr && bytes != 0 && bytes <= 2 * device_bytes && !memory::is_device_address(address));
  const heap_block* overlapped = find(first);
  if (const auto next = blocks_.lower_bound(address); next != blocks_.end() && next->first - address < bytes)
    overlapped = &next->second;
  if (overlapped != nullptr)
    throw api_error{overlapped->made_by == source::registered ? cudaErrorHostMemoryAlreadyRegistered
                                                              : cudaErrorInvalidValue};
  insert({&device_.global_memory().adopt(first, bytes, calling_thread().call, stack_here()),
          source::registered, flags});
}

operation heap::take(const void* pointer, std::initializer_list<source> sources) {
  const auto found = blocks_.find(address_of(pointer));
  if (found == blocks_.end() || std::ranges::count(sources, found->second.made_by) == 0)
    report_bad_free(address_of(pointer));
  return remove(found->first);
}

std::vector<operation> heap::take_all() {
  std::vector<operation> frees;
  while (!blocks_.empty()) frees.push_back(remove(blocks_.begin()->first));
  return frees;
}

operation heap::allocate_in_graph(std::uint64_t bytes) {
  allocation& made = make(memory_kind::device, bytes);
  graph_memory_[made.address] = &made;
  return {begin_allocation{made.address, &made}};
}

operation heap::free_in_graph(const void* pointer) {
  const auto found = graph_memory_.find(address_of(pointer));
  require(found != graph_memory_.end());
  return {end_allocation{found->first, found->second}};
}

void heap::note_launch(const executable_graph& executable) {
  const bool frees_first = (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  for (const auto& [handle, each] : executable.nodes.nodes)
    if (const auto* begun = each.what.as<begin_allocation>())
      require(frees_first || !blocks_.contains(begun->address));
  for (const auto& [handle, each] : executable.nodes.nodes) {
    if (const auto* begun = each.what.as<begin_allocation>()) {
      if (!blocks_.contains(begun->address)) insert({begun->of_graph, source::graph});
    } else if (const auto* ended = each.what.as<end_allocation>()) {
      static_cast<void>(take(pointer_to(ended->address), {source::graph}));
    }
  }
}

const heap_block* heap::find(const void* pointer) const {
  const auto next = blocks_.upper_bound(address_of(pointer));
  if (next == blocks_.begin()) return nullptr;
  const heap_block& block = std::prev(next)->second;
  return block.memory->holds(address_of(pointer), 1) ? &block : nullptr;
}

void heap::report(const std::string& message, const std::string& fix, const allocation* meant) {
  finding found;
  found.broken = rule::out_of_bounds;
  found.message = fmt::format("{} {}", calling_thread().call, message);
  found.events = {event_here(fmt::format("the host calls {}", calling_thread().call))};
  found.fix = fix;
  if (meant != nullptr && meant->name.empty()) {
    found.subject = fmt::format("{} bytes from {}", meant->size(), meant->maker);
    found.notes.push_back({"allocated here", host_frames(meant->made_at)});
    if (meant->is_freed) found.notes.push_back({"freed here", host_frames(meant->freed_at)});
  }
  log_.add(found);
}

void heap::report_bad_free(std::uint64_t address) {
  const allocation* meant = device_.global_memory().nearest(address);
  const auto block = blocks_.find(address);
  if (block != blocks_.end())
    report(fmt::format("can't free memory from {}", block->second.memory->maker),
           fmt::format("free it with {}", freeing_call(block->second.made_by)), meant);
  else if (meant != nullptr && meant->address == address && meant->name.empty())
    report("frees memory that is already freed", "free it once, and set the pointer to null", meant);
  else
    report("is given a pointer that no allocation returned",
           "pass the pointer just as the allocation returned it", meant);
  throw api_error{cudaErrorInvalidValue};
}

}  // namespace muster::check::runtime
