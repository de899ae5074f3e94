#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster::check {

enum class rule {
  race,
  barrier_divergence,
  deadlock,
  out_of_bounds,
  uninitialized_read,
  // The rest are warnings.
  same_value_write,
  volatile_sync,
  return_before_barrier,
  wrapping_counter,
};

// A place in the source. A host frame starts as an object and an offset, and the command looks up the rest.
struct frame {
  std::string file;  // empty if the program has no line information
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string function;  // demangled
  std::string object;
  std::uint64_t offset = 0;  // in device code with no line information, the instruction's number
};

struct event {
  std::string what;           // "thread (5,0,0) of block (1,0,0) writes 4 bytes"
  std::vector<frame> frames;  // innermost first, through inlining and calls; may be empty
};

struct finding {
  rule broken = rule::race;
  std::string message;  // "two warps of a block write and read shared memory with nothing to order them"
  std::vector<event> events;  // the one or more places at fault; the first is the main one
  std::string kernel;         // demangled; empty if only copies are involved
  std::string subject;        // "byte 12 of shared variable `used` (64 bytes)"; may be empty
  std::vector<event> notes;   // background, such as where the memory was allocated
  std::string fix;
  std::uint64_t count = 1;
};

}  // namespace muster::check
