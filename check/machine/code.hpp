#pragma once

// A kernel as the interpreter runs it: operations on rows of a warp's register file.

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "check/machine/arithmetic/arithmetic.hpp"
#include "check/machine/library.hpp"

namespace muster::check {

// A row of the running call's frame or, if negative, the complement of an index into the kernel's constants.
using slot = std::int32_t;
inline constexpr slot zero_slot = ~slot{0};

constexpr bool is_constant(slot place) { return place < 0; }

enum class action : std::uint8_t {
  compute,
  read_special,
  local_address,   // of `offset` in this call's frame
  load_parameter,  // the kernel's, at `offset`
  load_frame,      // from `offset` in this call's frame
  store_frame,
  access,     // sources: the address, then the values
  note_read,  // tells the observers of a silent load, for the lanes that turned out to want it
  fence,
  let_next_kernel_start,
  wait_for_kernel,
  start_copy,  // sources: to, from, bytes to read
  commit_copies,
  wait_for_copies,    // until `offset` groups are left
  bulk_copy,          // sources: to, from, bytes
  fetch_texel,        // sources: the object, then x, y and z
  locate_in_surface,  // the same; gives an address and whether there is one

  // These may split a group of lanes, or make it wait.
  branch,
  call,
  leave,
  exit,
  barrier,     // sources: its number, the number of threads, a predicate
  collective,  // sources: the member mask, the value, then a shuffle's lane and clamp
  trap,
  unsupported,
};

enum class access_kind : std::uint8_t { read, write, update };
enum class scope : std::uint8_t { block, device };

enum class strength : std::uint8_t {
  plain,
  uncached,  // ld.cg and ld.cv, which see what has reached the device's memory
  is_volatile,
  atomic,
  in_flight,  // an asynchronous copy's destination when it starts, or its source if that changed on the way
  landed,     // its destination when it has been waited for
};

struct memory_manner {
  access_kind kind = access_kind::read;
  strength how = strength::plain;
  scope reach = scope::device;
  bool acquires = false;
  bool releases = false;
  bool reaches_host = false;  // its scope is the system
  bool names_order = false;   // it is written in C++'s terms, not as one of CUDA's old atomics
  bool swaps = false;
  bool compares = false;    // a compare-and-swap, which only reads if it fails
  bool wraps = false;       // atomicInc
  bool uses_result = true;  // or else an update observes nothing
  bool seeds_swap = false;
  bool is_silent = false;  // a note_read follows
};

enum class special : std::uint8_t {
  thread_x,
  thread_y,
  thread_z,
  block_x,
  block_y,
  block_z,
  block_size_x,
  block_size_y,
  block_size_z,
  grid_size_x,
  grid_size_y,
  grid_size_z,
  warp,
  active_lanes,
  clock,
  back_off_clock,  // libcu++ reads it to choose how long to sleep between polls
  multiprocessor,
  multiprocessors,
  dynamic_shared_bytes,
  all_shared_bytes,
  workspace_high,
  workspace_low,
};

enum class barrier_kind : std::uint8_t { wait, arrive, count, all, any };

enum class collective_kind : std::uint8_t {
  sync,
  elect,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  vote_all,
  vote_any,
  vote_same,
  ballot,
  match_any,
  match_all,
  sum,
  least,
  most,
  least_signed,
  most_signed,
  bit_and,
  bit_or,
  bit_xor,
};

enum class surface_edge : std::uint8_t { trap, clamp, zero };
enum class external : std::uint8_t { none, print, assert_failed, allocate, free };

struct function_code;

struct operation {
  action does = action::compute;
  std::uint8_t weight = 0;  // 1 for the first operation of a PTX instruction, for the statistics
  bool is_guarded = false;
  bool guard_is_negated = false;
  std::uint8_t result_count = 0;
  std::uint8_t source_count = 0;
  slot guard = zero_slot;
  std::array<slot, most_results> results{};
  std::array<slot, most_sources> sources{zero_slot, zero_slot, zero_slot, zero_slot, zero_slot};
  arithmetic math;

  memory_manner manner;
  std::uint8_t element_bytes = 0;
  std::uint8_t elements = 1;
  bool is_signed = false;
  bool in_shared_space = false;  // the address is not a generic one
  bool may_be_local = false;
  bool is_outgoing = false;  // `offset` counts from the arguments of the next call
  std::int64_t offset = 0;
  bool loads_padding = false;
  std::uint16_t object_before =
      0;  // how far the struct that a load is copying reaches, each way from its address
  std::uint16_t object_after = 0;
  atomic_function combine = nullptr;
  atomic_function combine_in_shared = nullptr;

  special reads = special::warp;
  barrier_kind meets = barrier_kind::wait;
  bool is_aligned = false;  // a barrier that every thread must reach by the same instruction
  collective_kind exchanges = collective_kind::sync;
  surface_edge outside = surface_edge::trap;
  bool has_float_coordinates = false;
  bool is_layered = false;
  std::uint8_t axes = 0;  // of an image, the layer included

  std::uint32_t target = 0;  // a branch's; for `unsupported`, an index into the function's refusals
  const function_code* callee = nullptr;  // null for an external function, or one whose address is a source
  external service = external::none;

  std::uint32_t instruction = 0;  // the one that it came from

  [[nodiscard]] std::uint32_t bytes() const { return element_bytes * elements; }

  // Whether no lane goes on to the next operation.
  [[nodiscard]] bool ends_flow() const {
    using enum action;
    return !is_guarded &&
           (does == branch || does == leave || does == exit || does == trap || does == unsupported);
  }
};

inline constexpr std::uint32_t bytes_per_row = sizeof(row::value_type);

// A frame holds, in order: the results and parameters, local memory, the registers that can steer a loop, and
// the other registers. A callee's frame starts where it ends, so arguments are written straight into place.
// Local memory lies across rows as it does on a GPU, with eight bytes of each lane's in a row.
struct function_code {
  const ptx::module* module = nullptr;
  const ptx::function* source = nullptr;
  std::vector<operation> operations;  // in an order where only a loop's last operation branches back
  std::vector<std::string> refusals;
  std::uint32_t end_parameter_byte = 0;
  std::uint32_t first_local_byte = 0;  // that a pointer may reach
  std::uint32_t end_local_byte = 0;
  std::uint32_t end_steering_row = 0;
  std::uint32_t end_row = 0;
  std::uint32_t outgoing_rows = 0;
};

// An operation, with the calls that led to it. 0 is none.
using site_id = std::uint32_t;

// A function as reached through one chain of calls. Lanes on the same path have their frames in the same
// rows.
struct call_path {
  const function_code* function = nullptr;
  call_path* caller = nullptr;
  std::uint32_t call = 0;  // the caller's operation
  std::uint32_t depth = 0;
  std::uint32_t first_row = 0;

  struct link {
    site_id site = 0;
    call_path* callee = nullptr;
  };
  std::vector<link> links;            // for each operation, filled in on first use
  call_path* other_callee = nullptr;  // of the same call, through a pointer
};

struct shared_array {
  std::string name;
  std::uint64_t offset = 0;  // in a block's shared memory
  std::uint64_t bytes = 0;
  bool is_reserved = false;  // for the toolkit's own use; it starts as zeros
};

struct kernel_code {
  static constexpr std::size_t dynamic_array = 0;  // which comes last in memory, and is sized by the launch

  std::deque<function_code> functions;  // the kernel, then all that it may call
  std::map<std::uint64_t, function_code*> by_address;
  std::vector<row> constants;
  std::vector<shared_array> shared_arrays;  // by plot
  std::deque<call_path> paths;              // the kernel's own comes first
};

}  // namespace muster::check
