#pragma once

#include <cstdint>

#include "core/exact_math.hpp"
#include "core/pixel_map.hpp"
#include "histogram/level_tables.hpp"

namespace muster::detail {

// What each level of one frame becomes.
template <class Pixel>
class equalizer {
 public:
  // `lowest` of the pixels are at the lowest level that has any.
  MUSTER_HOST_DEVICE equalizer(std::uint64_t pixels, std::uint64_t lowest)
      : lowest_(lowest),
        scale_(pixels == lowest ? 0 : float{level_count<Pixel> - 1} / static_cast<float>(pixels - lowest)) {}

  // `through` pixels are at or below the level.
  [[nodiscard]] MUSTER_HOST_DEVICE Pixel operator()(int level, std::uint64_t through) const {
    if (scale_ == 0) return static_cast<Pixel>(level);
    const auto past_lowest = static_cast<std::int64_t>(larger(through, lowest_) - lowest_);
    return nearest_level<Pixel>(times(static_cast<float>(past_lowest), scale_));
  }

 private:
  std::uint64_t lowest_;
  float scale_;
};

// A group of frames that aren't empty, with their histograms.
template <class Pixel>
struct equalize_job {
  mapped_regions regions;
  bin_counts_view counts;
  Pixel* tables;

  [[nodiscard]] MUSTER_HOST_DEVICE Pixel* table(int frame) const {
    return tables + std::int64_t{frame} * level_count<Pixel>;
  }
};

void equalize_on_cpu(const call& call, const equalize_job<std::uint8_t>& job);
void equalize_on_cpu(const call& call, const equalize_job<std::uint16_t>& job);
void equalize_on_gpu(const call& call, const equalize_job<std::uint8_t>& job);
void equalize_on_gpu(const call& call, const equalize_job<std::uint16_t>& job);

}  // namespace muster::detail
