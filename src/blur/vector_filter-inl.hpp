// blur_filter::apply for a SIMD vector of outputs. The scalar target has no lanes to pair, and goes without.
//
// Highway compiles this once for each target, so the guard toggles instead of being `#pragma once`.
#if defined(MUSTER_BLUR_VECTOR_FILTER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_BLUR_VECTOR_FILTER_INL_HPP
#undef MUSTER_BLUR_VECTOR_FILTER_INL_HPP
#else
#define MUSTER_BLUR_VECTOR_FILTER_INL_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "blur/blur_paths.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Moves pixels, or the values between the passes, to and from lanes of the values' size.
template <class Pixel>
struct value_lanes {
  using lane = hwy::MakeSigned<blur_value<Pixel>>;
  static constexpr hn::CappedTag<lane, 32> tag{};
  static constexpr hn::Rebind<Pixel, decltype(tag)> pixel_tag{};
  static constexpr hn::RepartitionToWide<decltype(tag)> sum_tag{};
  static constexpr int lanes = hn::MaxLanes(tag);
  using vector = hn::Vec<decltype(tag)>;
  using sum_vector = hn::Vec<decltype(sum_tag)>;

  HWY_INLINE static vector load(const Pixel* from) { return hn::PromoteTo(tag, hn::LoadU(pixel_tag, from)); }
  HWY_INLINE static vector load(const blur_value<Pixel>* from) {
    return hn::LoadU(tag, reinterpret_cast<const lane*>(from));
  }

  // The two inputs that share a weight.
  template <class Input>
  HWY_INLINE static vector load_both(const Input* const* taps, int offset, int x) {
    return hn::Add(load(taps[-offset] + x), load(taps[offset] + x));
  }

  HWY_INLINE static void store(vector values, Pixel* to) {
    hn::StoreU(hn::DemoteTo(pixel_tag, values), pixel_tag, to);
  }
  HWY_INLINE static void store(vector values, blur_value<Pixel>* to) {
    hn::StoreU(values, tag, reinterpret_cast<lane*>(to));
  }
};

template <class Pixel>
class vector_filter;

// Weights and values have 16 bits, so one instruction multiplies and adds two of each.
template <>
class vector_filter<std::uint8_t> : public value_lanes<std::uint8_t> {
 public:
  vector_filter(const blur_filter<max_blur_radius>& filter, int shift)
      : radius_(filter.radius), shift_(shift) {
    for (int offset = 0; offset < larger(radius_, 1); ++offset)
      pairs_[offset] = static_cast<int>(filter.weights[offset] | filter.weights[offset + 1] << 16);
  }

  template <class Input, class Output>
  HWY_INLINE void apply(const Input* const* taps, int x, Output* output) const {
    sum_vector lower = hn::Set(sum_tag, 1 << (shift_ - 1));
    sum_vector upper = lower;
    const auto add = [&](int offset, vector nearer, vector further) HWY_ATTR {
      const vector weights = hn::BitCast(tag, hn::Set(sum_tag, pairs_[offset]));
      lower = add_pairs(lower, hn::InterleaveLower(tag, nearer, further), weights);
      upper = add_pairs(upper, hn::InterleaveUpper(tag, nearer, further), weights);
    };
    add(0, load(taps[0] + x), radius_ % 2 == 0 ? hn::Zero(tag) : load_both(taps, 1, x));
    for (int offset = 1 + radius_ % 2; offset < radius_; offset += 2)
      add(offset, load_both(taps, offset, x), load_both(taps, offset + 1, x));
    store(hn::ReorderDemote2To(tag, hn::ShiftRightSame(lower, shift_), hn::ShiftRightSame(upper, shift_)),
          output + x);
  }

 private:
  HWY_INLINE static sum_vector add_pairs(sum_vector sum, vector values, vector weights) {
    sum_vector rest = hn::Zero(sum_tag);
    const sum_vector part = hn::ReorderWidenMulAccumulate(sum_tag, values, weights, hn::Zero(sum_tag), rest);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(part, rest));
  }

  int radius_;
  int shift_;
  std::array<int, max_blur_radius> pairs_;  // a weight, and the next in the upper half
};

// Sums have 64 bits, so even and odd lanes keep theirs apart.
template <>
class vector_filter<std::uint16_t> : public value_lanes<std::uint16_t> {
 public:
  vector_filter(const blur_filter<max_blur_radius>& filter, int shift)
      : weights_(filter.weights), radius_(filter.radius), shift_(shift) {}

  template <class Input, class Output>
  HWY_INLINE void apply(const Input* const* taps, int x, Output* output) const {
    auto even = hn::Set(products, std::uint64_t{1} << (shift_ - 1));
    auto odd = even;
    const auto add = [&](int offset, vector values) HWY_ATTR {
      const auto weight = hn::Set(factors, weights_[offset]);
      const auto odd_values = hn::ShiftRight<32>(hn::BitCast(products, values));
      even = hn::Add(even, hn::MulEven(hn::BitCast(factors, values), weight));
      odd = hn::Add(odd, hn::MulEven(hn::BitCast(factors, odd_values), weight));
    };
    add(0, load(taps[0] + x));
    for (int offset = 1; offset <= radius_; ++offset) add(offset, load_both(taps, offset, x));
    const auto both =
        hn::Or(hn::ShiftRightSame(even, shift_), hn::ShiftLeft<32>(hn::ShiftRightSame(odd, shift_)));
    store(hn::BitCast(tag, both), output + x);
  }

 private:
  static constexpr hn::RebindToUnsigned<decltype(tag)> factors{};
  static constexpr hn::RebindToUnsigned<decltype(sum_tag)> products{};

  const std::uint32_t* weights_;
  int radius_;
  int shift_;
};

}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
