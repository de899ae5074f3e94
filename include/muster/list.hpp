#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "muster/array.hpp"

namespace muster {

/// What a list knows about one frame. It lives beside the items, so on a GPU it stays there.
struct list_state {
  std::uint64_t found = 0;       ///< Every item found, whether or not there was room to store it.
  std::uint64_t incomplete = 0;  ///< 1 if the list was made from one that had lost items, else 0.

  friend bool operator==(const list_state&, const list_state&) = default;
};

/// What fetch_partial_sync returns.
template <class T>
struct partial_list {
  std::vector<T> items;  ///< The first items, in the operation's order.
  std::uint64_t found = 0;
  bool incomplete = false;  ///< It was made from a list that had lost items.

  /// Whether nothing was lost, here or in an earlier stage.
  [[nodiscard]] bool whole() const { return !incomplete && found == items.size(); }
};

namespace detail {

// A list_view with its item type erased.
struct raw_list {
  region items;  // one row of `capacity` items for each frame
  list_state* states = nullptr;

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t capacity() const { return items.width; }
  [[nodiscard]] region state_region() const { return packed_region(states, items.memory, 1, 1, items.batch); }
};

std::vector<list_state> fetch_states_sync(context& context, const char* operation, const raw_list& list);
list_state fetch_only_state_sync(context& context, const char* operation, const raw_list& list);
void require_whole(const char* operation, const raw_list& list, int frame, const list_state& state);
void upload_list(context& context, const region& from, const raw_list& to);

}  // namespace detail

/// For each frame, room for `capacity` items and a count of those found. A frame that finds more keeps the
/// first `capacity`, so capacity 0 only counts. No operation writes a slot past those it stores.
/// Trivially copyable, and usable inside kernels.
template <class T>
class list_view {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = std::remove_const_t<T>;
  using state_type = std::conditional_t<std::is_const_v<T>, const list_state, list_state>;

  list_view() = default;

  /// The view would outlive the memory: keep the owner in a variable.
  template <detail::temporary_owner Owner>
  list_view(Owner&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload): only owners match

  /// Over the caller's own memory: `batch` × `capacity` items and `batch` states.
  MUSTER_HOST_DEVICE list_view(T* items, state_type* states, memory_kind memory, std::int64_t capacity,
                               int batch = 1)
      : items_(items), states_(states), capacity_(capacity), batch_(batch), memory_(memory) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  MUSTER_HOST_DEVICE list_view(const list_view<Mutable>& other)
      : list_view(other.data(), other.states(), other.memory(), other.capacity(), other.batch()) {}

