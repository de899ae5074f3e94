#include "check/command/processes.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

namespace muster::check {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto time_to_tidy_up = 2s;

// By /proc, since orphans that were handed to us come with no notice.
std::set<pid_t> own_children() {
  std::set<pid_t> children;
  siginfo_t unused;
  if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0) return children;
  for (const auto& folder : std::filesystem::directory_iterator{"/proc"}) {
    // "PID (NAME) STATE PARENT ...", where the name can hold anything.
    std::string line;
    std::getline(std::ifstream{folder.path() / "stat"}, line, '\0');
    pid_t process = 0;
    char state = 0;
    pid_t parent = 0;
    std::istringstream{line} >> process;
    std::istringstream{line.substr(line.rfind(')') + 1)} >> state >> parent;
    if (parent == getpid()) children.insert(process);
  }
  return children;
}

bool redirect(int descriptor, const std::string& path) {
  if (path.empty()) return true;
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return dup2(file, descriptor) >= 0;
}

[[noreturn]] void fail(int problem, const std::string& what) {
  throw std::system_error(problem, std::generic_category(), what);
}

}  // namespace

supervisor::supervisor() : inherited_(own_children()) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // What the caller ignores, as nohup does, stays ignored.
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held, signal);
  }
  signals_ = signalfd(-1, &held, SFD_CLOEXEC);
  if (signals_ < 0) fail(errno, "can't watch for signals");
  sigprocmask(SIG_BLOCK, &held, &original_mask_);
}

supervisor::~supervisor() {
  kill_all();
  close(signals_);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

void supervisor::become(const command& wanted, int failure_pipe) const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_DFL));
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
  for (const auto& [name, value] : wanted.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments(wanted.arguments.size() + 1);
  std::ranges::transform(wanted.arguments, arguments.begin(),
                         [](const std::string& argument) { return const_cast<char*>(argument.c_str()); });
  const bool has_input =
      wanted.input < 0 ? redirect(STDIN_FILENO, "/dev/null") : dup2(wanted.input, STDIN_FILENO) >= 0;
  if (has_input && redirect(STDOUT_FILENO, wanted.output) && redirect(STDERR_FILENO, wanted.errors)) {
    execvp(arguments.front(), arguments.data());
  }
  const int problem = errno;
  _exit(write(failure_pipe, &problem, sizeof problem) > 0 ? EXIT_FAILURE : problem);
}

// posix_spawn can't have the child die with us if we are killed outright.
pid_t supervisor::start(const command& wanted) {
  const std::string failure = "can't run " + wanted.arguments.front();
  std::array<int, 2> failure_pipe{};
  if (pipe2(failure_pipe.data(), O_CLOEXEC) != 0) fail(errno, failure);
  const pid_t process = fork();
  if (process == 0) become(wanted, failure_pipe[1]);
  int problem = process < 0 ? errno : 0;
  close(failure_pipe[1]);
  const bool failed = process < 0 || read(failure_pipe[0], &problem, sizeof problem) > 0;
  close(failure_pipe[0]);
  if (failed) fail(problem, failure);
  ended_.erase(process);
  return process;
}

std::optional<ending> supervisor::wait_until(pid_t process, moment deadline, repeated_input* input) {
  while (!ended_.contains(process)) {
    if (steady_clock::now() >= deadline) return std::nullopt;
    await_event(deadline, input);
  }
  return ended_.at(process);
}

ending supervisor::wait(pid_t process) {
  wait_until(process, moment::max());
  return ended_.at(process);
}

bool supervisor::wait_for_all(moment deadline, repeated_input* input) {
  for (std::set<pid_t> left = running(); !left.empty(); left = running()) {
    ended_.erase(*left.begin());  // its number may have been used before
    if (!wait_until(*left.begin(), deadline, input)) return false;
  }
  return true;
}

// The children of a killed process become ours, and go in the next round.
void supervisor::kill_all() {
  for (bool killed_any = true; killed_any;) {
    killed_any = false;
    for (const pid_t process : running()) {
      killed_any |= kill(process, SIGKILL) == 0 && collect(process, 0);
    }
  }
}

std::set<pid_t> supervisor::running() const {
  std::set<pid_t> children = own_children();
  std::erase_if(children, [&](pid_t child) { return inherited_.contains(child); });
  return children;
}

bool supervisor::collect(pid_t process, int wait_options) {
  int status = 0;
  rusage used{};
  const pid_t ended = wait4(process, &status, wait_options, &used);
  if (ended <= 0) return false;
  ended_[ended] = {status, static_cast<std::uint64_t>(used.ru_maxrss) * 1024};
  inherited_.erase(ended);
  return true;
}

void supervisor::reap() {
  while (collect(-1, WNOHANG)) {
  }
}

void supervisor::await_event(moment deadline, repeated_input* input) {
  std::array awaited{pollfd{signals_, POLLIN, 0}, input != nullptr ? input->awaited() : pollfd{-1, 0, 0}};
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
  poll(awaited.data(), awaited.size(),
       static_cast<int>(std::clamp<std::chrono::milliseconds>(left, 0s, 1h).count()));
  if (awaited[0].revents != 0) answer_signal();
  if (input != nullptr && awaited[1].revents != 0) input->pass_on();
}

void supervisor::answer_signal() {
  signalfd_siginfo received{};
  if (read(signals_, &received, sizeof received) <= 0) return;
  const auto signal = static_cast<int>(received.ssi_signo);
  reap();
  if (signal == SIGCHLD) return;

  // What comes from the terminal has reached the whole group already.
  if (received.ssi_code != SI_KERNEL) {
    for (const pid_t process : running()) kill(process, signal);
  }
  for (const moment limit = steady_clock::now() + time_to_tidy_up;
       !running().empty() && steady_clock::now() < limit;) {
    std::this_thread::sleep_for(10ms);
    reap();
  }
  kill_all();
  throw interrupted{signal};
}

}  // namespace muster::check
