#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/pixel_map_cpu.hpp"
#include "equalize/equalize_paths.hpp"
#include "histogram/count_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "equalize/equalize_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

template <class Pixel>
void fill_table(const std::uint64_t* bins, Pixel* table) {
  const std::span counts{bins, level_count<Pixel>};
  const auto lowest = std::ranges::find_if(counts, [](std::uint64_t count) { return count != 0; });
  const equalizer<Pixel> rule{std::reduce(counts.begin(), counts.end()),
                              lowest == counts.end() ? 0 : *lowest};
  std::uint64_t through = 0;
  for (int level = 0; level < level_count<Pixel>; ++level) {
    through += bins[level];
    table[level] = rule(level, through);
  }
}

// With narrower vectors, the sixteen shuffles cost more than a load for each pixel.
#if HWY_MAX_BYTES >= 32 && HWY_TARGET != HWY_SCALAR

namespace hn = hwy::HWY_NAMESPACE;

constexpr int shuffle_entries = 16;

// Looks bytes up in a table of `Entries`: a shuffle by their low bits, and a choice by each higher one.
template <int Entries, class Tag>
HWY_INLINE hn::Vec<Tag> look_up(Tag tag, const std::uint8_t* table, hn::Vec<Tag> pixels) {
  if constexpr (Entries == shuffle_entries) {
    return hn::TableLookupBytes(hn::LoadDup128(tag, table), hn::And(pixels, hn::Set(tag, Entries - 1)));
  } else {
    return hn::IfThenElse(hn::TestBit(pixels, hn::Set(tag, Entries / 2)),
                          look_up<Entries / 2>(tag, table + Entries / 2, pixels),
                          look_up<Entries / 2>(tag, table, pixels));
  }
}

#endif

// The output may be the pixels themselves.
template <class Pixel>
void map_stretch(const Pixel* pixels, std::int64_t count, const Pixel* HWY_RESTRICT table, Pixel* output) {
  std::int64_t x = 0;
#if HWY_MAX_BYTES >= 32 && HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(Pixel) == 1) {
    const hn::ScalableTag<Pixel> tag;
    for (const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag)); x + lanes <= count; x += lanes)
      hn::StoreU(look_up<level_count<Pixel>>(tag, table, hn::LoadU(tag, pixels + x)), tag, output + x);
  }
#endif
  HWY_UNROLL(8)
  for (; x < count; ++x) output[x] = table[pixels[x]];
}

template <class Pixel>
void equalize(const call& call, const equalize_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 16;
  for_each_count_row(call, job.counts.batch(), level_count<Pixel>,
                     [&](int frame) { fill_table(job.counts.row(0, frame), job.table(frame)); });
  for_each_stretch(
      call, job.regions.image, grain, [&](std::int64_t x, std::int64_t y, int frame, std::int64_t count) {
        map_stretch(reinterpret_cast<const Pixel*>(job.regions.image.row(y, frame)) + x, count,
                    job.table(frame), reinterpret_cast<Pixel*>(job.regions.output.row(y, frame)) + x);
      });
}

void equalize_bytes(const call& call, const equalize_job<std::uint8_t>& job) { equalize(call, job); }
void equalize_words(const call& call, const equalize_job<std::uint16_t>& job) { equalize(call, job); }

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(equalize_bytes);
HWY_EXPORT(equalize_words);

void equalize_on_cpu(const call& call, const equalize_job<std::uint8_t>& job) {
  HWY_DYNAMIC_DISPATCH(equalize_bytes)(call, job);
}
void equalize_on_cpu(const call& call, const equalize_job<std::uint16_t>& job) {
  HWY_DYNAMIC_DISPATCH(equalize_words)(call, job);
}

}  // namespace muster::detail
#endif
