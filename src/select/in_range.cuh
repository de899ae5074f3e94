#pragma once

// The ready-made test as the GPU's kernels run it.

#include <cstdint>

#include "muster/detail/chunks.cuh"
#include "select/select_paths.hpp"

namespace muster::detail {

// A key_range in the form that takes a kernel the fewest instructions and registers, and one load.
struct alignas(chunk_bytes) bit_range {
  std::uint32_t first;     // as a sample's bits; for bytes, in each of the four
  std::uint32_t span;      // likewise
  std::uint32_t reversed;  // what to flip in a negative float, or 0 for integers
  std::uint32_t passable;  // all ones, or 0 if the range is empty

  // Flipping the top bit is the same as adding it, so that folds into the subtraction of `first`.
  __host__ __device__ static bit_range of(const key_range& range) {
    const bool of_bytes = range.keys.highest == UINT8_MAX;
    const std::uint32_t first = range.first ^ range.keys.sign_bit;
    return {of_bytes ? (first & UINT8_MAX) * chunk::in_every_byte : first,
            of_bytes ? range.span * chunk::in_every_byte : range.span,
            range.keys.is_float ? ~float_sign_bit : 0, range.empty ? 0 : ~0U};
  }
};

template <class Bits>
struct in_range {
  using light = void;

  bit_range range;
  const bit_range* frame_ranges = nullptr;  // if not null, they take the place of `range`

  [[nodiscard]] __device__ in_range for_frame(int frame) const {
    if (frame_ranges == nullptr) return {range};
    return {same_bits<bit_range>(chunk::load(frame_ranges + frame))};
  }

  __device__ bool operator()(Bits bits) const {
    std::uint32_t ordered = bits;
    if constexpr (sizeof(Bits) == sizeof(float))
      ordered ^= static_cast<std::uint32_t>(static_cast<std::int32_t>(bits) >> 31) & range.reversed;
    return static_cast<Bits>(ordered - range.first) <= static_cast<Bits>(range.span) && range.passable != 0;
  }

  // Tests four bytes, and answers in the top bit of each. Each subtraction has its top bits set aside, so no
  // borrow crosses a byte. The range isn't empty.
  [[nodiscard]] __device__ std::uint32_t test_word(std::uint32_t word) const
    requires(sizeof(Bits) == 1)
  {
    constexpr std::uint32_t top = chunk::top_bits;
    const std::uint32_t offset = ((word | top) - (range.first & ~top)) ^ ((word ^ ~range.first) & top);
    const std::uint32_t low_bits_fit = (range.span | top) - (offset & ~top);
    return (range.span & ~offset) | (~(range.span ^ offset) & low_bits_fit);
  }

  [[nodiscard]] __device__ unsigned test_whole_chunk(const chunk& samples) const
    requires(sizeof(Bits) == 1)
  {
    return samples.test_bytes([&](std::uint32_t word) { return test_word(word); }) & range.passable;
  }
};

}  // namespace muster::detail
