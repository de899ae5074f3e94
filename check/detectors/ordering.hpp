#pragma once

// Happens-before among the threads of a kernel, by PTX's memory model. Barriers need only one time for each
// block and each warp. Vector clocks appear only where a thread fences, releases or acquires.

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "check/detectors/history.hpp"
#include "check/machine/observer.hpp"

namespace muster::check {

struct knowledge {
  vector_clock acquired;  // all this happens before the thread's next access

  // What its relaxed reads have found, which its next fence acquires.
  vector_clock seen_in_block;
  vector_clock seen_in_device;

  // The part of that which came through volatile or CUDA's old atomics. Code of that style often has no fence
  // on the reader's side, and goes past the caches instead.
  vector_clock seen_informally;

  // What its fences cover, which its relaxed writes release.
  vector_clock released_to_block;
  vector_clock released_to_device;

  void join(const knowledge& other);
};

class block_order;

// What a warp knows as it makes an access: enough, in a few words, to judge nearly every earlier one.
struct viewpoint {
  const block_order* order;
  std::uint32_t barrier_time;
  std::uint32_t warp_time;        // up to which it knows its own lanes
  std::uint32_t first_unordered;  // block. In shared memory, another block is just the seat's last.
  std::uint32_t first_own;        // of this launch's blocks
  std::uint32_t plain_blocks;     // how many from there on it knows nothing of
  bool knows_more_of_block;
  bool is_uncached;

  [[nodiscard, gnu::always_inline]] inline bool knows(record earlier, record now) const;

  // From 0 for lanes of one warp to 3 for different launches.
  [[nodiscard, gnu::always_inline]] int distance(record a, record b) const {
    if (a.block == b.block) return a.is_in_warp_of(b) ? 0 : 1;
    return (a.block < first_own) == (b.block < first_own) ? 2 : 3;
  }
};

// One resident block. Each access is stamped with the block's time, which every synchronisation advances; to
// know a thread up to a time is to come after its accesses with earlier stamps.
class block_order {
 public:
  block_order(const history& past, const past_launch& own, std::uint32_t first_unordered_block);

  void start(std::uint32_t block_number);

  [[nodiscard]] std::uint32_t serial() const { return serial_; }
  [[nodiscard]] std::uint32_t now() const { return now_; }
  [[nodiscard]] std::uint32_t barrier_time() const { return barrier_time_; }

  [[nodiscard]] bool has_clocks() const { return has_clocks_; }

  // Whether a warp's lanes all know the same of other threads.
  [[nodiscard]] bool has_alike_lanes(int warp) const {
    return warps_[warp].lanes == nullptr && warps_[warp].lane_times == nullptr;
  }

  // An access that goes past the caches also comes after what its thread has seen informally.
  [[nodiscard]] viewpoint view_from(int warp, bool in_shared, bool is_uncached) const;

  // Whether an access happens before whatever `thread` does next, for those that a viewpoint can't settle.
  [[nodiscard]] bool knows(int thread, record earlier, bool is_uncached) const;

  // Whether work in a stream is over before whatever `thread` does next.
  [[nodiscard]] bool knows(int thread, const work& earlier) const;

  [[nodiscard]] std::uint32_t acquired_at(int thread, std::uint64_t key) const;
  knowledge& knowledge_of(int thread);

  void fence(const threads& who, const memory_manner& manner);
  void sync_warp(const threads& who);
  void arrive(const threads& who, int barrier);
  void pass(const barrier_pass& barrier);
  void wait_for_kernel(const threads& who) { warps_[who.warp].has_waited |= who.lanes; }
  void exit(const threads& who) { warps_[who.warp].alive &= ~who.lanes; }

  // The two halves of an atomic or volatile access. The first returns whether there was anything to acquire.
  bool acquire(int thread, const strong_cell& cell, const memory_manner& manner);
  void release(int thread, strong_cell& cell, const memory_manner& manner);

 private:
  struct warp_order {
    lane_mask alive = 0;
    lane_mask has_waited = 0;                                       // for the kernel before
    std::uint32_t sync_time = 0;                                    // of the last __syncwarp by all its lanes
    std::unique_ptr<per_lane<per_lane<std::uint32_t>>> lane_times;  // how far each lane knows each other
    std::unique_ptr<per_lane<knowledge>> lanes;
  };

  struct block_release {
    vector_clock clock;
    std::uint32_t version = 0;
  };

  template <class Test>
  [[nodiscard]] bool any_clock(int thread, bool is_uncached, Test test) const;
  [[nodiscard]] const knowledge* own_knowledge(int thread) const;
  [[nodiscard]] vector_clock past_of_warp(int warp) const;
  [[nodiscard]] vector_clock past_of_thread(int thread, vector_clock of_warp) const;
  void contribute(const threads& who, knowledge& pool);
  void tick() { ++now_; }

  const history& past_;
  const past_launch& own_;
  std::uint32_t blocks_;
  std::uint32_t first_unordered_block_;

  std::uint32_t serial_ = 0;
  std::uint32_t now_ = 0;
  std::uint32_t barrier_time_ = 0;
  bool has_clocks_ = false;
  bool knows_block_by_clocks_ = false;  // whether they may know more of it than the last barrier does
  knowledge common_;                    // what every thread had at the last barrier
  std::vector<warp_order> warps_;
  std::array<knowledge, barriers_per_block> arrivals_;
  std::unordered_map<std::uint64_t, block_release> released_;  // to this block, by the cell's key
};

inline viewpoint block_order::view_from(int warp, bool in_shared, bool is_uncached) const {
  return {.order = this,
          .barrier_time = barrier_time_,
          .warp_time = warps_[warp].sync_time,
          .first_unordered = in_shared ? ~std::uint32_t{0} : first_unordered_block_,
          .first_own = own_.first_block,
          .plain_blocks = has_clocks_ ? 0 : blocks_,
          .knows_more_of_block = knows_block_by_clocks_ || warps_[warp].lane_times != nullptr,
          .is_uncached = is_uncached};
}

inline bool viewpoint::knows(record earlier, record now) const {
  if (earlier.block == now.block) {
    if (earlier.time() < barrier_time || earlier.thread() == now.thread()) return true;
    if (earlier.time() < warp_time && earlier.is_in_warp_of(now)) return true;
    if (!knows_more_of_block) [[likely]]
      return false;
  } else {
    if (earlier.block < first_unordered) return true;
    if (earlier.block - first_own < plain_blocks) [[likely]]
      return false;
  }
  return order->knows(now.thread(), earlier, is_uncached);
}

}  // namespace muster::check
