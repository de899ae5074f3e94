#pragma once

// for_each calls the user's function once for each stored item of a list, on any thread and in any order, as
// (item), (item, index) or (item, index, frame). It may take the item by reference and change it.
// for_each.cuh has the GPU's form, which doesn't need the list's length on the host.

#include <cstdint>
#include <type_traits>

#include "muster/detail/call.hpp"

namespace muster {

/// The incomplete flags of a list or of counts. Both convert to it.
class incomplete_flags {
 public:
  incomplete_flags() = default;

  template <class T>
    requires(!std::is_const_v<T>)
  incomplete_flags(const list_view<T>& output)
      : incomplete_flags(output.raw().state_region(), offsetof(list_state, incomplete)) {}

  incomplete_flags(const bin_counts_view& output)
      : incomplete_flags(detail::region_of(output),
                         (std::int64_t{output.bins()} + bin_counts_view::incomplete_word) * word_size) {}

  /// Marks a frame. Valid only where the memory can be reached, and for one thread at a time.
  MUSTER_HOST_DEVICE void mark(int frame) const {
    if (flags_.empty()) return;
    for (int channel = 0; channel < flags_.height; ++channel) {
      *reinterpret_cast<std::uint64_t*>(flags_.row(channel, frame)) = 1;
    }
  }

  /// For muster's own use.
  [[nodiscard]] const detail::region& region() const { return flags_; }

 private:
  static constexpr int word_size = sizeof(std::uint64_t);

  incomplete_flags(const detail::region& rows, std::int64_t offset) : flags_(rows) {
    if (flags_.data != nullptr) flags_.data += offset;
    flags_.width = 1;
    flags_.item_size = word_size;
  }

  detail::region flags_;
};

struct for_each_options {
  /// The list or counts that the function adds to, if any. Each of its frames is marked incomplete if that
  /// frame of the input had lost items.
  incomplete_flags feeds = {};
};

namespace detail {

void check_for_each(const call& call, const raw_list& items, const for_each_options& options);

MUSTER_CALLS_EITHER_SIDE
template <class Function, class T>
MUSTER_HOST_DEVICE void visit(const Function& function, T& item, std::int64_t index, int frame) {
  if constexpr (std::is_invocable_v<const Function&, T&, std::int64_t, int>) {
    function(item, index, frame);
  } else if constexpr (std::is_invocable_v<const Function&, T&, std::int64_t>) {
    function(item, index);
  } else {
    function(item);
  }
}

}  // namespace detail

template <class T, class Function>
void for_each(cpu_context& cpu, list_view<T> items, const Function& function,
              const for_each_options& options = {}) {
  constexpr std::int64_t tasks_per_thread = 8;
  const detail::call call{cpu, "for_each"};
  detail::check_for_each(call, items.raw(), options);
  const std::int64_t parts =
      detail::divide_up(call.threads() * tasks_per_thread, detail::larger(items.batch(), 1));
  call.parallel_for(parts * items.batch(), [&](std::int64_t task) {
    const auto frame = static_cast<int>(task / parts);
    const std::int64_t part = task % parts;
    const list_view<T> own = items.frame(frame);
    if (part == 0 && !own.whole()) options.feeds.mark(frame);
    const std::int64_t end = own.stored() * (part + 1) / parts;
    for (std::int64_t index = own.stored() * part / parts; index < end; ++index) {
      detail::visit(function, own[index], index, frame);
    }
  });
}

}  // namespace muster
