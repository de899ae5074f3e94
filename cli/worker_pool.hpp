#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "batch.hpp"
#include "command.hpp"
#include "draw/backdrop.hpp"

namespace muster::cli {

// All that one file needs while it is worked on. It keeps its buffers for the next.
struct worker {
  worker(const device_choice& device, int thread_count, const command_factory& make_command);

  int threads;
  std::unique_ptr<muster::context> context;
  std::unique_ptr<command> work;
  cli::backdrop backdrop;
};

// Lends workers to the files' threads. There is one until a file has shown how much memory a pixel takes, and
// then as many as fit in about 2 GiB, which share the CPU's threads.
class worker_pool {
 public:
  worker_pool(std::unique_ptr<worker> first, const device_choice& device, command_factory make_command,
              std::size_t files);

  // Each file calls this once, and they get their workers in order: one that waits for its turn to write then
  // never keeps a worker from an earlier one.
  void lend(std::size_t file, std::size_t pixels, const std::function<void(worker&)>& job);

 private:
  [[nodiscard]] std::size_t most_workers() const;
  [[nodiscard]] int threads_of_each() const;
  void take_back(std::unique_ptr<worker> lent, std::size_t pixels);

  device_choice device_;
  command_factory make_command_;
  int threads_;
  std::size_t files_;

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  std::vector<std::unique_ptr<worker>> idle_;
  std::size_t busy_ = 0;
  std::size_t next_file_ = 0;
  std::size_t most_pixels_ = 0;      // of any file so far
  std::size_t measured_pixels_ = 0;  // of the largest that has been finished
  std::size_t bytes_per_pixel_ = 0;  // that it took
};

}  // namespace muster::cli
