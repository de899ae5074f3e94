#pragma once

// What Canny's kernels pass to each other, and how a frame is cut into tiles for hysteresis.

#include <cuda_runtime.h>

#include <cstdint>

#include "canny/forest.cuh"
#include "core/scratch_plan.hpp"
#include "muster/detail/launch.cuh"

namespace muster::detail {

// Eight pixels of a row. The low byte has a bit for each candidate, and the high byte one for each pixel
// above the high threshold, whether or not it is a candidate.
using cell = std::uint16_t;
inline constexpr int cell_columns = 8;

// A row of a tile is one word. One row short of 64 leaves fewer than 256 posts.
using row_bits = std::uint64_t;
inline constexpr int tile_width = 64;
inline constexpr int tile_height = 63;
inline constexpr int cells_per_row = tile_width / cell_columns;
inline constexpr int most_runs = tile_height * tile_width / 2;

// Of any two pixels that touch across a seam, one is in its tile's top row or left column. Those pixels are
// the nodes of a frame's forest. A tile's posts are the nodes that can touch it: its own, then the row below
// it with both corners, and then the column to its right.
inline constexpr int nodes_per_tile = 128;
inline constexpr int own_posts = tile_width + tile_height - 1;
inline constexpr int first_right_post = own_posts + tile_width + 2;
inline constexpr int post_count = first_right_post + tile_height;

// Relative to the tile.
__device__ inline point position_of_post(int post) {
  if (post < tile_width) return {post, 0};
  if (post < own_posts) return {0, post - tile_width + 1};
  if (post < first_right_post) return {post - own_posts - 1, tile_height};
  return {tile_width, post - first_right_post};
}

// Weak pixels side by side, which are edges if a post of their tile turns out to be one. The length is 0 if
// they are known not to be.
struct alignas(4) pending_run {
  static constexpr std::uint8_t certain = post_count;  // in place of a post, if they are known to be

  std::uint8_t row;
  std::uint8_t first;
  std::uint8_t length;
  std::uint8_t post;
};

struct tile_place {
  int column;
  int row;
  int frame;

  [[nodiscard]] __device__ int left() const { return column * tile_width; }
  [[nodiscard]] __device__ int top() const { return row * tile_height; }
};

struct tiled_frames {
  extent size;
  int across;
  int down;
  cell* cells = nullptr;  // a column of tiles after another, so that a tile's are together
  node_label* parents = nullptr;
  int* pending_counts = nullptr;
  pending_run* pending = nullptr;

  static tiled_frames lay_out(scratch_plan& plan, extent size) {
    tiled_frames frames{size, divide_up(size.width, tile_width), divide_up(size.height, tile_height)};
    frames.cells = plan.take<cell>(std::int64_t{frames.across} * size.height * size.batch * cells_per_row);
    frames.parents = plan.take<node_label>(frames.tiles() * nodes_per_tile);
    frames.pending_counts = plan.take<int>(frames.tiles());
    frames.pending = plan.take<pending_run>(frames.tiles() * most_runs);
    return frames;
  }

  [[nodiscard]] __host__ __device__ std::int64_t tiles() const {
    return std::int64_t{across} * down * size.batch;
  }

  [[nodiscard]] __device__ tile_place place_of_tile(unsigned tile) const {
    const auto [frame, part] =
        size.batch == 1 ? block_place{0, static_cast<int>(tile)} : place_of(tile, across * down);
    const auto [row, column] = place_of(part, across);
    return {column, row, frame};
  }

  [[nodiscard]] __device__ cell* cell_at(unsigned x, int y, int frame) const {
    const std::int64_t row = (std::int64_t{frame} * across + x / tile_width) * size.height + y;
    return cells + row * cells_per_row + x % tile_width / cell_columns;
  }

  [[nodiscard]] __device__ forest forest_of(int frame) const {
    return {parents + std::int64_t{frame} * (across * down) * nodes_per_tile};
  }

  [[nodiscard]] __device__ pending_run* pending_of(unsigned tile) const {
    return pending + std::int64_t{tile} * most_runs;
  }

  // Of a post that lies in the image.
  [[nodiscard]] __device__ node_label node_of(tile_place tile, int post) const {
    const auto [x, y] = position_of_post(post);
    const int column = static_cast<int>(static_cast<unsigned>(tile.left() + x) / tile_width);
    const int row = tile.row + (y == tile_height ? 1 : 0);
    const int own_post = y == 0 || y == tile_height ? x & (tile_width - 1) : tile_width - 1 + y;
    return label_of((row * across + column) * nodes_per_tile + own_post);
  }
};

}  // namespace muster::detail
