#pragma once

// How a GPU tiles the voters and shares out their votes. Any choice gives the same result.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "hough_lines/tile_votes.cuh"

namespace muster::detail {

struct vote_plan {
  point_tiles tiles;
  vote_shape shape;
};

// Tiles of about `side` pixels that divide the image evenly.
inline point_tiles tiles_of(extent size, double side) {
  const auto even_share = [&](int length, int unit) {
    const auto parts = static_cast<int>(std::clamp<double>(std::round(length / side), 1, length));
    return divide_up(divide_up(length, parts), unit) * unit;
  };
  const int width = even_share(size.width, patch_width);
  const int height = even_share(size.height, patch_height);
  const int across = divide_up(size.width, width);
  return {size, width, height, across, across * divide_up(size.height, height)};
}

// A list gets many times its share of room in each tile, and so takes scratch by its own length.
inline int room_for(const voters& input, const point_tiles& tiles) {
  constexpr int crowding = 16;
  const std::int64_t capacity = input.points.capacity();
  const std::int64_t room = input.listed ? std::min(capacity, divide_up(capacity * crowding, tiles.per_frame))
                                         : std::int64_t{std::min(tiles.width, tiles.image.width)} *
                                               std::min(tiles.height, tiles.image.height);
  return static_cast<int>(std::min<std::int64_t>(room, point_tiles::most_room));
}

// Each tile of each group of angles ends with a flush, and so does each block. Larger tiles mean fewer
// flushes but longer ones, and the whole takes least when a tile of a group is the work of about two blocks.
// With a rho step so fine that no tile fits shared memory, the tiles get no room.
inline vote_plan plan_votes(const call& call, scratch_plan& plan, const lines_job& job) {
  constexpr int voters_per_block = 4096;
  constexpr int blocks_per_tile = 2;
  constexpr double shrink = 0.9;
  constexpr int flush_cost_per_row = 4;
  const extent size = job.space.image();
  const std::int64_t area = std::int64_t{size.width} * size.height;
  if (!job.input || area == 0) return {.tiles = {.image = size}, .shape = {}};

  const int groups = divide_up(job.space.angles(), group_angles);
  const std::int64_t most_voters = job.input->listed ? job.input->points.capacity() : area;
  const int blocks =
      looping_blocks_per_frame(call, divide_up(most_voters, voters_per_block) * groups, size.batch, 1);
  const auto rows_of = [&](const point_tiles& tiles) {
    return window_rows(tiles.width, tiles.height, job.space.grid());
  };
  const auto fits = [&](const point_tiles& tiles) {
    return rows_of(tiles) * window_row_bytes <= call.gpu().shared_bytes_per_block;
  };
  double side = std::sqrt(static_cast<double>(area) * groups * blocks_per_tile / blocks);
  while (side >= patch_width && !fits(tiles_of(size, side))) side *= shrink;

  point_tiles tiles = tiles_of(size, side);
  tiles.room = fits(tiles) ? room_for(*job.input, tiles) : 0;
  tiles.counts = plan.take<tile_count>(std::int64_t{tiles.per_frame} * size.batch);
  tiles.points = plan.take<packed_point>(std::int64_t{tiles.per_frame} * size.batch * tiles.room);
  if (tiles.room == 0) return {tiles, {}};
  const auto rows = static_cast<int>(rows_of(tiles));
  return {tiles, {blocks, groups, rows, flush_cost_per_row * rows}};
}

}  // namespace muster::detail
