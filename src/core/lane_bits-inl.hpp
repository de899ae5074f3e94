// Highway compiles this once for each target, so the guard toggles instead of being `#pragma once`.
#if defined(MUSTER_CORE_LANE_BITS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_CORE_LANE_BITS_INL_HPP
#undef MUSTER_CORE_LANE_BITS_INL_HPP
#else
#define MUSTER_CORE_LANE_BITS_INL_HPP
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The widest vector whose mask fits in a word.
template <class Lane>
using word_tag = hn::CappedTag<Lane, 64>;

// A bit for each lane, with the first lane in the lowest.
template <class Tag>
HWY_INLINE std::uint64_t lane_bits(Tag tag, hn::Mask<Tag> mask) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
