#include "check/runtime/scheduler.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>

#include "check/runtime/context.hpp"

namespace muster::check::runtime {
namespace {

using namespace std::chrono_literals;

// A kernel that counts while it spins never stalls, and may be waiting for a call that is yet to come.
constexpr auto longest_launch_call = 3s;

// A host that makes no call for this long is taken to be waiting by means of its own.
constexpr auto host_idle_time = 20ms;

constexpr auto host_grace = 2s;  // for another thread to help a stalled kernel
constexpr auto query_grace = 5s;
constexpr int fewest_fruitless_queries = 20;
constexpr auto polling_interval = 1ms;

instant now() { return std::chrono::steady_clock::now(); }

cudaError_t error_of(progress state) {
  if (state == progress::assertion_failed) return cudaErrorAssert;
  if (state == progress::illegal_address) return cudaErrorIllegalAddress;
  return state == progress::trapped ? cudaErrorLaunchFailure : cudaSuccess;
}

// The folder has a link for each thread, and two of its own.
int thread_count() {
  struct stat status{};
  return stat("/proc/self/task", &status) == 0 ? static_cast<int>(status.st_nlink) - 2 : 0;
}

}  // namespace

scheduler::scheduler(checker& device, journal& log, fair_mutex& mutex, double deadline)
    : device_(device), log_(log), mutex_(mutex), deadline_(deadline), process_(getpid()) {}

work scheduler::enqueue(work place, operation what) {
  order_.assign(place);
  place.call = std::move(what.call);
  place.issued_at = std::move(what.issued_at);
  pending_[place.chain].push_back({place, std::move(what)});
  return place;
}

bool scheduler::is_over(const vector_clock& goal) const {
  return std::ranges::all_of(
      pending_, [&](const auto& chain) { return goal.at(chain.first) < chain.second.front().place.step; });
}

scheduler::turn scheduler::take_turns(bool in_background) try {
  device_.stop_watching_host();
  turn best = turn::behind;
  for (auto chain = pending_.begin(); chain != pending_.end();) {
    const turn result = take_turn(chain->second.front(), in_background);
    best = std::max(best, result);
    if (result == turn::finished) chain->second.pop_front();
    chain = chain->second.empty() ? pending_.erase(chain) : std::next(chain);
  }
  if (best > turn::stalled) {
    last_progress_ = now();
    fruitless_queries_ = 0;
  }
  if (best == turn::finished) changed_.notify_all();
  return best;
} catch (const std::exception& error) {
  refuse_for(error);
}

scheduler::turn scheduler::take_turn(task& next, bool in_background) {
  if (!next.ready_since) {
    if (!is_over(next.place.after)) return turn::behind;
    next.ready_since = now();
  }
  if (next.what.as<call_host>() != nullptr) return advance_host_function(next, in_background);
  if (failure_ != cudaSuccess) return turn::finished;
  if (const auto* action = next.what.as<run_kernel>()) return advance_kernel(next, *action);
  executor_.perform(next.place, next.what);
  return turn::finished;
}

scheduler::turn scheduler::advance_kernel(task& next, const run_kernel& action) {
  if (!next.kernel) next.kernel = executor_.start(next.place, action);
  const progress state = next.kernel->advance();
  if (state == progress::unsupported) stop_unchecked();
  if (state != progress::running && state != progress::stalled) {
    failure_ = error_of(state);
    next.kernel.reset();
    return turn::finished;
  }
  enforce_deadline();
  if (state == progress::stalled) return turn::stalled;
  return now() - next.ready_since.value_or(now()) > longest_launch_call ? turn::long_running : turn::running;
}

// A host function may tell the program that the work before it is over, so the host is taken to know that
// once it starts. It therefore starts as late as it can: sooner, it would order calls that never waited.
scheduler::turn scheduler::advance_host_function(task& next, bool in_background) {
  if (next.has_thread) return next.has_returned ? turn::finished : turn::with_host;
  const bool is_awaited = awaited_.at(next.place.chain) >= next.place.step;
  const bool is_due =
      now() - last_call_ > host_idle_time || now() - next.ready_since.value_or(now()) > host_grace;
  if (is_awaited || (in_background && is_due)) {
    order_.host_saw(next.place.after);
    next.has_thread = true;
    std::thread{&scheduler::run_host_function, this, std::ref(next), failure_}.detach();
  }
  return turn::with_host;
}

void scheduler::run_host_function(task& next, cudaError_t status) {
  calling_thread().runs_host_function = true;
  next.what.as<call_host>()->function(status);
  const std::scoped_lock lock{mutex_};
  next.has_returned = true;
  changed_.notify_all();
}

void scheduler::end_call() {
  while (!pending_.empty() && take_turns() >= turn::running) {
  }
  last_call_ = now();
  if (pending_.empty()) return;

  if (!std::exchange(has_background_thread_, true)) {
    std::thread{&scheduler::run_in_background, this}.detach();
  }
  // Registered this late, it runs before the destructors of the objects that the work may use.
  if (!std::exchange(has_exit_handler_, true)) std::atexit([] { the_context().queue.finish_at_exit(); });
  changed_.notify_all();
}

void scheduler::run_in_background() {
  const std::scoped_lock lock{mutex_};
  for (;;) {
    changed_.wait(mutex_, [&] { return !pending_.empty(); });
    if (take_turns(true) >= turn::long_running)
      mutex_.let_others_in();
    else
      changed_.wait_for(mutex_, polling_interval);
  }
}

// Returns false if host functions are all that is left at the limit.
bool scheduler::run_until(const vector_clock& goal, std::optional<instant> host_limit) {
  awaited_.join(goal);
  const instant start = now();
  while (!is_over(goal)) {
    const turn result = take_turns();
    if (result >= turn::long_running) {
      mutex_.let_others_in();
    } else if (result == turn::with_host && host_limit && now() > *host_limit) {
      return false;
    } else if (result == turn::stalled &&
               (!host_may_help() || now() - std::max(start, last_progress_) > host_grace)) {
      declare_deadlock();
    } else {
      changed_.wait_for(mutex_, polling_interval);
    }
  }
  return true;
}

void scheduler::wait(const vector_clock& goal) {
  // Other threads may change or destroy the caller's clock meanwhile.
  const vector_clock fixed = joined(goal, order_.host());
  run_until(fixed);
  note_seen(fixed);
}

// Work runs at once here, so every query would succeed, and would order a program that ignores the answer.
// A GPU is seldom that quick: the first query that closely follows new work is told to try again.
bool scheduler::query(const vector_clock& goal, bool& was_asked) {
  awaited_.join(goal);
  const bool is_early = !std::exchange(was_asked, true) && now() - last_call_ < host_idle_time;
  if (is_early && !order_.host_has_seen(goal)) return false;
  if (!is_over(goal) && take_turns() == turn::stalled && ++fruitless_queries_ >= fewest_fruitless_queries &&
      now() - last_progress_ > query_grace)
    declare_deadlock();
  if (!is_over(goal)) return false;
  note_seen(goal);
  return true;
}

void scheduler::note_seen(const vector_clock& goal) {
  order_.host_saw(goal);
  if (pending_.empty() && !forgotten_.same_as(order_.host())) {
    forgotten_ = order_.host();
    device_.forget(forgotten_);
  }
  require_no_failure();
}

void scheduler::reset() {
  const vector_clock goal = everything();
  run_until(goal);
  failure_ = cudaSuccess;
  note_seen(goal);
}

void scheduler::finish_at_exit() {
  if (getpid() != process_) return;  // a forked child has the work, but not the threads
  const std::scoped_lock lock{mutex_};
  has_exit_handler_ = false;
  if (run_until(vector_clock{everything()}, now() + host_grace)) return;
  const auto has_kernel = [](const auto& chain) {
    return std::ranges::any_of(chain.second,
                               [](const task& left) { return left.what.as<run_kernel>() != nullptr; });
  };
  if (std::ranges::any_of(pending_, has_kernel))
    log_.not_checked(
        {"The program exited while kernels waited behind a host function that had not returned. "
         "Let it return, and synchronise before exiting.",
         {}});
}

std::vector<running_kernel*> scheduler::running_kernels() const {
  std::vector<running_kernel*> kernels;
  for (const auto& [chain, tasks] : pending_)
    if (tasks.front().kernel) kernels.push_back(tasks.front().kernel.get());
  return kernels;
}

void scheduler::enforce_deadline() {
  if (deadline_ == 0 || std::chrono::duration<double>{now().time_since_epoch()}.count() < deadline_) return;
  for (running_kernel* kernel : running_kernels()) kernel->report_time_limit();
  stop_unchecked();
}

bool scheduler::host_may_help() const {
  return thread_count() != (has_background_thread_ ? 2 : 1) ||
         std::ranges::any_of(running_kernels(), &running_kernel::polls_host_memory);
}

void scheduler::declare_deadlock() {
  for (running_kernel* kernel : running_kernels()) kernel->report_deadlock();
  failure_ = cudaErrorLaunchFailure;
}

}  // namespace muster::check::runtime
