#pragma once

#include <cstddef>
#include <cstdint>

#include "muster/list.hpp"

namespace muster::python {

// The slots of a list that lie past each frame's items.
struct padding {
  const list_state* states = nullptr;
  std::byte* items = nullptr;
  std::size_t capacity = 0;
  std::size_t item_bytes = 0;
  int frames = 0;

  // A frame's padding runs from first_byte up to end_byte, both counted from `items`.
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t first_byte(int frame) const {
    const std::size_t found = states[frame].found;
    return (frame * capacity + (found < capacity ? found : capacity)) * item_bytes;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE std::size_t end_byte(int frame) const {
    return (frame + std::size_t{1}) * capacity * item_bytes;
  }
};

// Enqueues its zeroing on the current GPU, and returns the cudaError_t. `items` is aligned to 16 bytes.
int launch_zeroing(const padding& slots, cuda_stream stream);

}  // namespace muster::python
