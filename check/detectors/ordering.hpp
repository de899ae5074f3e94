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

  // What its fences cover, which its relaxed writes release.
  vector_clock released_to_block;
  vector_clock released_to_device;

  void join(const knowledge& other);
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

  // Whether an access happens before whatever `thread` does next. An access that goes past the caches
  // (`is_uncached`) also comes after what the thread has seen released and not yet acquired by a fence.
  template <bool InShared>
  [[nodiscard, gnu::always_inline]] bool knows(int thread, const record& earlier, bool is_uncached) const {
    if (earlier.block == serial_) {
      if (earlier.time() < barrier_time_ || earlier.thread() == thread) return true;
      return (has_finer_order_ && knows_in_block(thread, earlier, is_uncached));
    }
    if (InShared || earlier.block < first_unordered_block_)
      return true;  // in shared memory, it was the seat's last block
    if (!has_clocks_ && earlier.block - own_.first_block < blocks_) return false;
    return knows_of_other_block(thread, earlier, is_uncached);
  }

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

  // The two halves of an atomic or volatile access.
  void acquire(int thread, const strong_cell& cell, const memory_manner& manner);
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

  [[nodiscard]] bool knows_in_block(int thread, const record& earlier, bool is_uncached) const;
  [[nodiscard]] bool knows_of_other_block(int thread, const record& earlier, bool is_uncached) const;
  template <class Test>
  [[nodiscard]] bool any_clock(int thread, bool is_uncached, Test test) const;
  [[nodiscard]] const knowledge* own_knowledge(int thread) const;
  [[nodiscard]] vector_clock past_of_warp(int warp) const;
  [[nodiscard]] vector_clock past_of_thread(int thread, vector_clock of_warp) const;
  void contribute(const threads& who, knowledge& pool);
  void tick() { ++now_; }

  const history& past_;
  const past_launch& own_;
  std::uint64_t blocks_;
  std::uint32_t first_unordered_block_;

  std::uint32_t serial_ = 0;
  std::uint32_t now_ = 0;
  std::uint32_t barrier_time_ = 0;
  bool has_clocks_ = false;
  bool has_finer_order_ = false;  // than the last barrier
  knowledge common_;              // what every thread had at the last barrier
  std::vector<warp_order> warps_;
  std::array<knowledge, barriers_per_block> arrivals_;
  std::unordered_map<std::uint64_t, block_release> released_;  // to this block, by the cell's key
};

}  // namespace muster::check
