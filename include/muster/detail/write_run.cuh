#pragma once

#include <cstdint>
#include <new>

#include "muster/detail/config.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

// Room for a T that needs no constructor.
template <class T>
struct alignas(T) room_for_one {
  unsigned char bytes[sizeof(T)];

  __device__ void set(const T& value) { ::new (static_cast<void*>(bytes)) T(value); }
  [[nodiscard]] __device__ const T& get() const { return *reinterpret_cast<const T*>(bytes); }
};

// A warp writes make(0) to make(count - 1) from `output` on. The middle of a long run goes in 16-byte stores
// that cover whole lines, if T's size allows; otherwise a lane makes a few items before it stores any, so
// that their loads overlap.
template <class T, class Make>
__device__ void write_run(T* output, int count, const Make& make) {
  constexpr int line_bytes = 128;
  constexpr int store_bytes = 16;
  const int lane = lane_index();
  const auto write_singly = [&](int first, int end) {
#pragma unroll 1
    for (int index = first + lane; index < end; index += warp_size) ::new (output + index) T(make(index));
  };

  int done = 0;
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) <= store_bytes) {
    constexpr int per_store = store_bytes / sizeof(T);
    if (count >= 2 * warp_size * per_store) {
      done = static_cast<int>(-reinterpret_cast<std::uintptr_t>(output) % line_bytes / sizeof(T));
      write_singly(0, done);
      const int end = count - (count - done) % per_store;
#pragma unroll 1
      for (int index = done + lane * per_store; index < end; index += warp_size * per_store) {
        alignas(store_bytes) room_for_one<T> items[per_store];
#pragma unroll
        for (int item = 0; item < per_store; ++item) items[item].set(make(index + item));
        uint4 whole;
        memcpy(&whole, items, sizeof whole);
        *reinterpret_cast<uint4*>(output + index) = whole;
      }
      done = end;
    }
  } else if constexpr (sizeof(T) <= store_bytes) {
    constexpr int together = 2;
#pragma unroll 1
    for (; count - done > warp_size; done += together * warp_size) {
      room_for_one<T> items[together];
#pragma unroll
      for (int item = 0; item < together; ++item)
        items[item].set(make(smaller(done + item * warp_size + lane, count - 1)));
#pragma unroll
      for (int item = 0; item < together; ++item) {
        if (const int index = done + item * warp_size + lane; index < count)
          ::new (output + index) T(items[item].get());
      }
    }
  }
  write_singly(done, count);
}

}  // namespace muster::detail
