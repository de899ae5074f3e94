#pragma once

// One warp's share of finding ridges: it walks down a strip with a cell to a lane, and keeps the last rows in
// registers. Its first and last lanes only feed their neighbours.

#include <cstdint>

#include "canny/ridge_lanes.cuh"

namespace muster::detail {

inline constexpr int strip_width = (warp_size - 2) * cell_columns;

// Loads one cell of any row, at any alignment. The border pixel repeats.
template <class Pixel>
class cell_reader {
 public:
  using pixels = cell_pixels<Pixel>;

  // A row, and the aligned words that hold its cell.
  struct pending {
    const Pixel* first;
    std::uint32_t words[pixels::word_count + 1];
  };

  __device__ cell_reader(const image_view<const Pixel>& image, int x, int frame)
      : column_(
            reinterpret_cast<const std::byte*>(&image(smaller(larger(x, 0), image.width() - 1), 0, frame))),
        row_stride_(image.row_stride()),
        last_row_(image.height() - 1),
        rest_of_row_(x < 0 ? 1 : image.width() - x),
        is_inner_(x > 0 && rest_of_row_ >= cell_columns + pixels::per_word) {}

  __device__ void begin(int y, pending& load) const {
    const std::byte* first = column_ + smaller(larger(y, 0), last_row_) * row_stride_;
    load.first = reinterpret_cast<const Pixel*>(first);
    if (!is_inner_) return;
    const auto* words = reinterpret_cast<const std::uint32_t*>(first - excess_of(first));
#pragma unroll
    for (int word = 0; word <= pixels::word_count; ++word) load.words[word] = __ldg(words + word);
  }

  [[nodiscard]] __device__ pixels finish(const pending& load) const {
    if (!is_inner_) return gather(load.first);
    pixels result;
#pragma unroll
    for (int word = 0; word < pixels::word_count; ++word)
      result.words[word] = __funnelshift_r(load.words[word], load.words[word + 1], 8 * excess_of(load.first));
    return result;
  }

 private:
  __device__ static unsigned excess_of(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) % sizeof(std::uint32_t);
  }

  // At a row's ends, where those words would stick out. By now the next lane's have warmed the cache.
  __device__ pixels gather(const Pixel* first) const {
    pixels result{};
    std::uint32_t value = 0;
#pragma unroll
    for (int column = 0; column < cell_columns; ++column) {
      if (column == 0 || column < rest_of_row_) value = __ldg(first + column);
      result.words[column / pixels::per_word] += value << (column % pixels::per_word * 8 * sizeof(Pixel));
    }
    return result;
  }

  const std::byte* column_;
  std::int64_t row_stride_;
  int last_row_;
  int rest_of_row_;
  bool is_inner_;
};

// Takes rows of pixels in order. Gradients are known a row later, and ridges two rows later.
template <class Lanes>
class ridge_window {
 public:
  __device__ ridge_window(int x, int width) {
    const unsigned columns = x < 0 ? 0 : (1U << smaller(larger(width - x, 0), cell_columns)) - 1;
#pragma unroll
    for (int index = 0; index < count; ++index) in_image_[index] = Lanes::select(columns, index);
  }

  // `is_in_image` is about the row before these pixels.
  __device__ void advance(const cell_pixels<typename Lanes::pixel>& pixels, bool is_in_image) {
    value row[count + 2];
#pragma unroll
    for (int index = 0; index < count; ++index) row[index + 1] = Lanes::unpack(pixels, index);
    add_neighbours(row);
#pragma unroll
    for (int index = 0; index < count + 2; ++index) {
      magnitudes_[0][index] = magnitudes_[1][index];
      magnitudes_[1][index] = magnitudes_[2][index];
    }
#pragma unroll
    for (int index = 0; index < count; ++index) {
      const row_sums next{row[index + 2] - row[index],
                          Lanes::plus_twice(row[index] + row[index + 2], row[index + 1])};
      const slope own{Lanes::plus_twice(sums_[0][index].change + next.change, sums_[1][index].change),
                      next.level - sums_[0][index].level};
      magnitudes_[2][index + 1] = Lanes::measure(own.x, own.y, in_image_[index] & (is_in_image ? ~0 : 0));
      sums_[0][index] = sums_[1][index];
      sums_[1][index] = next;
      slopes_[0][index] = slopes_[1][index];
      slopes_[1][index] = own;
    }
    add_neighbours(magnitudes_[2]);
  }

  // Of the row two before the last one given. The whole warp calls this.
  [[nodiscard]] __device__ cell grade(const Lanes& lanes) const {
    magnitude longest = magnitudes_[1][1];
#pragma unroll
    for (int index = 1; index < count; ++index) longest = Lanes::higher(longest, magnitudes_[1][index + 1]);
    if (lanes_where(lanes.is_above_low(longest)) == 0) return 0;
    unsigned shares = 0;
#pragma unroll
    for (int index = 0; index < count; ++index) {
      const auto near = [&](int dx, int dy) { return magnitudes_[1 + dy][index + 1 + dx]; };
      shares |= lanes.grade(slopes_[0][index].x, slopes_[0][index].y, near, index);
    }
    return Lanes::finish(shares);
  }

 private:
  static constexpr int count = Lanes::count;
  using value = typename Lanes::value;
  using magnitude = typename Lanes::magnitude;

  // Sobel's two filters along a row: −1 0 1, and 1 2 1.
  struct row_sums {
    value change;
    value level;
  };

  struct slope {
    value x;
    value y;
  };

  template <class T>
  __device__ static void add_neighbours(T (&row)[count + 2]) {
    row[0] = Lanes::before(row[count]);
    row[count + 1] = Lanes::after(row[1]);
  }

  int in_image_[count];
  row_sums sums_[2][count] = {};
  slope slopes_[2][count] = {};
  magnitude magnitudes_[3][count + 2] = {};
};

// Writes the cells of `rows` rows from `corner` on.
template <class Lanes>
__device__ void mark_strip(const image_view<const typename Lanes::pixel>& image, const Lanes& lanes,
                           const tiled_frames& frames, point corner, int rows, int frame) {
  constexpr int delay = 2;
  const int x = corner.x + (lane_index() - 1) * cell_columns;
  const bool has_cell = x >= corner.x && x < smaller(corner.x + strip_width, frames.across * tile_width);
  const int end = smaller(corner.y + rows, image.height());
  cell* cells = frames.cell_at(has_cell ? x : 0, 0, frame);
  const cell_reader reader{image, x, frame};
  ridge_window<Lanes> window{x, image.width()};

  // Each row is asked for two steps before its turn.
  typename cell_reader<typename Lanes::pixel>::pending even{};
  auto odd = even;
  reader.begin(corner.y - delay, even);
  reader.begin(corner.y - delay + 1, odd);
  const auto step = [&](auto& load, int y) {
    const auto pixels = reader.finish(load);
    reader.begin(y + 2, load);
    window.advance(pixels, y > 0 && y <= image.height());
    if (y - delay < corner.y) return;
    const cell grades = window.grade(lanes);
    if (has_cell && y - delay < end) cells[std::int64_t{y - delay} * cells_per_row] = grades;
  };
#pragma unroll 1
  for (int y = corner.y - delay; y < end + delay; y += 2) {
    step(even, y);
    step(odd, y + 1);
  }
}

}  // namespace muster::detail
