#pragma once

// CLAHE's tiles, tables and weights, with each float step rounded as OpenCV rounds it.

#include <cmath>
#include <cstdint>

#include "core/exact_math.hpp"
#include "core/mirror.hpp"
#include "histogram/level_tables.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// The two tiles whose centres lie on either side of a column or row, and the second one's share.
struct tile_pair {
  int gap;  // how many tiles' centres lie before it
  int first;
  int second;
  float weight;
};

// The tiles along one side, which may reach past the frame's end.
struct tile_axis {
  int tiles;
  int length;  // of one tile
  float inverse_length = 1.0F / static_cast<float>(length);

  [[nodiscard]] MUSTER_HOST_DEVICE tile_pair around(int position) const {
    constexpr float half = 0.5F;
    const float place = times(static_cast<float>(position), inverse_length) - half;
    const float whole = floorf(place);
    const int gap = smaller(static_cast<int>(whole) + 1, tiles);
    return {gap, larger(gap - 1, 0), smaller(gap, tiles - 1), place - whole};
  }
};

// The most that a level counts for in a tile of `area` pixels.
template <class Pixel>
MUSTER_HOST_DEVICE std::uint32_t clipped_count(double clip_limit, std::uint32_t area) {
  if (clip_limit == 0) return area;
  const auto limit = smaller<double>(times(clip_limit, static_cast<double>(area)) / level_count<Pixel>, area);
  return larger<std::uint32_t>(static_cast<std::uint32_t>(limit), 1);
}

// How a tile's clipped pixels go back to the levels: `each` to all, and the `rest` to every `stride`th from
// 0.
template <class Pixel>
struct tile_rule {
  std::uint32_t each;
  std::uint32_t rest;
  std::uint32_t stride;
  float scale;

  // The area isn't 0, and `kept` pixels of it are within the limit.
  MUSTER_HOST_DEVICE tile_rule(std::uint32_t area, std::uint32_t kept)
      : each((area - kept) / level_count<Pixel>),
        rest((area - kept) % level_count<Pixel>),
        stride(level_count<Pixel> / larger<std::uint32_t>(rest, 1)),
        scale(float{level_count<Pixel> - 1} / static_cast<float>(area)) {}

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t given_through(std::uint32_t level) const {
    return each * (level + 1) + smaller(rest, level / stride + 1);
  }

  // For a level that has so many pixels at or below it, those given back included.
  [[nodiscard]] MUSTER_HOST_DEVICE Pixel entry(std::uint32_t through) const {
    return nearest_level<Pixel>(times(static_cast<float>(static_cast<std::int32_t>(through)), scale));
  }
};

// A group of frames that aren't empty.
template <class Pixel>
struct clahe_job {
  image_view<const Pixel> image;
  image_view<Pixel> output;
  mask_view mask;  // null data if there is none
  double clip_limit;
  tile_axis across;
  tile_axis down;
  Pixel* tables;          // for each tile of each frame, in raster order, unless they are joined
  std::uint32_t* counts;  // on a GPU for each tile too, and on the CPU for each thread

  [[nodiscard]] MUSTER_HOST_DEVICE int tiles() const { return across.tiles * down.tiles; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t tile_area() const {
    return static_cast<std::uint32_t>(across.length * down.length);
  }
  [[nodiscard]] MUSTER_HOST_DEVICE Pixel* table(int frame, int tile) const {
    return tables + (std::int64_t{frame} * tiles() + tile) * level_count<Pixel>;
  }
};

// At 8 bits a GPU joins the tables of the four tiles round each gap between their centres.
inline constexpr int tiles_round_a_gap = 4;

// Neighbouring pixels are counted apart on the CPU, so that equal ones don't wait for each other.
template <class Pixel>
inline constexpr int cpu_count_copies = sizeof(Pixel) == 1 ? 8 : 1;

void clahe_on_cpu(const call& call, const clahe_job<std::uint8_t>& job);
void clahe_on_cpu(const call& call, const clahe_job<std::uint16_t>& job);
void clahe_on_gpu(const call& call, const clahe_job<std::uint8_t>& job);
void clahe_on_gpu(const call& call, const clahe_job<std::uint16_t>& job);

}  // namespace muster::detail
