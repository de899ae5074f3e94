#include "core/scratch_arena.hpp"

#include <algorithm>
#include <utility>

#include "core/backend.hpp"

namespace muster::detail {

std::byte* scratch_arena::take(const call& call, std::size_t bytes) {
  const std::size_t needed = used_ + divide_up(bytes, buffer_alignment) * buffer_alignment;
  if (needed > size_) {
    // Growing by half at least bounds all the outgrown blocks together by twice the current one.
    const std::size_t size = std::max(needed, size_ + size_ / 2);
    buffer block = call.backend().allocate(call, size);
    outgrown_.push_back(std::exchange(block_, std::move(block)));
    outgrown_bytes_ += std::exchange(size_, size);
  }
  return block_.get() + std::exchange(used_, needed);
}

void scratch_arena::give_back(std::size_t mark, memory_kind memory) noexcept {
  used_ = mark;
  // On a GPU, enqueued kernels and captured graphs still hold addresses in the outgrown blocks.
  if (used_ == 0 && memory == memory_kind::host) {
    outgrown_.clear();
    outgrown_bytes_ = 0;
  }
}

}  // namespace muster::detail
