#pragma once

// Files are worked on side by side, but what they print and write must come in their order. So a file's
// thread holds its output back until the file's turn.

#include <cstddef>
#include <functional>
#include <future>
#include <vector>

namespace muster::cli {

using output_step = std::function<void()>;

// Runs a step that prints or writes: at once, unless this thread is holding its output. A thread that holds
// too many bytes waits for its turn, and then writes as it goes.
void in_turn(std::size_t bytes, output_step step);

class held_output {
 public:
  // Runs `work`, and holds what it outputs. Any one thread may call this.
  void hold_during(const std::function<void()>& work);

  // The main thread calls these in order. It outputs nothing between the first and the end of `work`.
  void give_turn() { turn_.set_value(true); }
  void release();

  // In place of those: the work's output is dropped, and it fails with a write_error if it would wait.
  void cancel() { turn_.set_value(false); }

 private:
  friend void in_turn(std::size_t bytes, output_step step);

  std::promise<bool> turn_;
  std::shared_future<bool> has_turn_ = turn_.get_future().share();
  std::vector<output_step> steps_;
  std::size_t bytes_ = 0;
};

}  // namespace muster::cli
