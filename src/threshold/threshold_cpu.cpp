#include <algorithm>
#include <cstdint>

#include "core/pixel_map_cpu.hpp"
#include "select/marks_cpu.hpp"
#include "threshold/threshold_paths.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "threshold/threshold_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "select/outside_range-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// The range comes by value, so that the compiler knows that the stores leave it alone.
template <class Bits>
void threshold_samples(const Bits* samples, const std::uint8_t* mask, std::int64_t count,
                       const key_range range, std::uint8_t* output) {
  const hn::ScalableTag<Bits> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag));
  std::int64_t x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto wide = hn::IfThenZeroElse(outside_range(tag, samples + x, range), hn::Set(tag, UINT8_MAX));
    auto verdicts = hn::Zero(bytes);
    if constexpr (sizeof(Bits) == 1) {
      verdicts = wide;
    } else {
      verdicts = hn::DemoteTo(bytes, hn::BitCast(hn::RebindToSigned<decltype(tag)>{}, wide));
    }
    if (mask != nullptr)
      verdicts = hn::IfThenZeroElse(hn::Eq(hn::LoadU(bytes, mask + x), hn::Zero(bytes)), verdicts);
    hn::StoreU(verdicts, bytes, output + x);
  }
  for (; x < count; ++x) {
    const bool passes = range.contains(load_bits<Bits>(samples + x)) && (mask == nullptr || mask[x] != 0);
    output[x] = passes ? UINT8_MAX : 0;
  }
}

void threshold_stretch(const std::byte* samples, int sample_size, const std::uint8_t* mask,
                       std::int64_t count, const key_range& range, std::uint8_t* output) {
  if (range.empty) {
    std::fill_n(output, count, 0);
  } else if (sample_size == sizeof(std::uint8_t)) {
    threshold_samples(reinterpret_cast<const std::uint8_t*>(samples), mask, count, range, output);
  } else if (sample_size == sizeof(std::uint16_t)) {
    threshold_samples(reinterpret_cast<const std::uint16_t*>(samples), mask, count, range, output);
  } else {
    threshold_samples(reinterpret_cast<const std::uint32_t*>(samples), mask, count, range, output);
  }
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(threshold_stretch);

void threshold_on_cpu(const call& call, const threshold_job& job) {
  constexpr std::int64_t grain = 1 << 17;
  const mapped_regions& regions = job.regions;
  const int sample_size = regions.image.item_size;
  for_each_stretch(
      call, regions.image, grain, [&](std::int64_t x, std::int64_t y, int frame, std::int64_t count) {
        const auto bytes_of = [&](const region& view) {
          return view.data == nullptr ? nullptr : reinterpret_cast<std::uint8_t*>(view.row(y, frame)) + x;
        };
        HWY_DYNAMIC_DISPATCH(threshold_stretch)
        (regions.image.row(y, frame) + x * sample_size, sample_size, bytes_of(regions.mask), count,
         job.test.range_of(frame), bytes_of(regions.output));
      });
}

}  // namespace muster::detail
#endif