  [[nodiscard]] MUSTER_HOST_DEVICE T* data() const { return items_; }
  [[nodiscard]] MUSTER_HOST_DEVICE state_type* states() const { return states_; }
  [[nodiscard]] MUSTER_HOST_DEVICE memory_kind memory() const { return memory_; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int batch() const { return batch_; }

  /// One frame of the batch. The host checks the bounds.
  [[nodiscard]] MUSTER_HOST_DEVICE list_view frame(int index) const {
    detail::check_part("frame", index, 1, batch_);
    return {items_ + index * capacity_, states_ + index, memory_, capacity_};
  }

  /// These four read the first frame, so they are valid only where the memory can be reached: in a kernel
  /// for a GPU list, and on the host for a CPU one.
  MUSTER_HOST_DEVICE T& operator[](std::int64_t index) const { return items_[index]; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t found() const { return states_->found; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t stored() const { return stored_of(*states_); }
  [[nodiscard]] MUSTER_HOST_DEVICE bool whole() const {
    return states_->incomplete == 0 && found() <= static_cast<std::uint64_t>(capacity_);
  }

  /// Waits, and returns the items of a one-frame list. Throws error_code::overflow, naming the capacity
  /// needed, if some weren't stored, and error_code::incomplete if an earlier stage lost some.
  [[nodiscard]] std::vector<value_type> fetch_sync(context& context) const {
    const list_state state = detail::fetch_only_state_sync(context, "fetch_sync", raw());
    detail::require_whole("fetch_sync", raw(), 0, state);
    return stored_items_sync(context, state);
  }

  /// fetch_sync for each frame.
  [[nodiscard]] std::vector<std::vector<value_type>> fetch_batch_sync(context& context) const {
    std::vector<std::vector<value_type>> frames;
    for (const list_state& state : states_sync(context)) {
      const int index = static_cast<int>(frames.size());
      detail::require_whole("fetch_batch_sync", raw(), index, state);
      frames.push_back(frame(index).stored_items_sync(context, state));
    }
    return frames;
  }

  /// Waits, and returns what a one-frame list holds, whole or not.
  [[nodiscard]] partial_list<value_type> fetch_partial_sync(context& context) const {
    const list_state state = detail::fetch_only_state_sync(context, "fetch_partial_sync", raw());
    return {stored_items_sync(context, state), state.found, state.incomplete != 0};
  }

  /// Waits, and returns each frame's count without its items.
  [[nodiscard]] std::vector<list_state> states_sync(context& context) const {
    return detail::fetch_states_sync(context, "states_sync", raw());
  }

  /// For muster's own use.
  [[nodiscard]] detail::raw_list raw() const {
    return {detail::packed_region(items_, memory_, capacity_, 1, batch_), const_cast<list_state*>(states_)};
  }

 private:
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t stored_of(const list_state& state) const {
    return static_cast<std::int64_t>(detail::smaller(state.found, static_cast<std::uint64_t>(capacity_)));
  }

  [[nodiscard]] std::vector<value_type> stored_items_sync(context& context, const list_state& state) const {
    return download_sync(context, array_view<T>{items_, memory_, stored_of(state)});
  }

  T* items_ = nullptr;
  state_type* states_ = nullptr;
  std::int64_t capacity_ = 0;
  int batch_ = 0;
  memory_kind memory_ = memory_kind::host;
};

/// Enqueues the emptying of every frame. Operations replace their output, so only append needs this.
template <class T>
  requires(!std::is_const_v<T>)
void clear(context& context, list_view<T> items) {
  detail::zero_region(context, "clear", items.raw().state_region());
}

/// Owns a list, at first empty, in a context's memory. Move-only, and usable as its own view.
template <class T>
class list : public detail::owner<list_view<T>, std::array<detail::buffer, 2>> {
 public:
  list() = default;

  list(context& context, std::int64_t capacity, int batch = 1) {
    const detail::raw_list shape = list_view<T>{nullptr, nullptr, context.memory(), capacity, batch}.raw();
    detail::buffer items = detail::allocate(context, "list", shape.items);
    detail::buffer states = detail::allocate(context, "list", shape.state_region());
    const list_view<T> all{reinterpret_cast<T*>(items.get()), reinterpret_cast<list_state*>(states.get()),
                           context.memory(), capacity, batch};
    this->adopt(all, {std::move(items), std::move(states)});
    clear(context, all);
  }
};

/// Enqueues the filling of a one-frame list from host memory. Items past its capacity are only counted.
template <class T>
void upload(context& context, array_view<T> from, list_view<std::remove_const_t<T>> to) {
  detail::upload_list(context, detail::region_of(from), to.raw());
}

/// Calls `operation(list_view<T>)` to fill an empty one-frame list. If that overflows, grows `items` and
/// calls it again. Returns every item. Keep `items` between calls and the retry becomes rare.
template <class T, class Operation>
std::vector<T> collect_sync(context& context, list<T>& items, const Operation& operation) {
  if (items.batch() == 0) items = list<T>{context, 0};
  for (;;) {
    clear(context, items);
    operation(items.view());
    const std::uint64_t found = detail::fetch_only_state_sync(context, "collect_sync", items.raw()).found;
    if (found <= static_cast<std::uint64_t>(items.capacity())) return items.fetch_sync(context);
    // Growing by half at least keeps a slowly rising count from costing a retry every time.
    items = list<T>{context, detail::larger(static_cast<std::int64_t>(found), items.capacity() / 2 * 3)};
  }
}

/// The same, with a list of its own.
template <class T, class Operation>
std::vector<T> collect_sync(context& context, const Operation& operation) {
  constexpr std::int64_t first_guess_bytes = 1 << 20;
  list<T> items{context, first_guess_bytes / static_cast<std::int64_t>(sizeof(T))};
  return collect_sync(context, items, operation);
}

}  // namespace muster
