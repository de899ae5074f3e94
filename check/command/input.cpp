#include "check/command/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <system_error>
#include <tuple>
#include <utility>

namespace muster::check {
namespace {

constexpr std::size_t piece_bytes = PIPE_BUF;

std::pair<int, int> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "can't make a pipe");
  return {ends[0], ends[1]};
}

void close_if_open(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

// Reads standard input and leaves the bytes there. Negative unless it is a pipe.
ssize_t peek(std::array<char, piece_bytes>& piece) {
  const auto [read_end, write_end] = make_pipe();
  ssize_t bytes = tee(STDIN_FILENO, write_end, piece.size(), SPLICE_F_NONBLOCK);
  if (bytes > 0) bytes = read(read_end, piece.data(), piece.size());
  close(read_end);
  close(write_end);
  return bytes;
}

}  // namespace

repeated_input::repeated_input() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

int repeated_input::begin_run() {
  const bool is_first = std::exchange(is_first_run_, false);
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  if (is_terminal ? is_first : start_ >= 0 && lseek(STDIN_FILENO, start_, SEEK_SET) >= 0) return STDIN_FILENO;
  has_ended_ |= is_terminal;
  std::tie(read_end_, write_end_) = make_pipe();
  // With room for one piece, the pipe is ready for writing just when the program has read all that it was
  // sent.
  fcntl(write_end_, F_SETPIPE_SZ, piece_bytes);
  sent_ = 0;
  wants_more_ = false;
  return read_end_;
}

void repeated_input::end_run() {
  close_if_open(read_end_);
  close_if_open(write_end_);
}

pollfd repeated_input::awaited() const {
  return write_end_ >= 0 && wants_more_ ? pollfd{STDIN_FILENO, POLLIN, 0} : pollfd{write_end_, POLLOUT, 0};
}

void repeated_input::pass_on() {
  if (wants_more_) {
    look_ahead();
  } else if (sent_ < seen_.size()) {
    sent_ +=
        std::max<ssize_t>(write(write_end_, &seen_[sent_], std::min(seen_.size() - sent_, piece_bytes)), 0);
  } else if (has_ended_) {
    close_if_open(write_end_);
  } else {
    consume_seen();
    wants_more_ = true;
  }
}

void repeated_input::look_ahead() {
  std::array<char, piece_bytes> piece{};
  ssize_t bytes = peek(piece);
  unconsumed_ = std::max<ssize_t>(bytes, 0);
  if (bytes < 0 && errno != EAGAIN) bytes = read(STDIN_FILENO, piece.data(), piece.size());
  if (bytes < 0 && errno == EAGAIN) return;
  seen_.append(piece.data(), std::max<ssize_t>(bytes, 0));
  has_ended_ = bytes <= 0;
  wants_more_ = false;
}

void repeated_input::consume_seen() {
  std::array<char, piece_bytes> piece{};
  if (unconsumed_ > 0) has_ended_ = read(STDIN_FILENO, piece.data(), std::exchange(unconsumed_, 0)) <= 0;
}

}  // namespace muster::check
