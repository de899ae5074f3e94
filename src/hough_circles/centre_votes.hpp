#pragma once

// The vote for centres. The range of radii is cut into levels, each 15% wide. For each level, every edge
// point casts two votes, one radius away along its normal, into a grid whose cells are a tenth of that radius
// wide: the error of a direction then costs a large circle no more than a small one, and a range of radii
// costs its logarithm.

#include <cstdint>

#include "hough_circles/edge_points.hpp"

namespace muster::detail {

// Places in a grid have this many binary places.
inline constexpr int cell_fraction_bits = 20;

struct radius_level {
  float radius;
  float half_width;  // its radii are this near to `radius`
  float cell_side;   // in pixels
  float line_width;

  int cells_per_step;    // these two with cell_fraction_bits
  int cells_per_normal;  // how far a vote goes for each unit of the normal

  int margin;  // cells of the grid beyond each side of the image
  int columns;
  int rows;
  int min_votes;

  // Where a cell starts, in pixels.
  [[nodiscard]] MUSTER_HOST_DEVICE float pixel_of(float cell) const {
    return times(cell - static_cast<float>(margin), cell_side) - 1;
  }

  // The squares that can vote for `cells` cells from `first` on.
  [[nodiscard]] MUSTER_HOST_DEVICE square_range voters(int first, int cells, int squares) const {
    const float reach = radius + cell_side;
    return square_range::covering(pixel_of(static_cast<float>(first)) - reach,
                                  pixel_of(static_cast<float>(first + cells)) + reach, squares);
  }

  // Where a square's steps start, relative to a cell within reach of it.
  [[nodiscard]] MUSTER_HOST_DEVICE int start_of(int square, int cell) const {
    return static_cast<int>(std::int64_t{square} * square_steps * cells_per_step +
                            std::int64_t{margin - cell} * (1 << cell_fraction_bits));
  }
};

struct radius_levels {
  static constexpr int most = 56;  // enough for max_circle_radius

  radius_level level[most];  // the largest radii first, since they take longest
  int count;
};

// Some cells of one level's grid.
struct cell_tile {
  int frame;
  int level;
  int column;
  int row;
  int columns;
  int rows;
};

// Numbers the tiles of all the levels' grids.
class level_tiles {
 public:
  level_tiles(const radius_levels& levels, int columns, int rows) : columns_(columns), rows_(rows) {
    for (int index = 0; index < levels.count; ++index) {
      count_ += divide_up(levels.level[index].columns, columns) * divide_up(levels.level[index].rows, rows);
      ends_[index] = count_;
    }
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] MUSTER_HOST_DEVICE cell_tile tile(const radius_levels& levels, int frame, int number) const {
    int index = 0;
    while (ends_[index] <= number) ++index;
    const radius_level& level = levels.level[index];
    const int in_level = number - (index == 0 ? 0 : ends_[index - 1]);
    const int across = divide_up(level.columns, columns_);
    const int column = in_level % across * columns_;
    const int row = in_level / across * rows_;
    return {frame,
            index,
            column,
            row,
            smaller(columns_, level.columns - column),
            smaller(rows_, level.rows - row)};
  }

 private:
  int columns_;
  int rows_;
  int count_ = 0;
  int ends_[radius_levels::most] = {};
};

// A cell whose votes stand out.
struct centre_candidate {
  static constexpr int all_listed = 0xFFFF;

  std::uint16_t column;
  std::uint16_t row;
  std::uint16_t first_unlisted;  // see `examination`
  std::uint8_t level;
  std::int8_t lean_x : 4;  // from the middle of the cell, in lean_steps of it
  std::int8_t lean_y : 4;
};

inline constexpr int lean_steps = 4;

// Votes are summed over boxes of 3×3 cells. A candidate's box has min_votes more than the mean of the eight
// boxes round it, which is what texture and straight edges would give it too, and by that measure it is the
// best within peak_reach cells.
inline constexpr int box_side = 3;
inline constexpr int peak_reach = 2;

// So a tile of cells needs the votes of this many more on each side.
inline constexpr int vote_halo = peak_reach + box_side + box_side / 2;

// Eight times the votes that a box has in excess. `box` points into a plane with rows `pitch` apart.
MUSTER_HOST_DEVICE inline int excess_of(const int* box, int pitch) {
  int excess = box_side * box_side * *box;
  for (int dy = -box_side; dy <= box_side; dy += box_side) {
    for (int dx = -box_side; dx <= box_side; dx += box_side) excess -= box[dy * pitch + dx];
  }
  return excess;
}

// For a box with at least min_votes. Of equals the first in raster order wins, so candidates are more than
// peak_reach cells apart.
MUSTER_HOST_DEVICE inline bool is_candidate(const int* box, int pitch, int min_votes) {
  const int excess = excess_of(box, pitch);
  if (excess < 8 * min_votes) return false;
  for (int dy = -peak_reach; dy <= peak_reach; ++dy) {
    for (int dx = -peak_reach; dx <= peak_reach; ++dx) {
      const int offset = dy * pitch + dx;
      if (box[offset] >= min_votes && excess_of(box + offset, pitch) >= excess + (offset < 0 ? 0 : 1))
        return false;
    }
  }
  return true;
}

MUSTER_HOST_DEVICE inline centre_candidate candidate_at(const int* box, int pitch, int column, int row,
                                                        int level) {
  const auto lean = [&](int step) {
    const int steps = lean_steps * (box[step] - box[-step]) / (excess_of(box, pitch) / 8);
    return static_cast<std::int8_t>(smaller(larger(steps, -lean_steps), lean_steps));
  };
  return {static_cast<std::uint16_t>(column),
          static_cast<std::uint16_t>(row),
          centre_candidate::all_listed,
          static_cast<std::uint8_t>(level),
          lean(1),
          lean(pitch)};
}

}  // namespace muster::detail
