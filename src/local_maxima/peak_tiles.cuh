#pragma once

// What the kernels of local_maxima share. A warp takes a tile, with a column to each lane, so its loads are
// coalesced at any alignment and a ballot is a word of marks.

#include <cstdint>
#include <type_traits>

#include "local_maxima/local_maxima_paths.hpp"
#include "select/scatter.cuh"

namespace muster::detail {

inline constexpr int peak_warps = 4;
inline constexpr int peak_tile_rows = 16;

struct peak_tile {
  int column;
  int row;
  int frame;
};

// Gives each warp a tile of a batch, in raster order.
class peak_tile_grid {
 public:
  peak_tile_grid(int across, int down, int batch) : across_(across), down_(down), batch_(batch) {}

  [[nodiscard]] launch_shape shape() const {
    return {divide_up(across_.divisor() * down_.divisor() * batch_, peak_warps), peak_warps * warp_size};
  }

  // The last block's spare warps get a frame past the batch.
  [[nodiscard]] __device__ peak_tile own_tile() const {
    const auto [rows, column] = across_.divide(std::int64_t{blockIdx.x} * peak_warps + warp_index());
    const auto [frame, row] = down_.divide(rows);
    return {static_cast<int>(column), static_cast<int>(row), static_cast<int>(frame)};
  }

 private:
  divider across_;
  divider down_;
  int batch_;
};

// The marks of a batch. A row has a 32-bit word for each strip of columns, whose first and last `margin` bits
// are never set. The strips are even in number, since scatter reads two words at a time.
struct peak_marks {
  mark_plane plane;
  int strips;
  int margin;

  static int strips_for(int width, int margin) { return 2 * divide_up(width, 2 * (warp_size - 2 * margin)); }

  [[nodiscard]] __device__ int x_of(int strip, int bit) const {
    return strip * (warp_size - 2 * margin) + bit - margin;
  }

  [[nodiscard]] __device__ std::uint32_t& word(int strip, int y, int frame) const {
    return plane.frame<std::uint32_t>(frame)[std::int64_t{y} * strips + strip];
  }

  // Stores those of a strip's peaks in one row that the mask admits.
  __device__ void store(const mask_view& mask, int strip, int y, int frame, std::uint32_t peaks) const {
    for (std::uint32_t rest = mask.data() != nullptr ? peaks : 0; rest != 0; rest &= rest - 1) {
      const int bit = __ffs(static_cast<int>(rest)) - 1;
      if (mask(x_of(strip, bit), y, frame) == 0) peaks ^= 1U << bit;
    }
    word(strip, y, frame) = peaks;
  }
};

// Calls visit with a zero of the type to load: float, or the unsigned one of the samples' size. One branch
// round many loads leaves them all in flight together.
template <class Visit>
__device__ void with_sample_type(const score_image& scores, const Visit& visit) {
  if (scores.keys.is_float) {
    visit(float{});
  } else if (scores.samples.item_size == 1) {
    visit(std::uint8_t{});
  } else if (scores.samples.item_size == 2) {
    visit(std::uint16_t{});
  } else {
    visit(std::uint32_t{});
  }
}

// The key of the sample at `address`, or 0 with no load if that isn't in the image.
template <class Sample>
__device__ std::uint32_t key_at(const sample_keys& keys, const std::byte* address, bool is_inside) {
  if constexpr (std::is_same_v<Sample, float>) {
    const float value = is_inside ? *reinterpret_cast<const float*>(address) : NAN;
    return isnan(value) ? 0 : key_of_float_bits(__float_as_uint(__fadd_rn(value, 0)));  // −0 + 0 is +0
  } else {
    return (is_inside ? *reinterpret_cast<const Sample*>(address) : keys.sign_bit) ^ keys.sign_bit;
  }
}

// `before` and `after` are the highest keys on either side of a pixel, in raster order.
__device__ inline bool is_peak(const peak_job& job, std::uint32_t own, std::uint32_t before,
                               std::uint32_t after, bool is_first_pixel) {
  return own >= max(max(before, after), job.lowest_key) &&
         (own != before || job.may_tie_before || is_first_pixel) && (own != after || job.may_tie_after);
}

}  // namespace muster::detail
