#pragma once

#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

#include "muster/detail/owner.hpp"

namespace muster {

/// Consecutive items that something else owns. Trivially copyable, and usable inside kernels.
template <class T>
class array_view {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = std::remove_const_t<T>;

  array_view() = default;

  /// The view would outlive the memory: keep the owner in a variable.
  template <detail::temporary_owner Owner>
  array_view(Owner&&) = delete;  // NOLINT(bugprone-forwarding-reference-overload): only owners match

  MUSTER_HOST_DEVICE array_view(T* data, memory_kind memory, std::int64_t size)
      : data_(data), size_(size), memory_(memory) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  MUSTER_HOST_DEVICE array_view(const array_view<Mutable>& other)
      : array_view(other.data(), other.memory(), other.size()) {}

  [[nodiscard]] MUSTER_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] MUSTER_HOST_DEVICE memory_kind memory() const { return memory_; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t size() const { return size_; }

  /// Unchecked, and valid only where the memory can be reached.
  MUSTER_HOST_DEVICE T& operator[](std::int64_t index) const { return data_[index]; }

  /// `count` items from `first` on. The host checks the bounds.
  [[nodiscard]] MUSTER_HOST_DEVICE array_view slice(std::int64_t first, std::int64_t count) const {
    detail::check_part("slice", first, count, size_);
    return {data_ + first, memory_, count};
  }

 private:
  T* data_ = nullptr;
  std::int64_t size_ = 0;
  memory_kind memory_ = memory_kind::host;
};

/// A view of a std::vector, std::array, std::span or the like.
template <class Range>
auto host_view(Range& items) -> array_view<std::remove_pointer_t<decltype(std::data(items))>> {
  return {std::data(items), memory_kind::host, static_cast<std::int64_t>(std::size(items))};
}

namespace detail {

template <class T>
region region_of(const array_view<T>& view) {
  return packed_region(view.data(), view.memory(), view.size());
}

}  // namespace detail

/// Owns uninitialised items in a context's memory. Move-only, and usable as its own view.
template <class T>
class array : public detail::owner<array_view<T>> {
 public:
  array() = default;

  array(context& context, std::int64_t size) {
    detail::buffer storage =
        detail::allocate(context, "array", detail::packed_region<T>(nullptr, context.memory(), size));
    const array_view<T> items{reinterpret_cast<T*>(storage.get()), context.memory(), size};
    this->adopt(items, std::move(storage));
  }
};

/// Enqueues a copy from host memory to the context's. Ordinary memory may be reused on return, and CUDA may
/// hold the caller while it stages it; pinned memory never holds the caller, and is read in stream order.
template <class T>
void upload(context& context, array_view<T> from, array_view<std::remove_const_t<T>> to) {
  detail::upload_region(context, detail::region_of(from), detail::region_of(to));
}

/// Allocates an array and uploads to it.
template <class T>
array<std::remove_const_t<T>> upload(context& context, array_view<T> from) {
  array<std::remove_const_t<T>> result{context, from.size()};
  upload(context, from, result.view());
  return result;
}

/// Waits for the work before it, and copies to host memory.
template <class T>
void download_sync(context& context, array_view<T> from, array_view<std::remove_const_t<T>> to) {
  detail::download_region_sync(context, "download_sync", detail::region_of(from), detail::region_of(to));
}

template <class T>
std::vector<std::remove_const_t<T>> download_sync(context& context, array_view<T> from) {
  auto result = detail::room_for<std::remove_const_t<T>>("download_sync", detail::region_of(from));
  download_sync(context, from, host_view(result));
  return result;
}

}  // namespace muster
