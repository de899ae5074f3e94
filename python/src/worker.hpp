#pragma once

#include <cstddef>
#include <span>

#include "array.hpp"
#include "padding.hpp"

namespace muster::python {

// `count` rows of `bytes` each. They are packed at the source, and start `to_pitch` apart at the target.
struct row_copy {
  address to = 0;
  address from = 0;
  std::size_t bytes = 0;
  std::size_t count = 1;
  std::size_t to_pitch = 0;
};

// A context that is lent to one call at a time. The pools of workers are guarded by the GIL.
class worker {
 public:
  worker() = default;
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  virtual ~worker() = default;

  // These run without the GIL.
  [[nodiscard]] virtual muster::context& context() = 0;
  virtual void copy(const row_copy& rows) = 0;
  virtual void zero(address at, std::size_t bytes) = 0;
  virtual void zero_padding(const padding& slots) = 0;

  // Waits, and returns the states that are at this address, until the next call.
  [[nodiscard]] virtual std::span<const list_state> read_states(address at, int count) = 0;

  // Edges that are ready for any stream.
  [[nodiscard]] virtual bin_edges make_edges(std::span<const double> edges) = 0;

  [[nodiscard]] virtual bool is_capturing() const { return false; }

  // Ends the loan. `held` is kept until the work enqueued so far has ended. It is None if
  // that work is known to have ended.
  virtual void give_back(nb::object held) = 0;
};

}  // namespace muster::python
