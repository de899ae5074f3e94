#pragma once

// What the phases of the search share: the rules, the edges as bits, and the lists between phases.

#include <cstdint>

#include "core/ranking.hpp"
#include "hough_segments/lanes.hpp"
#include "muster/hough_segments.hpp"

namespace muster::detail::segments {

// Positions across a stroke are in 256ths of a pixel.
inline constexpr int pixel_bits = 8;
inline constexpr int one_pixel = 1 << pixel_bits;

MUSTER_HOST_DEVICE inline int column_at(int position) { return (position + one_pixel / 2) >> pixel_bits; }

// A longer run of pixels across a stroke is something that crosses it, and has no middle.
inline constexpr int widest_stroke = 8;

inline constexpr int most_seeds_per_window = 12;

// The options, as integers where they can be.
struct search_rules {
  int tolerance;  // how far from its line a stroke's pixel may lie
  int max_gap;
  int least_votes;
  std::int64_t least_squared_length;
  int window_step;  // rows between windows, which are twice as tall: 4, 8 or 16
  int least_seed_votes;

  // The middle of the range of normals, and the squared sine of half its width; 2 if it has every direction.
  double normal_x;
  double normal_y;
  double most_squared_sine;
};

// One frame's edges, in strips 32 columns wide with a word for each row. A frame has two planes: itself, for
// the steep strokes, and its transpose, for the flat ones. So every stroke has a pixel in each row that it
// passes.
struct bit_plane {
  bits* words;
  int rows;
  int columns;
  int strips;
  int padded_rows;  // to whole tiles, with zeros
  bool transposed;

  // For each row of windows and each column: 0, or 1 + the slope of a seed that passes there.
  std::uint8_t* seed_slopes;

  [[nodiscard]] MUSTER_HOST_DEVICE bits& at(int row, int strip) const {
    return words[static_cast<unsigned>(strip * padded_rows + row)];
  }

  // Zero outside the plane.
  [[nodiscard]] MUSTER_HOST_DEVICE bits word(int row, int strip) const {
    const bool inside = static_cast<unsigned>(row) < static_cast<unsigned>(rows) &&
                        static_cast<unsigned>(strip) < static_cast<unsigned>(strips);
    const bits loaded = at(inside ? row : 0, inside ? strip : 0);  // a branch would hold up the next load
    return inside ? loaded : 0;
  }

  // The 32 pixels from any column on.
  [[nodiscard]] MUSTER_HOST_DEVICE bits pixels_from(int row, int column) const {
    const int strip = column >> 5;
    return bits_from(word(row, strip), word(row, strip + 1), column & 31);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint8_t& seed_slope(int window_row, int column) const {
    return seed_slopes[window_row * strips * lane_count + column];
  }

  [[nodiscard]] MUSTER_HOST_DEVICE point pixel(int row, int column) const {
    return transposed ? point{row, column} : point{column, row};
  }
};

// A line that has many votes in one window.
struct alignas(8) seed {
  std::int32_t frame;
  std::uint32_t number;  // unique in its frame, and the same on every run
  std::uint16_t window_row;
  std::uint16_t column;
  std::uint16_t slope;
  bool transposed;
  std::uint8_t zero = 0;  // as padding it would be loaded but never stored
};

// The column of each row, to 24 binary places.
struct plane_line {
  static constexpr int fraction_bits = 24;

  std::int64_t at_row_zero;
  std::int32_t slope;
  std::int32_t zero = 0;  // in place of padding, as in seed

  // A distance from the line, measured along a row instead: √(1 + slope²) times as far, to within 3%.
  [[nodiscard]] MUSTER_HOST_DEVICE int along_row(int distance) const {
    constexpr int growth = 110;  // in 256ths, at a slope of 1
    const int coarse = slope >> (fraction_bits - pixel_bits);
    return distance + ((coarse * coarse * growth >> 16) * distance >> pixel_bits);
  }

