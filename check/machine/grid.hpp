#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "check/machine/observer.hpp"

namespace muster::check {

struct grid_state;
struct block;

thread_name name_of(const launch& config, std::uint32_t block, int thread);

// The array that holds an offset in a block's shared memory.
const shared_array& array_at(const kernel_code& code, std::uint64_t offset);

// For an offset in an allocation or, if that is null, in a block's shared memory.
memory_label label_in(const launch& config, const allocation* owner, std::uint64_t offset);
memory_label label_of_shared_array(const launch& config, std::size_t plot, std::int64_t offset);

// Runs one launch. Few blocks are resident, so memory doesn't grow with the grid; more are let in, up to what
// a GPU would hold, only while those that are there seem to wait for them.
class grid {
 public:
  // Schedule 0 takes blocks, warps and lanes in ascending order, 1 in descending order, and any other seeds a
  // random one. The launch and the observers must outlive it.
  grid(device& machine, const launch& config, std::vector<observer*> observers, std::uint64_t schedule);
  grid(const grid&) = delete;
  grid& operator=(const grid&) = delete;
  ~grid();

  progress advance();

  [[nodiscard]] std::vector<waiter> waiters();
  [[nodiscard]] std::uint64_t blocks_not_started() const;
  [[nodiscard]] std::uint64_t thread_instructions() const;

 private:
  progress run_round();
  void run_block(block& resident);
  void start_blocks();
  std::uint32_t next_block();
  bool make_room();

  std::unique_ptr<grid_state> state_;
  std::uint64_t schedule_;
  std::mt19937_64 random_;
  std::vector<std::unique_ptr<block>> resident_;
  std::vector<std::unique_ptr<block>> vacant_;
  std::vector<std::uint32_t> wave_;  // the blocks that start next, last first
  std::uint64_t started_ = 0;
  std::uint64_t room_;

  // These count operations.
  std::uint64_t last_change_ = 0;
  std::uint64_t last_start_ = 0;
  std::uint64_t patience_ = 200'000;  // with no change to memory, before looking for a stall
  std::uint64_t polls_at_last_start_ = 0;
};

}  // namespace muster::check
