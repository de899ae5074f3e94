#pragma once

// for_each calls the user's function once for each stored item of a list, on any thread and in any order, as
// (item), (item, index) or (item, index, frame). It may take the item by reference and change it.
// for_each.cuh has the GPU's form, which doesn't need the list's length on the host.

#include <cstddef>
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
  incomplete_flags(const list_view<T>& output) : rows_(output.raw().state_region()) {}

  incomplete_flags(const bin_counts_view& output) : rows_(detail::region_of(output)), bins_(output.bins()) {}

  /// Marks a frame. Valid only where the memory can be reached, and for one thread at a time.
  MUSTER_HOST_DEVICE void mark(int frame) const {
    static_assert(offsetof(list_state, incomplete) + sizeof(std::uint64_t) == sizeof(list_state) &&
                      bin_counts_view::incomplete_word + 1 == bin_counts_view::extra_words,
                  "the flag is the last word of a row");
    if (rows_.empty()) return;
    for (int channel = 0; channel < rows_.height; ++channel) {
      reinterpret_cast<std::uint64_t*>(rows_.row(channel, frame) + rows_.row_bytes())[-1] = 1;
    }
  }

  /// For muster's own use: checks them as the output of a stage that reads `items`.
  void check(const detail::call& call, const detail::raw_list& items) const;

 private:
  detail::region rows_;
  int bins_ = 1;
};

struct for_each_options {
  /// The list or counts that the function adds to, if any. Each of its frames is marked incomplete if that
  /// frame of the input had lost items.
  incomplete_flags feeds = {};
};

namespace detail {

inline void check_for_each(const call& call, const raw_list& items, const for_each_options& options) {
  call.check("items", items, items.items.batch);
  options.feeds.check(call, items);
}

template <class Function, class T>
void visit_on_cpu(const Function& function, T& item, std::int64_t index, int frame) {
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
      detail::visit_on_cpu(function, own[index], index, frame);
    }
  });
}

}  // namespace muster
