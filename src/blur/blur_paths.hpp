#pragma once

#include <cstdint>
#include <type_traits>

#include "core/mirror.hpp"
#include "muster/blur.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

inline constexpr int radius_per_sigma = 3;
inline constexpr int max_blur_radius = static_cast<int>(radius_per_sigma * max_blur_sigma);

// Between the two passes a value has this many bits after the point.
inline constexpr int blur_fraction_bits = 5;

// Such a value, with room to add two; and a weighted sum of them.
template <class Pixel>
using blur_value = std::conditional_t<sizeof(Pixel) == 1, std::uint16_t, std::uint32_t>;
template <class Pixel>
using blur_sum = std::conditional_t<sizeof(Pixel) == 1, std::uint32_t, std::uint64_t>;

// One side of a filter whose weights sum to 2^bits. It goes to a GPU as an argument, which a graph keeps.
template <int Room>
struct blur_filter {
  int radius = 0;
  int bits = 0;
  std::uint32_t weights[Room + 1] = {};  // from the centre out, and 0 past the radius

  // What each pass shifts its sums down by.
  [[nodiscard]] MUSTER_HOST_DEVICE int column_shift() const { return bits - blur_fraction_bits; }
  [[nodiscard]] MUSTER_HOST_DEVICE int row_shift() const { return bits + blur_fraction_bits; }

  // The rounded sum of read(offset), for offsets up to `reach` either way.
  template <class Pixel, class Read>
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t apply(int reach, int shift, const Read& read) const {
    using sum_type = blur_sum<Pixel>;
    sum_type sum = (sum_type{1} << (shift - 1)) + sum_type{weights[0]} * read(0);
    for (int offset = 1; offset <= reach; ++offset)
      sum += sum_type{weights[offset]} * static_cast<std::uint32_t>(read(-offset) + read(offset));
    return static_cast<std::uint32_t>(sum >> shift);
  }
};

// One checked blur, of an image that isn't empty.
template <class Pixel>
struct blur_job {
  image_view<const Pixel> image;
  image_view<Pixel> blurred;
  blur_filter<max_blur_radius> filter;
};

void blur_on_cpu(call& call, const blur_job<std::uint8_t>& job);
void blur_on_cpu(call& call, const blur_job<std::uint16_t>& job);
void blur_on_gpu(call& call, const blur_job<std::uint8_t>& job);
void blur_on_gpu(call& call, const blur_job<std::uint16_t>& job);

}  // namespace muster::detail
