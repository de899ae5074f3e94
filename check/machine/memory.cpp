#include "check/machine/memory.hpp"

#include <iterator>
#include <new>
#include <utility>

#include "check/machine/addresses.hpp"

namespace muster::check {
namespace {

constexpr std::uint64_t gap_bytes = std::uint64_t{16} << 20;  // between device allocations
constexpr std::size_t most_freed = 8192;

std::unique_ptr<allocation> make(memory_kind kind, storage contents, std::string maker, host_stack made_at) {
  auto made = std::make_unique<allocation>();
  made->address = reinterpret_cast<std::uintptr_t>(contents.bytes());
  made->kind = kind;
  made->contents = std::move(contents);
  made->maker = std::move(maker);
  made->made_at = std::move(made_at);
  return made;
}

}  // namespace

allocation& memory::allocate(memory_kind kind, std::uint64_t bytes, std::string maker, host_stack made_at) {
  if (bytes > constant_window.size / 2) throw std::bad_alloc{};
  if (kind == memory_kind::pinned || kind == memory_kind::managed)
    return insert(make(kind, storage::for_host(bytes), std::move(maker), std::move(made_at)));
  auto made = make(kind, storage{bytes}, std::move(maker), std::move(made_at));
  made->address = take_addresses(kind == memory_kind::constant ? constant_window : device_window, bytes);
  return insert(std::move(made));
}

allocation& memory::adopt(void* first, std::uint64_t bytes, std::string maker, host_stack made_at) {
  return insert(
      make(memory_kind::pinned, storage::borrowed(first, bytes), std::move(maker), std::move(made_at)));
}

void memory::release(allocation& freed, host_stack freed_at) {
  if (freed.contents.is_borrowed()) {
    allocations_.erase(allocations_.find(freed.address));  // it is ordinary host memory again
    return;
  }
  freed.is_freed = true;
  freed.freed_at = std::move(freed_at);
  freed.contents.discard();
  freed_.push_back(freed.address);
  if (freed_.size() > most_freed) {
    allocations_.erase(freed_.front());
    freed_.pop_front();
  }
}

allocation* memory::find(std::uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  allocation* found = std::prev(after)->second.get();
  return !found->is_freed && found->holds(address, 1) ? found : nullptr;
}

allocation* memory::nearest(std::uint64_t address) const {
  const std::uint64_t reach = (is_device_address(address) ? gap_bytes : lazy_bytes::mapped_size) / 2;
  const auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin()) {
    allocation* before = std::prev(after)->second.get();
    if (address - before->address < before->size() + reach) return before;
  }
  return after != allocations_.end() && after->first - address < reach ? after->second.get() : nullptr;
}

bool memory::is_device_address(std::uint64_t address) {
  return device_window.holds(address) || constant_window.holds(address);
}

allocation& memory::insert(std::unique_ptr<allocation> made) {
  return *(allocations_[made->address] = std::move(made));
}

// Goes round the window, stepping over what is still there from the last time.
std::uint64_t memory::take_addresses(window within, std::uint64_t bytes) {
  std::uint64_t& used = used_of_window_[within.first];
  const std::uint64_t span = round_up(bytes, gap_bytes) + gap_bytes;
  for (int laps = 0; laps < 2;) {
    if (used + gap_bytes + span > within.size) {
      used = 0;
      ++laps;
    }
    const std::uint64_t address = within.first + used + gap_bytes;
    const auto after = allocations_.lower_bound(address + span);
    const allocation* last = after == allocations_.begin() ? nullptr : std::prev(after)->second.get();
    if (last == nullptr || last->address + last->size() + gap_bytes <= address) {
      used += span;
      return address;
    }
    used = round_up(last->address + last->size(), gap_bytes) - within.first;
  }
  throw std::bad_alloc{};
}

}  // namespace muster::check