  // In 256ths of a pixel.
  [[nodiscard]] MUSTER_HOST_DEVICE int position(int row) const {
    return static_cast<int>((at_row_zero + std::int64_t{slope} * row) >> (fraction_bits - pixel_bits));
  }
};

// A stroke that has passed every test but that for duplicates.
struct candidate {
  plane_line line;
  std::uint64_t claim;  // unique in its frame, and greater for a better one
  std::int32_t frame;
  std::uint16_t first_row;
  std::uint16_t last_row;
  std::uint16_t first_column;
  std::uint16_t last_column;
  std::uint16_t votes;
  bool transposed;
  std::uint8_t zero = 0;
};

// A segment as it is ranked.
struct alignas(16) segment_key {
  std::uint32_t votes;
  std::uint32_t first;  // y in the upper half, and x in the lower
  std::uint32_t second;
  std::uint32_t zero;

  // `a` and `b` may come in either order.
  MUSTER_HOST_DEVICE static segment_key between(point a, point b, std::uint32_t votes) {
    const auto place = [](point end) { return static_cast<std::uint32_t>(end.y) << 16 | end.x; };
    return {votes, smaller(place(a), place(b)), larger(place(a), place(b)), 0};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const segment_key& other, bool or_equal = false) const {
    return words_precede({other.votes, first, second}, {votes, other.first, other.second}, or_equal);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE segment item() const {
    const auto half = [](std::uint32_t place, int shift) {
      return static_cast<int>(place >> shift & 0xFFFF);
    };
    return {half(first, 0), half(first, 16), half(second, 0), half(second, 16), votes};
  }
};

struct list_lengths {
  std::uint64_t seeds;
  std::uint64_t candidates;
  std::uint64_t seeds_taken;  // by a GPU's warps
};

// A batch's scratch. Packing the edges zeroes the lengths, the keys' states and every claim that can be made.
struct workspace {
  static constexpr int claims_across_tile = lane_count / 2;
  static constexpr int claims_per_tile = claims_across_tile * claims_across_tile;

  search_rules rules;
  extent size;
  int tiles_across;  // of 32 × 32 pixels
  int tiles_down;
  int steep_windows;  // in a frame
  int flat_windows;

  bits* words;
  std::uint8_t* seed_slopes;

  // The best claim on each cell of 2 × 2 pixels. Those four touch, so strokes that don't never share a cell.
  std::uint64_t* claims;

  // These two are for the whole batch, and have room for every window's most seeds.
  seed* seeds;
  candidate* candidates;
  list_lengths* lengths;
  list_view<segment_key> keys;

  [[nodiscard]] MUSTER_HOST_DEVICE int tiles() const { return tiles_across * tiles_down; }
  [[nodiscard]] MUSTER_HOST_DEVICE int windows() const { return steep_windows + flat_windows; }

  [[nodiscard]] MUSTER_HOST_DEVICE bit_plane plane(int frame, bool transposed) const {
    const int index = transposed ? 1 : 0;
    return {
        .words = words + std::int64_t{frame * 2 + index} * (tiles() * lane_count),
        .rows = transposed ? size.width : size.height,
        .columns = transposed ? size.height : size.width,
        .strips = transposed ? tiles_down : tiles_across,
        .padded_rows = (transposed ? tiles_across : tiles_down) * lane_count,
        .transposed = transposed,
        .seed_slopes = seed_slopes + (std::int64_t{frame} * windows() + index * steep_windows) * lane_count};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t* claims_of_tile(int frame, int across, int down) const {
    return claims + (std::int64_t{frame} * tiles() + down * tiles_across + across) * claims_per_tile;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t& claim_on(int frame, point pixel) const {
    const int cell = (pixel.y & 31) / 2 * claims_across_tile + (pixel.x & 31) / 2;
    return claims_of_tile(frame, pixel.x >> 5, pixel.y >> 5)[cell];
  }
};

}  // namespace muster::detail::segments
