#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/command/input.hpp"

namespace muster::check {

using moment = std::chrono::steady_clock::time_point;

struct command {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment = {};  // on top of our own
  int input = -1;                                       // or none
  std::string output = {};                              // a file to append to, or else our own
  std::string errors = {};
};

struct ending {
  int wait_status = 0;
  std::uint64_t peak_bytes = 0;

  [[nodiscard]] bool succeeded() const { return wait_status == 0; }
};

// Ctrl-C or the like. The processes are gone, and what remains is to tidy up and die of the same signal.
struct interrupted : std::exception {
  explicit interrupted(int number) : signal(number) {}
  int signal;
};

// Starts processes and lets none of them, or of their descendants, outlive it. They stay in our process
// group, so the terminal treats them as it treats us. While it exists, an interrupt is held until a wait
// throws it.
class supervisor {
 public:
  supervisor();
  supervisor(const supervisor&) = delete;
  supervisor& operator=(const supervisor&) = delete;
  ~supervisor();

  // Throws std::system_error if the program can't be started.
  pid_t start(const command& wanted);

  // Nothing if the time comes first.
  std::optional<ending> wait_until(pid_t process, moment deadline, repeated_input* input = nullptr);
  ending wait(pid_t process);

  // Whether every process, with all that it left behind, has ended by then.
  bool wait_for_all(moment deadline, repeated_input* input = nullptr);

  void kill_all();

 private:
  [[nodiscard]] std::set<pid_t> running() const;
  [[noreturn]] void become(const command& wanted, int failure_pipe) const;
  bool collect(pid_t process, int wait_options);
  void reap();
  void await_event(moment deadline, repeated_input* input);
  void answer_signal();

  std::set<pid_t> inherited_;  // children that a shell left to us, such as that of `2> >(tee log)`
  sigset_t original_mask_{};
  int signals_ = -1;
  std::map<pid_t, ending> ended_;
};

}  // namespace muster::check
