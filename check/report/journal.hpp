#pragma once

// How a checked process tells muster-check what happened. Each entry is appended to a file at once, so it
// survives a crash, and several processes can share the file.

#include <cstdint>
#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace muster::check {

class journal {
 public:
  // Throws std::system_error if the file can't be opened. If an entry can't be written, the process ends.
  explicit journal(const std::string& path);
  journal(const journal&) = delete;
  journal& operator=(const journal&) = delete;
  ~journal();

  // Returns a number for `recount`.
  std::uint64_t add(const finding& found);
  void recount(std::uint64_t number, std::uint64_t count);

  // A kernel that starts and doesn't end leaves the run unchecked.
  void kernel_started();
  void kernel_ended(std::uint64_t thread_instructions, double seconds);

  // Something unsupported, or a limit. The reason is a whole sentence that names it and says what to do.
  void not_checked(const event& reason);

  // Counts as `not_checked` unless this process withdraws it by the number returned.
  [[nodiscard]] std::uint64_t not_checked_for_now(const event& reason);
  void withdraw(std::uint64_t number);

  // The program looked for something that it was denied. If it then fails or runs no kernel, this is why.
  void denied(const event& reason);

  // A kernel trapped or failed an assertion.
  void program_failed(const event& reason);

 private:
  int file_ = -1;
  std::uint64_t findings_ = 0;
  std::uint64_t provisional_reasons_ = 0;
};

// What all the processes of one run wrote.
struct journal_contents {
  std::vector<finding> findings;
  std::vector<event> not_checked;
  std::vector<event> denials;
  std::vector<event> failures;
  std::uint64_t kernels_started = 0;
  std::uint64_t kernels_ended = 0;
  std::uint64_t thread_instructions = 0;
  double seconds = 0;
};

// A missing file is an empty journal. A damaged entry becomes a reason in `not_checked`.
journal_contents read_journal(const std::string& path);

// Whether some process still has the journal open.
bool is_in_use(const std::string& journal_path);

}  // namespace muster::check
