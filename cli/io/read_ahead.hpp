#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <span>
#include <string>

#include "io/image_file.hpp"

namespace muster::cli {

// Hands out images in order while it decodes those after them. It holds at most one for each thread, and
// fewer when they are large.
class read_ahead {
 public:
  read_ahead(std::span<const std::string> paths, const read_options& options, int threads);

  // Call it once for each path.
  decoded_image next();

 private:
  void start_more();

  std::span<const std::string> waiting_;
  read_options options_;
  std::size_t threads_;
  std::size_t largest_bytes_ = 0;  // of any image so far
  std::deque<std::future<decoded_image>> started_;
};

}  // namespace muster::cli
