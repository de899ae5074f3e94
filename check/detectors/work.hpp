#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "check/detectors/vector_clock.hpp"
#include "check/machine/memory.hpp"

namespace muster::check {

// One operation's place in the order that streams, events and the host's waits guarantee.
struct work {
  // A chain is any series of operations that each come after the last: a stream, or a path through a graph.
  std::uint32_t chain = 0;
  std::uint32_t step = 0;  // counts from 1 along the chain
  vector_clock after;      // for each chain, as the key, the last step that is over before this starts

  // For a programmatic dependent launch, what is over before it starts. `after` then holds for a thread only
  // once it has waited for the kernel before.
  std::optional<vector_clock> early_after;

  std::string call;    // "cudaMemcpyAsync"; unused for kernels
  std::string stream;  // "the default stream", "stream 2"
  host_stack issued_at;
};

// Rows of bytes, in the program's addresses: an allocation's or ordinary host memory.
struct region {
  std::uint64_t address = 0;
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t pitch = 0;

  [[nodiscard]] std::uint64_t span() const { return rows == 0 ? 0 : (rows - 1) * pitch + row_bytes; }
};

}  // namespace muster::check
