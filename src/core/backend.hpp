#pragma once

#include <cstddef>
#include <memory>

#include "core/scratch_arena.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// Guards the uses of the CUDA paths, which are declared in every build but defined only in one with CUDA.
inline constexpr bool has_cuda = MUSTER_HAS_CUDA != 0;

// What a context does with its memory. Arguments arrive checked, and failures go through `call`.
class backend {
 public:
  explicit backend(memory_kind memory) : memory_(memory) {}
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  [[nodiscard]] memory_kind memory() const { return memory_; }
  [[nodiscard]] scratch_arena& scratch() { return scratch_; }

  // enter makes the context's GPU current, and returns what leave needs to put the caller's back.
  [[nodiscard]] virtual int enter(const call& /*call*/) { return 0; }
  virtual void leave(int /*callers_device*/) noexcept {}

  [[nodiscard]] virtual buffer allocate(const call& call, std::size_t bytes) = 0;
  virtual void zero(const call& call, void* data, std::size_t bytes) = 0;
  virtual void store(const call& call, list_state* target, list_state value) = 0;

  // Copies one frame, whose rows are not empty.
  virtual void copy(const call& call, const region& from, const region& to) = 0;

  // Throws if sync would be refused.
  virtual void check_can_wait(const call& /*call*/) {}
  virtual void sync(const call& /*call*/) {}

 private:
  memory_kind memory_;
  scratch_arena scratch_;
};

}  // namespace muster::detail
