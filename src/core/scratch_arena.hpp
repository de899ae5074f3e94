#pragma once

#include <cstddef>
#include <vector>

#include "muster/detail/call.hpp"

namespace muster::detail {

// A stack of scratch memory that only grows. One block serves a call that has run before.
class scratch_arena {
 public:
  [[nodiscard]] std::byte* take(const call& call, std::size_t bytes);

  // give_back returns everything taken since mark.
  [[nodiscard]] std::size_t mark() const { return used_; }
  void give_back(std::size_t mark, memory_kind memory) noexcept;

  [[nodiscard]] std::size_t bytes_held() const { return size_ + outgrown_bytes_; }

 private:
  buffer block_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  std::vector<buffer> outgrown_;
  std::size_t outgrown_bytes_ = 0;
};

}  // namespace muster::detail
