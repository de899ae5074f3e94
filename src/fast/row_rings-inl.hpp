// Highway compiles this once for each target, so the guard toggles instead of being `#pragma once`.
#if defined(MUSTER_FAST_ROW_RINGS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_FAST_ROW_RINGS_INL_HPP
#undef MUSTER_FAST_ROW_RINGS_INL_HPP
#else
#define MUSTER_FAST_ROW_RINGS_INL_HPP
#endif

#include <cstdint>

#include "core/lane_bits-inl.hpp"
#include "fast/ring.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {

// The order for best_arc. These can't be forced inline, since best_arc isn't compiled for any one target.
struct brighter {
  template <class Vector>
  static Vector lower(const Vector& a, const Vector& b) {
    return hn::Min(a, b);
  }
  template <class Vector>
  static Vector higher(const Vector& a, const Vector& b) {
    return hn::Max(a, b);
  }
};

// The rings of one row's pixels. Column 0 is the first that is outside the border. A pixel's margin is how
// far its best arc passes the threshold by, or 0 if it isn't a corner.
template <class Pixel>
class row_rings {
 public:
  using vector = hn::Vec<word_tag<Pixel>>;

  HWY_INLINE row_rings(const Pixel* centres, std::int64_t stride, int threshold)
      : threshold_(hn::Set(tag, static_cast<Pixel>(threshold))), centres_(centres), stride_(stride) {}

  // Every arc has one of each two opposite pixels, so a few such pairs bound the margin from above.
  template <int Pairs>
  [[nodiscard]] HWY_INLINE vector margin_bound(int column) const {
    vector bright = hn::Max(load(0, column), load(opposite, column));
    vector dark = hn::Min(load(0, column), load(opposite, column));
    MUSTER_UNROLL
    for (int index = opposite / Pairs; index < opposite; index += opposite / Pairs) {
      bright = hn::Min(bright, hn::Max(load(index, column), load(index + opposite, column)));
      dark = hn::Max(dark, hn::Min(load(index, column), load(index + opposite, column)));
    }
    const vector centre = hn::LoadU(tag, centres_ + column);
    const vector contrast = hn::Max(hn::SaturatedSub(bright, centre), hn::SaturatedSub(centre, dark));
    return hn::SaturatedSub(contrast, threshold_);
  }

  // Inverting the lanes that can only be dark corners lets one search for bright arcs serve both kinds. A
  // bright arc holds two opposite pixels, and a dark arc leaves no two that are both bright.
  [[nodiscard]] HWY_INLINE vector margin(int column) const {
    vector dark = hn::Min(load(0, column), load(opposite, column));
    MUSTER_UNROLL
    for (int index = 1; index < opposite; ++index) {
      dark = hn::Max(dark, hn::Min(load(index, column), load(index + opposite, column)));
    }
    const vector centre = hn::LoadU(tag, centres_ + column);
    const vector invert = hn::VecFromMask(tag, hn::Eq(hn::Max(dark, centre), centre));

    vector ring[ring_size];
    MUSTER_UNROLL
    for (int index = 0; index < ring_size; ++index) ring[index] = hn::Xor(load(index, column), invert);
    return hn::SaturatedSub(hn::SaturatedSub(best_arc<brighter>(ring), hn::Xor(centre, invert)), threshold_);
  }

 private:
  static constexpr word_tag<Pixel> tag{};
  static constexpr int opposite = ring_size / 2;

  [[nodiscard]] HWY_INLINE vector load(int index, int column) const {
    return hn::LoadU(tag, centres_ + (ring_y(index) * stride_ + ring_x(index)) + column);
  }

  vector threshold_;
  const Pixel* centres_;
  std::int64_t stride_;
};

}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
