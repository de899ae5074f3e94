#pragma once

#include <deque>
#include <optional>

#include "check/detectors/access_check.hpp"

namespace muster::check {

// Thrown when a block has synchronised so often that its time no longer fits a record.
struct out_of_time_stamps {};

// Compares each access of one launch with the earlier ones that it isn't ordered after.
class race_detector : public observer {
 public:
  race_detector(history& past, const past_launch& own, reporter& reports);

  void block_started(block_id block) override;
  void accessed(const memory_access& access) override;
  void fenced(const threads& who, const memory_manner& manner) override {
    order_of(who.block).fence(who, manner);
  }
  void warp_synced(const threads& who) override { order_of(who.block).sync_warp(who); }
  void arrived_without_waiting(const threads& who, int barrier) override {
    order_of(who.block).arrive(who, barrier);
  }
  void barrier_passed(const barrier_pass& pass) override { order_of(pass.block).pass(pass); }
  void let_next_kernel_start() override { own_.lets_next_start = true; }
  void waited_for_kernel(const threads& who) override { order_of(who.block).wait_for_kernel(who); }
  void exited(const threads& who) override { order_of(who.block).exit(who); }
  void freeing(allocation& freed) override { past_.drop(freed); }

  // The last atomic or volatile write that changed what a waiter is polling.
  [[nodiscard]] std::optional<record> last_change(const waiter& poller);

 private:
  struct seat {
    block_order order;
    shadow shared;
    std::vector<recent_reads> volatile_reads;  // for each thread
  };

  block_order& order_of(block_id block) { return seats_[block.seat].order; }
  void check_transfers(const memory_access& access, allocation_history& memory, record_kind kind);

  history& past_;
  const past_launch& own_;
  reporter& reports_;
  std::uint32_t first_unordered_block_;
  std::deque<seat> seats_;
};

}  // namespace muster::check
