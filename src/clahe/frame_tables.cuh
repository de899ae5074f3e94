#pragma once

// One frame's tables, as a GPU keeps them. At 16 bits each tile has its own. At 8 bits each gap between the
// tiles' centres has one, whose words join the entries of the four tiles round it: a pixel then needs one
// load.

#include <cstdint>

#include "clahe/clahe_paths.hpp"

namespace muster::detail {

// Each has first_whole_float added, which takes no more than setting its high bits.
struct raised_entries {
  float upper_left;
  float upper_right;
  float lower_left;
  float lower_right;
};

inline constexpr std::uint32_t first_whole_float_bits = 0x4B00'0000;

template <class Pixel>
class frame_tables;

template <>
class frame_tables<std::uint16_t> {
 public:
  __device__ frame_tables(const clahe_job<std::uint16_t>& job, int frame)
      : entries_(job.table(frame, 0)), tiles_across_(job.across.tiles) {}

  __device__ void write(point tile, int level, std::uint16_t entry) const {
    entries_[start_of(tile.x, tile.y) + level] = entry;
  }

  [[nodiscard]] __device__ raised_entries read(const tile_pair& columns, const tile_pair& rows,
                                               std::uint32_t level) const {
    const auto entry = [&](int x, int y) {
      return __uint_as_float(first_whole_float_bits | entries_[start_of(x, y) + level]);
    };
    return {entry(columns.first, rows.first), entry(columns.second, rows.first),
            entry(columns.first, rows.second), entry(columns.second, rows.second)};
  }

 private:
  [[nodiscard]] __device__ std::uint32_t start_of(std::uint32_t x, std::uint32_t y) const {
    constexpr std::uint32_t levels = level_count<std::uint16_t>;
    return y * (tiles_across_ * levels) + x * levels;
  }

  std::uint16_t* entries_;
  std::uint32_t tiles_across_;
};

template <>
class frame_tables<std::uint8_t> {
 public:
  __device__ frame_tables(const clahe_job<std::uint8_t>& job, int frame)
      : last_tile_{job.across.tiles - 1, job.down.tiles - 1},
        gaps_across_(job.across.tiles + 1),
        words_(reinterpret_cast<std::uint32_t*>(job.tables) + frame * start_of(0, job.down.tiles + 1)) {}

  __device__ void write(point tile, int level, std::uint8_t entry) const {
    for_each_place(tile.y, last_tile_.y, [&](int y, int lower) {
      for_each_place(tile.x, last_tile_.x, [&](int x, int right) {
        reinterpret_cast<std::uint8_t*>(words_ + start_of(x, y) + level)[2 * lower + right] = entry;
      });
    });
  }

  [[nodiscard]] __device__ raised_entries read(const tile_pair& columns, const tile_pair& rows,
                                               std::uint32_t level) const {
    constexpr unsigned high_bytes_then_first = 0x7650;
    const std::uint32_t word = words_[start_of(columns.gap, rows.gap) + level];
    const auto entry = [&](unsigned byte) {
      return __uint_as_float(__byte_perm(word, first_whole_float_bits, high_bytes_then_first + byte));
    };
    return {entry(0), entry(1), entry(2), entry(3)};
  }

 private:
  // Calls visit(gap, side) wherever a tile stands along one axis. An outer gap has the same tile on both
  // sides.
  template <class Visit>
  __device__ static void for_each_place(int tile, int last, const Visit& visit) {
    visit(tile, 1);
    visit(tile + 1, 0);
    if (tile == 0) visit(0, 0);
    if (tile == last) visit(last + 1, 1);
  }

  [[nodiscard]] __device__ std::uint32_t start_of(std::uint32_t x, std::uint32_t y) const {
    constexpr std::uint32_t levels = level_count<std::uint8_t>;
    return y * (gaps_across_ * levels) + x * levels;
  }

  point last_tile_;
  std::uint32_t gaps_across_;
  std::uint32_t* words_;
};

}  // namespace muster::detail
