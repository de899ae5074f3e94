#pragma once

// Several pieces of scratch in one request, so that the arena grows once and by no more than they need.

#include <cstddef>
#include <cstdint>

#include "muster/detail/call.hpp"

namespace muster::detail {

class scratch_plan {
 public:
  // With no memory it only measures.
  explicit scratch_plan(std::byte* memory = nullptr) : memory_(memory) {}

  // Dirty memory, which shares no cache line with another piece.
  template <class T>
  [[nodiscard]] T* take(std::int64_t count) {
    constexpr std::int64_t alignment = 128;
    T* piece = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + bytes_);
    bytes_ += divide_up(count * std::int64_t{sizeof(T)}, alignment) * alignment;
    return piece;
  }

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  std::byte* memory_;
  std::int64_t bytes_ = 0;
};

// Returns lay_out(scratch_plan&), having called it once before to measure. It only takes pieces and keeps
// them.
template <class LayOut>
auto plan_scratch(call& call, const LayOut& lay_out) {
  scratch_plan measured;
  static_cast<void>(lay_out(measured));
  scratch_plan real{call.scratch<std::byte>(measured.bytes())};
  return lay_out(real);
}

}  // namespace muster::detail
