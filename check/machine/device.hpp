#pragma once

// What outlasts a kernel.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/machine/code.hpp"
#include "check/machine/image.hpp"
#include "check/machine/launch.hpp"

namespace muster::check {

inline constexpr int site_bits = 22;

struct site {
  const call_path* path = nullptr;
  std::uint32_t index = 0;

  [[nodiscard]] const operation& step() const { return path->function->operations[index]; }
  [[nodiscard]] site caller() const { return {path->caller, path->call}; }
};

enum class memory_space { none, global, constant, shared, local, parameter };

// Enough to name a byte of memory, even once it is gone.
struct memory_label {
  memory_space space = memory_space::none;
  std::int64_t offset = 0;  // which may lie outside it; the address itself if the space is none
  std::uint64_t size = 0;
  std::string name;  // mangled
  std::string maker;
  bool is_dynamic = false;
  bool is_freed = false;
  host_stack made_at;
  host_stack freed_at;
};

memory_label label_of(const allocation& owner, std::uint64_t offset);

struct thread_name {
  dimensions block{};
  dimensions thread{};
};

// The first time that an instruction took a value that nobody had set.
struct origin {
  site_id place = 0;
  thread_name who;
  memory_label from;  // none for a shuffle from a lane that isn't taking part
};

struct device {
  memory global;
  std::map<std::uint64_t, image> images;
  std::vector<site> sites{site{}};
  std::vector<origin> origins{origin{}};
  std::map<std::pair<site_id, std::uint64_t>, origin_id> origin_of;  // by site and allocation
  std::uint64_t heap_bytes_used = 0;
  std::uint32_t multiprocessors = 1;
  std::uint64_t clock = 0;
  std::uint64_t back_off_clock = 0;
};

}  // namespace muster::check
