#pragma once

#include <stdexcept>

namespace muster::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_wrong_usage = 2;

// The arguments ask for something that makes no sense. Raised before any work.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An output can't be written.
class write_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace muster::cli
