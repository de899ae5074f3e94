// Highway compiles this once for each target, so the guard toggles instead of being `#pragma once`.
#if defined(MUSTER_SELECT_OUTSIDE_RANGE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_SELECT_OUTSIDE_RANGE_INL_HPP
#undef MUSTER_SELECT_OUTSIDE_RANGE_INL_HPP
#else
#define MUSTER_SELECT_OUTSIDE_RANGE_INL_HPP
#endif

#include <hwy/highway.h>

#include "select/select_paths.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The opposite of key_range::contains, for a vector of samples.
template <class Tag, class Bits>
HWY_INLINE hn::Mask<Tag> outside_range(Tag tag, const Bits* samples, const key_range& range) {
  // Flipping the top bit is the same as adding it, so it folds into the subtraction.
  const auto first = hn::Set(tag, static_cast<Bits>(range.first ^ range.keys.sign_bit));
  auto bits = hn::LoadU(tag, samples);
  if constexpr (sizeof(Bits) == sizeof(float)) {
    const auto sign = hn::BroadcastSignBit(hn::BitCast(hn::RebindToSigned<Tag>{}, bits));
    const auto reversed = hn::Set(tag, range.keys.is_float ? ~float_sign_bit : 0);
    bits = hn::Xor(bits, hn::And(hn::BitCast(tag, sign), reversed));
  }
  return hn::Gt(hn::Sub(bits, first), hn::Set(tag, static_cast<Bits>(range.span)));
}

}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
