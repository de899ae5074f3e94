#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace muster::check::runtime {

// Serves threads in the order they asked. With a plain mutex, a thread that advances kernels could take it
// back at once for ever, and keep out the call that those kernels wait for.
class fair_mutex {
 public:
  void lock() {
    std::unique_lock guard{mutex_};
    const std::uint64_t ticket = next_ticket_++;
    turn_.wait(guard, [&] { return serving_ == ticket; });
  }

  void unlock() {
    const std::scoped_lock guard{mutex_};
    ++serving_;
    turn_.notify_all();
  }

  // For the holder.
  void let_others_in() {
    unlock();
    lock();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turn_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;
};

}  // namespace muster::check::runtime
