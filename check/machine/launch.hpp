#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/machine/library.hpp"

namespace muster::check {

using dimensions = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const dimensions& size) { return std::uint64_t{size[0]} * size[1] * size[2]; }

// A launch that the runtime has found valid.
struct launch {
  const kernel* entry = nullptr;
  dimensions grid{1, 1, 1};
  dimensions block{1, 1, 1};
  std::uint32_t dynamic_shared_bytes = 0;
  std::vector<std::uint8_t> parameters;    // laid out by kernel::parameters
  std::uint64_t most_resident_blocks = 1;  // how many the device could run at once
  std::uint64_t heap_bytes = 0;            // for malloc in kernels
  std::uint64_t grid_workspace = 0;        // the address that a cooperative launch gives in %envreg1 and 2
};

enum class progress {
  running,
  finished,
  stalled,  // no thread can advance unless someone else changes memory; advancing it again looks for that

  // These end the kernel, and the journal already says why.
  trapped,
  assertion_failed,
  illegal_address,
  unsupported,
};

}  // namespace muster::check
