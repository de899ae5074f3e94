#pragma once

// The hardware's prefetcher falls behind a loop that has much else to do, or whose rows are short and far
// apart. Such a loop asks for its memory, or it slows down once the image outgrows the cache.

#include <hwy/base.h>
#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>

namespace muster::detail {

// For a loop that goes forwards, and calls this at least once for each cache line. Asking for memory past the
// image's end is harmless.
HWY_INLINE void prefetch_ahead_of(const void* place) {
  constexpr std::uintptr_t distance = 4096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past the end of its array
  hwy::Prefetch(reinterpret_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(place) + distance));
}

// `count` is at least 1.
template <class T>
HWY_INLINE void prefetch(const T* items, int count) {
  constexpr int cache_line = 64 / sizeof(T);
  for (int item = 0; item < count; item += cache_line) hwy::Prefetch(items + item);
  hwy::Prefetch(items + count - 1);
}

}  // namespace muster::detail
