#pragma once

// Decides when work runs. Most runs on the calling thread, before the call that issued it returns. What has
// to wait, for a host function or a kernel that is stalled, is left to later calls and a background thread.
// Callers hold the mutex.

#include <sys/types.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <optional>

#include "check/runtime/executor.hpp"
#include "check/runtime/fair_mutex.hpp"
#include "check/runtime/timeline.hpp"

namespace muster::check::runtime {

class scheduler {
 public:
  scheduler(checker& device, journal& log, fair_mutex& mutex, double deadline);

  // The caller gives the place its clocks, its stream's name and a chain to try. Returns it completed.
  work enqueue(work place, operation what);

  // Runs what can run.
  void end_call();

  // The host waits, and so gives up the mutex meanwhile. Throws if the device fails.
  void wait(const vector_clock& goal);

  // Whether the goal is reached, which the host then knows. `was_asked` belongs to the stream or the event,
  // and is false when it has new work.
  [[nodiscard]] bool query(const vector_clock& goal, bool& was_asked);

  [[nodiscard]] bool is_over(const vector_clock& goal) const;
  [[nodiscard]] const vector_clock& everything() const { return order_.everything(); }

  [[nodiscard]] const vector_clock& host() const { return order_.host(); }

  // After a kernel has failed, nothing more runs on the device.
  void require_no_failure() const { require(failure_ == cudaSuccess, failure_); }
  void reset();

 private:
  struct task {
    work place;
    operation what;
    std::optional<instant> ready_since = {};
    std::unique_ptr<running_kernel> kernel = {};
    bool has_thread = false;
    bool has_returned = false;
  };

  // What a turn did for a task, from the least hopeful.
  enum class turn { behind, stalled, with_host, long_running, running, finished };

  turn take_turns(bool in_background = false);
  turn take_turn(task& next, bool in_background);
  turn advance_kernel(task& next, const run_kernel& action);
  turn advance_host_function(task& next, bool in_background);
  void run_host_function(task& next, cudaError_t status);
  void run_in_background();

  bool run_until(const vector_clock& goal, std::optional<instant> host_limit = {});
  void note_seen(const vector_clock& goal);
  void finish_at_exit();
  void enforce_deadline();
  [[nodiscard]] bool host_may_help() const;
  void declare_deadlock();
  [[nodiscard]] std::vector<running_kernel*> running_kernels() const;

  checker& device_;
  journal& log_;
  fair_mutex& mutex_;
  double deadline_;
  executor executor_{device_};
  timeline order_;
  std::map<std::uint32_t, std::deque<task>> pending_;  // by chain; none is empty
  std::condition_variable_any changed_;
  cudaError_t failure_ = cudaSuccess;

  vector_clock awaited_;    // what the host has waited or asked for
  vector_clock forgotten_;  // what the checker was last told to forget
  instant last_call_;
  instant last_progress_;
  int fruitless_queries_ = 0;  // since the last progress
  pid_t process_;
  bool has_background_thread_ = false;
  bool has_exit_handler_ = false;
};

}  // namespace muster::check::runtime
