#pragma once

// All that the detectors see of a running kernel.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "check/machine/device.hpp"

namespace muster::check {

inline constexpr int most_warps = 32;
inline constexpr int barriers_per_block = 16;

using block_mask = std::array<lane_mask, most_warps>;  // a set of a block's threads

inline std::size_t warps_per_block(const launch& config) {
  return (volume(config.block) + warp_size - 1) / warp_size;
}

struct block_id {
  std::uint32_t number = 0;  // in the grid, with x running fastest
  std::uint32_t seat = 0;    // which of the resident blocks it is; seats are reused
};

// Lanes of one warp, at one place in the code.
struct threads {
  block_id block;
  int warp = 0;
  lane_mask lanes = 0;
  site_id place = 0;

  [[nodiscard]] int first_thread() const { return warp * warp_size + first_lane(lanes); }
};

// What some lanes did to one allocation or to their block's shared memory.
struct memory_access {
  threads who;
  allocation* owner = nullptr;  // null for shared memory
  storage* contents = nullptr;
  row offsets;
  std::uint32_t bytes = 0;
  memory_manner manner;
  lane_mask changed = 0;    // lanes whose write altered the bytes
  lane_mask only_read = 0;  // lanes whose compare-and-swap failed
  bool descending = false;  // the order in which the lanes took effect

  template <class Visit>
  [[gnu::always_inline]] void in_order(Visit visit) const {
    for (lane_mask left = who.lanes; left != 0;) {
      const int lane = descending ? warp_size - 1 - std::countl_zero(left) : first_lane(left);
      left ^= lane_bit(lane);
      visit(lane);
    }
  }
};

enum class access_fault { outside, misaligned, read_only, outside_surface, bad_object, bad_free, bad_call };

// The access doesn't happen: a load gives zero.
struct bad_access {
  threads who;
  access_fault fault = access_fault::outside;
  access_kind kind = access_kind::read;
  std::uint32_t bytes = 0;
  memory_label near;
};

enum class use { branch, address, host };

struct barrier_pass {
  block_id block;
  int barrier = 0;
  std::span<const threads> waiters;
  bool is_whole_block = false;  // every thread that hasn't exited was waiting
  bool misses_exited = false;   // it would have waited for threads that have exited
};

// Lanes of a kernel that is making no progress.
struct waiter {
  enum class cause { loop, barrier, warp_partners };

  threads who;
  cause why = cause::loop;
  lane_mask partners = 0;  // the lanes that a warp-wide instruction names
  bool is_polling = false;
  std::uint64_t polled_offset = 0;
  std::uint64_t polled_value = 0;
  allocation* polled_owner = nullptr;  // null for shared memory
};

class observer {
 public:
  virtual ~observer() = default;

  virtual void block_started(block_id /*block*/) {}
  virtual void accessed(const memory_access& /*access*/) {}
  virtual void fenced(const threads& /*who*/, const memory_manner& /*manner*/) {}
  virtual void warp_synced(const threads& /*who*/) {}
  virtual void arrived_without_waiting(const threads& /*who*/, int /*barrier*/) {}
  virtual void barrier_passed(const barrier_pass& /*pass*/) {}
  virtual void let_next_kernel_start() {}
  virtual void waited_for_kernel(const threads& /*who*/) {}
  virtual void freeing(allocation& /*freed*/) {}

  // `place` is the last branch at which they had a choice.
  virtual void exited(const threads& /*who*/) {}

  virtual void accessed_badly(const bad_access& /*access*/) {}
  virtual void used_uninitialised(const threads& /*who*/, use /*how*/, origin_id /*from*/) {}
  virtual void left_out_of_own_mask(const threads& /*who*/, lane_mask /*named*/) {}
  virtual void incremented(const memory_access& /*access*/, const row& /*limits*/) {}

  // The reason is for the user.
  virtual void stopped(const threads& /*who*/, progress /*how*/, const std::string& /*reason*/) {}
};

}  // namespace muster::check
