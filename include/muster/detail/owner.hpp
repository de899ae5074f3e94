#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "muster/context.hpp"
#include "muster/detail/region.hpp"

namespace muster::detail {

struct release_memory {
  void (*release)(std::byte*) = nullptr;

  void operator()(std::byte* data) const { release(data); }
};

// Host or device memory, aligned to `buffer_alignment`. It doesn't depend on the context that made it.
using buffer = std::unique_ptr<std::byte, release_memory>;
inline constexpr std::size_t buffer_alignment = 256;

// Checks the sizes of `shape` and allocates room for its items, packed.
buffer allocate(context& context, const char* operation, const region& shape);

// Enqueues a copy between regions of one shape. One side is in host memory and the other in the context's.
void upload_region(context& context, const region& from, const region& to);
void download_region_sync(context& context, const char* operation, const region& from, const region& to);

// Enqueues the zeroing of a packed region.
void zero_region(context& context, const char* operation, const region& target);

// Checks the sizes of `shape`, and returns how many items it has.
std::size_t checked_item_count(const char* operation, const region& shape);

// A vector to download `shape` into. The items start as zero bytes, so T needs no default constructor.
template <class T>
std::vector<T> room_for(const char* operation, const region& shape) {
  return std::vector<T>(checked_item_count(operation, shape),
                        std::bit_cast<T>(std::array<std::byte, sizeof(T)>{}));
}

// A view that keeps its memory alive. Deriving from the view lets an owner go wherever its view goes,
// template deduction included.
template <class View, class Storage = buffer>
class owner : public View {
 public:
  using owned_storage = Storage;

  owner() = default;
  owner(const owner&) = delete;
  owner& operator=(const owner&) = delete;
  ~owner() = default;

  owner(owner&& other) noexcept
      : View(std::exchange<View>(other, View{})), storage_(std::move(other.storage_)) {}

  owner& operator=(owner&& other) noexcept {
    static_cast<View&>(*this) = std::exchange<View>(other, View{});
    storage_ = std::move(other.storage_);
    return *this;
  }

  /// The view alone, for a kernel's arguments or a lambda's captures.
  [[nodiscard]] View view() const& { return *this; }
  [[nodiscard]] View view() const&& = delete;

 protected:
  void adopt(const View& view, Storage storage) {
    static_cast<View&>(*this) = view;
    storage_ = std::move(storage);
  }

 private:
  Storage storage_;
};

// Views refuse to be made from one of these, since they would outlive its memory.
template <class Argument>
concept temporary_owner = requires { typename Argument::owned_storage; };

// Throws error_code::invalid_argument unless [first, first + count) lies within [0, size).
void check_part_on_host(const char* what, std::int64_t first, std::int64_t count, std::int64_t size);

// Kernels can't throw, so there the caller answers for the bounds.
MUSTER_HOST_DEVICE inline void check_part([[maybe_unused]] const char* what,
                                          [[maybe_unused]] std::int64_t first,
                                          [[maybe_unused]] std::int64_t count,
                                          [[maybe_unused]] std::int64_t size) {
#ifndef __CUDA_ARCH__
  check_part_on_host(what, first, count, size);
#endif
}

}  // namespace muster::detail
