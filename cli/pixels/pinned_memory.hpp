#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "muster/context.hpp"

namespace muster::cli {

// Host memory that a GPU copies from by itself. The driver copies any other through a buffer of its own, for
// one thread at a time.
using pinned_memory = std::unique_ptr<void, std::function<void(void*)>>;

// For a cuda_context.
pinned_memory allocate_pinned(const context& gpu, std::size_t bytes);

}  // namespace muster::cli
