#pragma once

// The search for segments is written once, for 32 lanes that work in step: a warp on a GPU, and a loop on a
// CPU. Everything outside a per_lane is the same in all lanes, and all of them call each function here.

#include <atomic>
#include <bit>
#include <cstdint>

#include "muster/detail/config.hpp"

#ifdef __CUDACC__
#include "core/warp_max.cuh"
#endif

namespace muster::detail::segments {

inline constexpr int lane_count = 32;

// A bit for each lane, or for each of 32 pixels.
using bits = std::uint32_t;

#ifdef __CUDA_ARCH__

template <class T>
class per_lane {
 public:
  // A lane's own value.
  __device__ T& operator[](int /*lane*/) { return own_; }
  __device__ const T& operator[](int /*lane*/) const { return own_; }

  // One lane's value, which all lanes ask for together.
  [[nodiscard]] __device__ T of(int lane) const { return __shfl_sync(all_lanes, own_, lane); }

 private:
  T own_;
};

template <class Visit>
__device__ void for_each_lane(const Visit& visit) {
  visit(lane_index());
}

template <class Test>
__device__ bits lanes_with(const Test& test) {
  return lanes_where(test(lane_index()));
}

template <class Value>
__device__ int sum_of_lanes(const Value& value) {
  return warp_sum(static_cast<int>(value(lane_index())));
}

template <class Value>
__device__ int most_of_lanes(const Value& value) {
  return warp_max(value(lane_index()));
}

// Adds one item to a list that is known to have room. The atomic only hands out distinct places.
template <class T>
__device__ void append_once(T* items, std::uint64_t& count, const T& item) {
  if (lane_index() == 0) items[atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1)] = item;
}

// The atomic orders nothing: the word is read only by a later kernel.
__device__ inline void raise_to(std::uint64_t& word, std::uint64_t value) {
  atomicMax(reinterpret_cast<unsigned long long*>(&word), static_cast<unsigned long long>(value));
}

__device__ inline int count_of(bits word) { return __popc(word); }
__device__ inline int zeros_above(bits word) { return __clz(static_cast<int>(word)); }
__device__ inline int zeros_below(bits word) { return zeros_above(__brev(word)); }

// The 32 bits from bit `shift`, of 0 to 31, on.
__device__ inline bits bits_from(bits low, bits high, int shift) { return __funnelshift_r(low, high, shift); }

#else

template <class T>
class per_lane {
 public:
  T& operator[](int lane) { return values_[lane]; }
  const T& operator[](int lane) const { return values_[lane]; }
  [[nodiscard]] T of(int lane) const { return values_[lane]; }

 private:
  T values_[lane_count];
};

template <class Visit>
void for_each_lane(const Visit& visit) {
  for (int lane = 0; lane < lane_count; ++lane) visit(lane);
}

template <class Test>
bits lanes_with(const Test& test) {
  bits lanes = 0;
  for_each_lane([&](int lane) { lanes |= static_cast<bits>(test(lane)) << lane; });
  return lanes;
}

template <class Value>
int sum_of_lanes(const Value& value) {
  int sum = 0;
  for_each_lane([&](int lane) { sum += value(lane); });
  return sum;
}

template <class Value>
int most_of_lanes(const Value& value) {
  int most = INT32_MIN;
  for_each_lane([&](int lane) { most = larger(most, value(lane)); });
  return most;
}

// Here the end of a parallel_for orders what these two write.
template <class T>
void append_once(T* items, std::uint64_t& count, const T& item) {
  items[std::atomic_ref{count}.fetch_add(1, std::memory_order_relaxed)] = item;
}

inline void raise_to(std::uint64_t& word, std::uint64_t value) {
  const std::atomic_ref shared{word};
  std::uint64_t seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

// AVX2 has no instructions for these three, so they are spelt out for the loops over lanes to be vectorised.
inline int count_of(bits word) {
  word -= word >> 1 & 0x5555'5555;
  word = (word & 0x3333'3333) + (word >> 2 & 0x3333'3333);
  word = (word + (word >> 4)) & 0x0F0F'0F0F;
  word += word >> 8;
  return static_cast<int>((word + (word >> 16)) & 0xFF);
}

// From the exponent of half the word as a float. With the second bit clear, it can't round up to a power of
// two.
inline int zeros_above(bits word) {
  constexpr int exponent_of_top_bit = 127 + 30;
  const float half = static_cast<float>(static_cast<int>((word & ~(word >> 1)) >> 1)) + 0.5F;
  return exponent_of_top_bit - (std::bit_cast<int>(half) >> 23) + static_cast<int>(word == 0);
}

inline int zeros_below(bits word) { return lane_count - zeros_above(~word & (word - 1)); }

inline bits bits_from(bits low, bits high, int shift) { return low >> shift | high << 1 << (31 - shift); }

#endif

MUSTER_HOST_DEVICE inline bool has_bit(bits word, int bit) { return (word >> bit & 1) != 0; }

// Bits 0 to `last`, of at most 31.
MUSTER_HOST_DEVICE inline bits bits_through(int last) { return (bits{2} << last) - 1; }

MUSTER_HOST_DEVICE inline int magnitude(int value) { return value < 0 ? -value : value; }

}  // namespace muster::detail::segments
