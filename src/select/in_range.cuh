#pragma once

// The ready-made test as the GPU's kernels run it.

#include <cstdint>

#include "muster/detail/chunks.cuh"
#include "select/select_paths.hpp"

namespace muster::detail {

template <class Bits>
struct in_range {
  using light = void;

  key_range range;
  const key_range* frame_ranges = nullptr;  // if not null, they take the place of `range`

  [[nodiscard]] __device__ in_range for_frame(int frame) const {
    return {frame_ranges == nullptr ? range : frame_ranges[frame]};
  }

  __device__ bool operator()(Bits bits) const { return range.contains(bits) && !range.empty; }

  // Tests four bytes, and answers in the top bit of each. Each subtraction has its top bits set aside, so no
  // borrow crosses a byte. The range isn't empty.
  [[nodiscard]] __device__ std::uint32_t test_word(std::uint32_t word) const
    requires(sizeof(Bits) == 1)
  {
    constexpr std::uint32_t top = chunk::top_bits;
    const std::uint32_t first = static_cast<Bits>(range.first ^ range.keys.sign_bit) * chunk::in_every_byte;
    const std::uint32_t span = range.span * chunk::in_every_byte;
    const std::uint32_t offset = ((word | top) - (first & ~top)) ^ ((word ^ ~first) & top);
    const std::uint32_t low_bits_fit = (span | top) - (offset & ~top);
    return (span & ~offset) | (~(span ^ offset) & low_bits_fit);
  }

  [[nodiscard]] __device__ unsigned test_whole_chunk(const chunk& samples) const
    requires(sizeof(Bits) == 1)
  {
    const unsigned passed = samples.test_bytes([&](std::uint32_t word) { return test_word(word); });
    return passed & (range.empty ? 0 : ~0U);
  }
};

}  // namespace muster::detail
