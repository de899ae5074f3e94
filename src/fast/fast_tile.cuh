#pragma once

// One block's share of FAST: a tile of pixels in, a bit for each corner out. A cheap test rules out most
// pixels; each warp queues the rest and scores them with every lane busy.

#include <cstdint>

#include "fast/fast_paths.hpp"
#include "fast/ring.hpp"
#include "fast/sieves.cuh"
#include "muster/detail/chunks.cuh"
#include "muster/detail/warp.cuh"
#include "select/scatter.cuh"

namespace muster::detail {

// A tile's outermost pixels only complete rings, and the next ones in are scored only so that they can
// suppress their neighbours.
inline constexpr int tile_warps = 4;
inline constexpr int tile_margin = ring_radius + 1;
inline constexpr int scored_rows = tile_warps * rows_per_warp;
inline constexpr int loaded_rows = scored_rows + 2 * ring_radius;
inline constexpr int tile_width = tile_columns - 2 * tile_margin;
inline constexpr int tile_height = scored_rows - 2;

struct packed_pair_order {
  __device__ static std::uint32_t lower(std::uint32_t a, std::uint32_t b) { return __vminu2(a, b); }
  __device__ static std::uint32_t higher(std::uint32_t a, std::uint32_t b) { return __vmaxu2(a, b); }
};

// The most by which 9 pixels in a row all differ from the centre in one direction: the score plus one. Each
// pixel is paired with its complement, so one pass finds both the brightest arc and the darkest.
template <class Read>
__device__ int contrast_at(const Read& pixel_at) {
  constexpr std::uint32_t half = 0xFFFF;
  std::uint32_t ring[ring_size];
#pragma unroll
  for (int index = 0; index < ring_size; ++index) {
    // The pixel in the low half and its complement in the high half, by one multiply-add.
    ring[index] = pixel_at(ring_x(index), ring_y(index)) * (1 - (half + 1)) + (half << 16);
  }
  const std::uint32_t best = best_arc<packed_pair_order>(ring);
  const int centre = pixel_at(0, 0);
  return larger(static_cast<int>(best & half) - centre, centre - static_cast<int>(half - (best >> 16)));
}

// Where a tile is: the image position of its first column and its first scored row.
struct tile_origin {
  int x;
  int y;
  int frame;
};

template <class Pixel>
class fast_tile {
 public:
  // Pixels past the image's border are zero. No corner's ring reaches them.
  __device__ void load(const image_view<const Pixel>& image, tile_origin origin) {
    constexpr int steps = divide_up(loaded_rows, tile_warps);
    const int x = origin.x + lane_index() * columns_per_lane;
    const int y = origin.y - ring_radius + warp_index();
    const auto* first = reinterpret_cast<const std::uint8_t*>(&image(x, y, origin.frame));
    const std::int64_t step_bytes = tile_warps * image.row_stride();
    const auto is_row = [&](int step) {
      return static_cast<unsigned>(y + step * tile_warps) < static_cast<unsigned>(image.height());
    };
    quad quads[steps] = {};
    if (sizeof(Pixel) == 1 && origin.x >= columns_per_lane &&
        origin.x + tile_columns + columns_per_lane <= image.width()) {
      // Two aligned words hold any four bytes. A warp's rows are a multiple of 4 apart, so they share a
      // shift.
      const auto shift =
          static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(first) % sizeof(std::uint32_t));
      first -= shift;
#pragma unroll
      for (int step = 0; step < steps; ++step, first += step_bytes) {
        const auto* words = reinterpret_cast<const std::uint32_t*>(first);
        const std::uint32_t low = is_row(step) ? __ldg(words) : 0;
        const std::uint32_t high = is_row(step) && shift != 0 ? __ldg(words + 1) : 0;
        quads[step].words[0] = __funnelshift_r(low, high, 8 * shift);
      }
    } else {
#pragma unroll
      for (int step = 0; step < steps; ++step, first += step_bytes) {
        quads[step] =
            load_one_by_one(reinterpret_cast<const Pixel*>(first), x, is_row(step) ? image.width() : 0);
      }
    }
    clear();
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const int row = step * tile_warps + warp_index();
      if (row < loaded_rows)
        *reinterpret_cast<quad*>(&pixels_[row * pitch + lane_index() * columns_per_lane]) = quads[step];
    }
  }

  // Scores the warp's rows, and returns how many corners it left in its queue.
  __device__ int score(const image_view<const Pixel>& image, tile_origin origin, int threshold) {
    std::uint16_t* queue = queues_[warp_index()];
    const int lane = lane_index();
    const int count = list_marks(candidates(image, origin, threshold), queue);
    int corners = 0;
    for (int first = 0; first < count; first += warp_size) {
      // Lanes past the end score the last candidate again, which costs less than a branch.
      const unsigned entry = queue[smaller(first + lane, count - 1)];
      const int place = offset_of(entry);
      const Pixel* centre = &pixels_[place + ring_radius * pitch];
      const int contrast = contrast_at([&](int dx, int dy) { return centre[dy * pitch + dx]; });
      const bool is_corner = contrast > threshold && first + lane < count;
      const unsigned lanes = lanes_where(is_corner);
      __syncwarp();  // these entries are read before corners replace them
      if (is_corner) {
        contrasts_[place] = static_cast<Pixel>(contrast);
        queue[corners + rank_among(lanes, lane)] = static_cast<std::uint16_t>(entry);
      }
      corners += __popc(lanes);
    }
    return corners;
  }

  // Marks the corners in the warp's queue that are the tile's own, and survive the options.
  __device__ void mark(int corners, tile_origin origin, const fast_options& options,
                       const image_view<std::uint8_t>& scores) {
#pragma unroll 1
    for (int index = lane_index(); index < corners; index += warp_size) {
      const unsigned entry = queues_[warp_index()][index];
      const int column = entry / rows_per_warp;
      const int row = warp_index() * rows_per_warp + entry % rows_per_warp;
      if (column < tile_margin || column >= tile_margin + tile_width || row < 1 || row > tile_height)
        continue;
      if (options.suppress && !beats_neighbours(row * pitch + column)) continue;
      if (options.mask.data() != nullptr &&
          options.mask(origin.x + column, origin.y + row, origin.frame) == 0)
        continue;
      if constexpr (sizeof(Pixel) == 1) {
        scores(origin.x + column, origin.y + row, origin.frame) = contrasts_[row * pitch + column] - 1;
      }
      atomicOr(&marks_[row * words_per_row + column / warp_size],
               1U << column % warp_size);  // lanes share words
    }
    __syncwarp();  // the warp's marks are in before its lanes read them
  }

  // A warp's rows have one word of marks for each lane, so a thread's index is also that of its word.
  static constexpr int words_per_row = tile_columns / warp_size;
  [[nodiscard]] __device__ std::uint32_t own_marks() const { return marks_[threadIdx.x]; }

 private:
  // Rows start four banks apart, so the 8 rows of a lane, which are neighbours in the queue, don't collide.
  static constexpr int pitch = tile_columns + 16 / sizeof(Pixel);

  struct alignas(columns_per_lane * sizeof(Pixel)) quad {
    std::uint32_t words[sizeof(Pixel)];
  };

  __device__ static quad load_one_by_one(const Pixel* first, int x, int width) {
    constexpr int per_word = sizeof(std::uint32_t) / sizeof(Pixel);
    quad result{};
#pragma unroll
    for (int column = 0; column < columns_per_lane; ++column) {
      const std::uint32_t value =
          static_cast<unsigned>(x + column) < static_cast<unsigned>(width) ? __ldg(first + column) : 0;
      result.words[column / per_word] += value << (column % per_word * 8 * sizeof(Pixel));
    }
    return result;
  }

  __device__ void clear() {
    constexpr int count = sizeof contrasts_ / sizeof(uint4);
#pragma unroll
    for (int first = 0; first < count; first += tile_warps * warp_size) {
      if (first + threadIdx.x < count) reinterpret_cast<uint4*>(contrasts_)[first + threadIdx.x] = {};
    }
    marks_[threadIdx.x] = 0;
  }

  // A lane's 32 pixels are the bits of a word, a byte for each column. With the lane above it, a bit's number
  // is a queue entry: the tile's column times 8, plus the warp's row.
  __device__ static int offset_of(unsigned entry) {
    return (warp_index() * rows_per_warp + entry % rows_per_warp) * pitch + entry / rows_per_warp;
  }

  // The lane's pixels whose rings lie within both the tile and the image.
  __device__ static std::uint32_t scorable(const image_view<const Pixel>& image, tile_origin origin) {
    const auto bits_between = [](int first, int end) {
      return __funnelshift_lc(~0U, 0, larger(end, 0)) & ~__funnelshift_lc(~0U, 0, larger(first, 0));
    };
    const int y = origin.y + warp_index() * rows_per_warp;
    const int column = lane_index() * columns_per_lane;
    const int first_column = larger(-origin.x, 0) + ring_radius - column;
    const int end_column = smaller(image.width() - origin.x, tile_columns) - ring_radius - column;
    const std::uint32_t rows =
        bits_between(ring_radius - y, smaller(image.height() - ring_radius - y, rows_per_warp));
    return rows * chunk::in_every_byte &
           bits_between(first_column * rows_per_warp, end_column * rows_per_warp);
  }

  // The lane's pixels that are worth scoring.
  __device__ std::uint32_t candidates(const image_view<const Pixel>& image, tile_origin origin,
                                      int threshold) const {
    const lane_pixels<Pixel, pitch> pixels{&pixels_[(warp_index() * rows_per_warp + ring_radius) * pitch]};
    std::uint32_t passed = differ_across(pixels, threshold) & scorable(image, origin);
    if constexpr (sizeof(Pixel) == 1) {
      // The second sieve costs as much as scoring a quarter of the warp's pixels.
      constexpr int worth_sieving_again = 384;
      if (warp_sum(__popc(passed)) > worth_sieving_again) passed &= have_long_run(pixels, threshold);
    }
    return passed;
  }

  // A contrast of 1 is a score of 0, which doesn't beat a pixel that is no corner.
  __device__ bool beats_neighbours(int place) const {
    int best = 1;
#pragma unroll
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const int offset = (neighbour / 3 - 1) * pitch + neighbour % 3 - 1;
      if (offset != 0) best = larger<int>(best, contrasts_[place + offset]);
    }
    return contrasts_[place] > best;
  }

  alignas(uint4) Pixel pixels_[loaded_rows * pitch];
  alignas(uint4) Pixel contrasts_[scored_rows * pitch];  // 0 where there is no corner
  std::uint16_t queues_[tile_warps][rows_per_warp * tile_columns];
  std::uint32_t marks_[scored_rows * words_per_row];
};

}  // namespace muster::detail
