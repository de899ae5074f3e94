#pragma once

// How the blocks that share a frame share work that goes in rounds. A round is cut into tasks, which are
// handed out by ticket, so a task waits only for tasks that running blocks have already taken. A Round is
// trivial, and has `rounds_after`, `tasks()` and `next()`.

#include <cstdint>
#include <cuda/atomic>

#include "core/ranking.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// One block's view of the tasks. It lives in shared memory, and one thread changes it.
template <class Round>
class task_queue {
 public:
  __device__ void start(task_counters* counters, const Round& first, int blocks) {
    counters_ = counters;
    blocks_ = static_cast<std::uint32_t>(blocks);
    round_ = first;
    round_start_ = 0;
    round_end_ = round_.tasks();
  }

  // Takes the next task, if there is one, and waits until its input is there.
  __device__ void take() {
    ticket_ = atomicAdd(&counters_->taken, 1U);  // orders nothing
    while (ticket_ >= round_end_ && round_.rounds_after > 0) {
      round_ = round_.next();
      round_start_ = round_end_;
      round_end_ += round_.tasks();
    }
    // Each block takes one ticket too many, and the last of those puts the counter back.
    if (ticket_ == round_end_ + blocks_ - 1) counter{counters_->taken}.store(0, cuda::memory_order_relaxed);
    if (has_task() && round_start_ != 0) wait_for_earlier_rounds();
  }

  __device__ void finish() {
    if (round_.rounds_after == 0) {
      atomicInc(&counters_->finished, round_end_ - 1);  // orders nothing; the last task wraps it to zero
    } else {
      // The block's reads and writes of this round come before those of any block in the next.
      counter{counters_->finished}.fetch_add(1, cuda::memory_order_release);
    }
  }

  [[nodiscard]] __device__ bool has_task() const { return ticket_ < round_end_; }
  [[nodiscard]] __device__ std::int64_t task() const { return ticket_ - round_start_; }
  [[nodiscard]] __device__ Round round() const { return round_; }

 private:
  using counter = cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>;

  __device__ void wait_for_earlier_rounds() const {
    const counter finished{counters_->finished};
    wait_until(
        [&] { return finished.load(cuda::memory_order_acquire) >= round_start_; });  // pairs with finish
  }

  Round round_;
  task_counters* counters_;
  std::uint32_t blocks_;
  std::uint32_t round_start_;
  std::uint32_t round_end_;
  std::uint32_t ticket_;
};

// Calls work(round, task) with the whole block, for each task that it takes. Each of the `blocks` calls this.
// If `work` returns false the block gives up, and the counters are not left at zero.
template <class Round, class Work>
__device__ void for_each_task(task_counters* counters, const Round& first, int blocks, const Work& work) {
  __shared__ task_queue<Round> queue;
  if (threadIdx.x == 0) queue.start(counters, first, blocks);
  for (;;) {
    if (threadIdx.x == 0) queue.take();
    __syncthreads();  // the task is known, and its input is there, before anyone starts on it
    if (!queue.has_task() || !work(queue.round(), queue.task())) return;
    __syncthreads();  // everyone is done with the task before it counts as finished
    if (threadIdx.x == 0) queue.finish();
  }
}

}  // namespace muster::detail
