#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <utility>

#include "io/decoder_messages.hpp"
#include "io/held_output.hpp"

namespace muster::cli {

// Hands out what was made of each file in order, after that file's output, while it reads those after them.
// It holds at most one for each thread, and fewer when their peak_bytes() are large.
template <class Result>
class read_ahead {
 public:
  using reader = std::function<Result(std::size_t file)>;

  read_ahead(std::size_t files, reader read, int threads)
      : files_(files), read_(std::move(read)), threads_(static_cast<std::size_t>(threads)) {
    prepare_to_collect_decoder_messages();
  }

  read_ahead(const read_ahead&) = delete;
  read_ahead(read_ahead&&) = delete;
  read_ahead& operator=(const read_ahead&) = delete;
  read_ahead& operator=(read_ahead&&) = delete;

  ~read_ahead() {
    for (task& unfinished : started_) {
      if (!unfinished.has_had_turn) unfinished.output.cancel();
    }
  }

  // Call it once for each file.
  Result next() {
    start_more();
    task& first = started_.front();
    first.has_had_turn = true;
    first.output.give_turn();
    first.done.get();
    first.output.release();
    Result result = std::move(first.result);
    started_.pop_front();
    largest_bytes_ = std::max(largest_bytes_, result.peak_bytes());
    start_more();
    return result;
  }

 private:
  static constexpr std::size_t budget_bytes = std::size_t{2} << 30;

  // How many to start before any file has shown how large they are.
  static constexpr std::size_t first_depth = 2;

  struct task {
    held_output output;
    bool has_had_turn = false;
    Result result;
    std::future<void> done;  // last, so that the thread has ended before the rest goes
  };

  void start_more() {
    const std::size_t affordable = largest_bytes_ == 0 ? first_depth : budget_bytes / largest_bytes_;
    const std::size_t depth = std::clamp<std::size_t>(affordable, 1, threads_);
    const std::launch when = threads_ == 1 ? std::launch::deferred : std::launch::async;
    for (; started_.size() < depth && next_file_ < files_; ++next_file_) {
      task& added = started_.emplace_back();
      added.done = std::async(when, [this, &added, file = next_file_] {
        added.output.hold_during([&] { added.result = read_(file); });
      });
    }
  }

  std::size_t files_;
  std::size_t next_file_ = 0;
  reader read_;
  std::size_t threads_;
  std::size_t largest_bytes_ = 0;  // of any file so far
  std::deque<task> started_;
};

}  // namespace muster::cli
