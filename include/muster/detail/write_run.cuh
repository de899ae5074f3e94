#pragma once

#include <cstdint>
#include <new>

#include "muster/detail/config.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int line_bytes = 128;  // of the GPU's caches

// Room for a T that needs no constructor.
template <class T>
struct alignas(T) room_for_one {
  unsigned char bytes[sizeof(T)];

  __device__ void set(const T& value) { ::new (static_cast<void*>(bytes)) T(value); }
  [[nodiscard]] __device__ const T& get() const { return *reinterpret_cast<const T*>(bytes); }
};

template <class T, class Make>
__device__ void write_singly(T* output, int first, int end, const Make& make) {
#pragma unroll 1
  for (int index = first + lane_index(); index < end; index += warp_size)
    ::new (output + index) T(make(index));
}

// For a long run of a T whose size is a power of two: 16-byte stores that cover whole lines. Returns the
// first item that is left.
template <class T, class Make>
__device__ int write_lines(T* output, int count, const Make& make) {
  constexpr int per_store = sizeof(uint4) / sizeof(T);
  if (count < 2 * warp_size * per_store) return 0;
  const auto first = static_cast<int>(-reinterpret_cast<std::uintptr_t>(output) % line_bytes / sizeof(T));
  const int end = count - (count - first) % per_store;
  write_singly(output, 0, first, make);
#pragma unroll 1
  for (int index = first + lane_index() * per_store; index < end; index += warp_size * per_store) {
    room_for_one<T> items[per_store];
#pragma unroll
    for (int item = 0; item < per_store; ++item) items[item].set(make(index + item));
    uint4 whole;
    memcpy(&whole, items, sizeof whole);
    *reinterpret_cast<uint4*>(output + index) = whole;
  }
  return end;
}

// A lane makes two items before it stores either, so that their loads overlap. Returns the first item left.
template <class T, class Make>
__device__ int write_pairs(T* output, int count, const Make& make) {
  int done = 0;
#pragma unroll 1
  for (; count - done > warp_size; done += 2 * warp_size) {
    const int index = done + lane_index();
    const T one = make(index);
    const T other = make(smaller(index + warp_size, count - 1));
    ::new (output + index) T(one);
    if (index + warp_size < count) ::new (output + index + warp_size) T(other);
  }
  return done;
}

// A warp writes make(0) to make(count - 1) from `output` on. `make` may run twice for one item.
template <class T, class Make>
__device__ void write_run(T* output, int count, const Make& make) {
  int done = 0;
  if constexpr (sizeof(T) <= sizeof(uint4)) {
    if constexpr (sizeof(T) == alignof(T)) {
      done = write_lines(output, count, make);
    } else {
      done = write_pairs(output, count, make);
    }
  }
  write_singly(output, done, count, make);
}

}  // namespace muster::detail
