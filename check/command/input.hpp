#pragma once

#include <poll.h>
#include <sys/types.h>

#include <string>

namespace muster::check {

// Gives every run the same standard input. A file is rewound. A pipe is passed on only as fast as the program
// reads it, and remembered, so one that is never read loses nothing. A terminal goes to the first run alone.
class repeated_input {
 public:
  repeated_input();
  repeated_input(const repeated_input&) = delete;
  repeated_input& operator=(const repeated_input&) = delete;
  ~repeated_input() { end_run(); }

  // The descriptor for the next run to read, which stays open until that run ends.
  int begin_run();
  void end_run();

  // Call `pass_on` whenever poll says that this is ready. Its descriptor is negative if there is nothing to
  // do.
  [[nodiscard]] pollfd awaited() const;
  void pass_on();

 private:
  void look_ahead();
  void consume_seen();

  off_t start_;  // in a file, or else negative
  bool is_first_run_ = true;
  int read_end_ = -1;
  int write_end_ = -1;
  std::string seen_;
  std::size_t sent_ = 0;        // of `seen_`, in this run
  std::size_t unconsumed_ = 0;  // the end of `seen_` that is still in our own input
  bool wants_more_ = false;
  bool has_ended_ = false;
};

}  // namespace muster::check
