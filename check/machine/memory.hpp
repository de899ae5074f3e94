#pragma once

// Global memory: every allocation that a kernel may touch, and which of its bits have been given a value.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "check/machine/addresses.hpp"
#include "check/machine/storage.hpp"

namespace muster::check {

using host_stack = std::vector<void*>;  // return addresses, innermost first

enum class memory_kind { device, pinned, managed, constant };

struct allocation {
  std::uint64_t address = 0;  // as the program sees it. Only pinned and managed addresses work on the host.
  memory_kind kind = memory_kind::device;
  storage contents;
  std::string name;   // a variable's, or else empty
  std::string maker;  // "cudaMalloc"
  host_stack made_at;
  host_stack freed_at;
  bool is_freed = false;

  [[nodiscard]] std::uint64_t size() const { return contents.size(); }
  [[nodiscard]] bool holds(std::uint64_t first, std::uint64_t bytes) const {
    return first - address <= size() && bytes <= size() - (first - address);
  }
  [[nodiscard]] bool host_can_touch() const {
    return kind == memory_kind::pinned || kind == memory_kind::managed;
  }
};

class memory {
 public:
  // Addresses are aligned to 512 bytes, far apart and not soon reused. Pages are committed as they are
  // touched. Only device memory starts uninitialised, since the host's writes can't be seen. Throws
  // std::bad_alloc.
  allocation& allocate(memory_kind kind, std::uint64_t bytes, std::string maker, host_stack made_at = {});

  // Makes the program's own memory pinned.
  allocation& adopt(void* first, std::uint64_t bytes, std::string maker, host_stack made_at = {});

  // The allocation stays known for a while, to name it when it is used after this.
  void release(allocation& freed, host_stack freed_at = {});

  // The live allocation that holds this byte, or null.
  [[nodiscard]] allocation* find(std::uint64_t address) const;

  // The allocation, live or freed, that a stray address was most likely meant for, or null.
  [[nodiscard]] allocation* nearest(std::uint64_t address) const;

  // Whether an address is in the range that device allocations come from, so that the host can't touch it.
  [[nodiscard]] static bool is_device_address(std::uint64_t address);

 private:
  allocation& insert(std::unique_ptr<allocation> made);
  std::uint64_t take_addresses(window within, std::uint64_t bytes);

  std::map<std::uint64_t, std::unique_ptr<allocation>> allocations_;
  std::deque<std::uint64_t> freed_;  // oldest first
  std::map<std::uint64_t, std::uint64_t> used_of_window_;
};

}  // namespace muster::check
