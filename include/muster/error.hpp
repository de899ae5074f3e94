#pragma once

#include <stdexcept>
#include <string>

namespace muster {

enum class error_code {
  invalid_argument = 1,  ///< A size, stride or alignment makes no sense, or an option is out of its range.
  wrong_memory,          ///< A view is in memory that the context doesn't work in.
  overlap,               ///< An output shares memory with an input.
  too_large,             ///< An image, list or table would be past a limit on its size.
  overflow,              ///< A fetched list found more items than it could store.
  incomplete,            ///< A fetched result was made from a list that had overflowed.
  out_of_memory,         ///< An allocation failed. The context remains usable.
  no_device,             ///< There is no such GPU, no driver, or muster was built without CUDA.
  capture,               ///< The call would allocate or wait while its stream is captured into a graph.
  cuda,                  ///< The CUDA runtime reported some other failure.
};

/// The only exception that muster throws. Its message names the operation, the argument and its value.
class error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] error_code code() const noexcept { return code_; }

 private:
  error_code code_;
};

}  // namespace muster
