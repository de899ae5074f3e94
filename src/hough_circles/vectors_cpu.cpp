#include "hough_circles/vectors_cpu.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hough_circles/vectors_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

constexpr int most_lanes = plane_pitch - plane_side;
constexpr hn::CappedTag<std::int32_t, most_lanes> ints;
constexpr hn::RebindToFloat<decltype(ints)> floats;
constexpr int lanes = hn::MaxLanes(ints);
using int_vector = hn::Vec<decltype(ints)>;

// A square has room for whole vectors, so the last may hold leftovers but is never out of bounds.
HWY_INLINE int_vector load_points(const edge_point* points) {
  return hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(points));
}

HWY_INLINE int_vector x_of(int_vector points) { return hn::And(points, hn::Set(ints, 0xFF)); }
HWY_INLINE int_vector y_of(int_vector points) { return x_of(hn::ShiftRight<8>(points)); }
HWY_INLINE int_vector normal_x_of(int_vector points) { return hn::ShiftRight<24>(hn::ShiftLeft<8>(points)); }
HWY_INLINE int_vector normal_y_of(int_vector points) { return hn::ShiftRight<24>(points); }

// Casts the votes of one square, whose steps start at (left, top) of the plane.
void cast_votes(const edge_point* points, int count, const radius_level& level, int left, int top,
                int* votes) {
  std::array<std::int32_t, 2 * square_pixels> cells;
  int cast = 0;
  // Votes that miss the plane go to the row after it, whose counts are dirty and may wrap.
  const int_vector spare = hn::Iota(ints, plane_side * plane_pitch);
  const int_vector per_step = hn::Set(ints, level.cells_per_step);
  const int_vector per_normal = hn::Set(ints, level.cells_per_normal);
  for (int first = 0; first < count; first += lanes) {
    const int_vector packed = load_points(points + first);
    const int_vector x = hn::Add(hn::Mul(x_of(packed), per_step), hn::Set(ints, left));
    const int_vector y = hn::Add(hn::Mul(y_of(packed), per_step), hn::Set(ints, top));
    const int_vector dx = hn::Mul(normal_x_of(packed), per_normal);
    const int_vector dy = hn::Mul(normal_y_of(packed), per_normal);
    const auto vote = [&](int_vector at_x, int_vector at_y) HWY_ATTR {
      const int_vector column = hn::ShiftRight<cell_fraction_bits>(at_x);
      const int_vector row = hn::ShiftRight<cell_fraction_bits>(at_y);
      const auto inside = hn::Eq(hn::And(hn::Or(column, row), hn::Set(ints, -plane_side)), hn::Zero(ints));
      hn::StoreU(hn::IfThenElse(hn::And(inside, hn::FirstN(ints, count - first)),
                                hn::Add(hn::Mul(row, hn::Set(ints, plane_pitch)), column), spare),
                 ints, cells.data() + cast);
      cast += lanes;
    };
    vote(hn::Add(x, dx), hn::Add(y, dy));
    vote(hn::Sub(x, dx), hn::Sub(y, dy));
  }
  for (int first = 0; first < cast; first += lanes) {
    MUSTER_UNROLL
    for (int lane = 0; lane < lanes; ++lane) ++reinterpret_cast<std::uint32_t&>(votes[cells[first + lane]]);
  }
}

// Both planes' cells have the same places, so the outermost boxes stay unset.
void sum_boxes(const int* votes, int columns, int rows, int* boxes) {
  const auto three = [](const int* middle) HWY_ATTR {
    return hn::Add(hn::Add(hn::LoadU(ints, middle - 1), hn::LoadU(ints, middle)),
                   hn::LoadU(ints, middle + 1));
  };
  for (int column = 1; column < columns - 1; column += lanes) {
    int_vector above = three(votes + column);
    int_vector middle = three(votes + plane_pitch + column);
    for (int row = 1; row < rows - 1; ++row) {
      const int_vector below = three(votes + (row + 1) * plane_pitch + column);
      hn::StoreU(hn::Add(hn::Add(above, middle), below), ints, boxes + row * plane_pitch + column);
      above = middle;
      middle = below;
    }
  }
}

// The lanes that may be candidates: excess_of, a vector at a time.
HWY_INLINE std::uint64_t lanes_in_excess(const int* box, int min_votes) {
  const int_vector own = hn::LoadU(ints, box);
  if (hn::AllFalse(ints, hn::Gt(own, hn::Set(ints, min_votes - 1)))) return 0;
  int_vector excess = hn::Mul(own, hn::Set(ints, box_side * box_side));
  for (int dy = -box_side; dy <= box_side; dy += box_side) {
    for (int dx = -box_side; dx <= box_side; dx += box_side)
      excess = hn::Sub(excess, hn::LoadU(ints, box + dy * plane_pitch + dx));
  }
  return lane_bits(ints, hn::Gt(excess, hn::Set(ints, 8 * min_votes - 1)));
}

void vote(const edge_squares& squares, const radius_level& level, const cell_tile& tile, int* workspace,
          function_ref<void(centre_candidate)> found) {
  int* const votes = workspace;
  int* const boxes = workspace + plane_ints;
  const int columns = tile.columns + 2 * vote_halo;
  const int rows = tile.rows + 2 * vote_halo;
  const square_range across = level.voters(tile.column - vote_halo, columns, squares.across);
  const square_range down = level.voters(tile.row - vote_halo, rows, squares.down);
  bool has_votes = false;
  for (int row = down.first; row <= down.last; ++row) {
    for (int column = across.first; column <= across.last; ++column) {
      const std::int64_t square = squares.index(column, row, tile.frame);
      if (squares.counts[square] == 0) continue;
      if (!std::exchange(has_votes, true)) std::fill_n(votes, rows * plane_pitch, 0);
      cast_votes(squares.points + square * squares.room, squares.counts[square], level,
                 level.start_of(column, tile.column - vote_halo), level.start_of(row, tile.row - vote_halo),
                 votes);
    }
  }
  if (!has_votes) return;

  sum_boxes(votes, columns, rows, boxes);
  for (int row = 0; row < tile.rows; ++row) {
    const int* row_boxes = boxes + (row + vote_halo) * plane_pitch + vote_halo;
    for (int first = 0; first < tile.columns; first += lanes) {
      for (std::uint64_t bits = lanes_in_excess(row_boxes + first, level.min_votes); bits != 0;
           bits &= bits - 1) {
        const int column = first + std::countr_zero(bits);
        if (column < tile.columns && is_candidate(row_boxes + column, plane_pitch, level.min_votes))
          found(candidate_at(row_boxes + column, plane_pitch, tile.column + column, tile.row + row,
                             tile.level));
      }
    }
  }
}

// These are the steps of `ring` and spoke_of, so the GPU agrees.
void sort(const edge_point* points, int count, const ring& area, offset start, sorted_points& sorted) {
  const auto step = hn::Set(floats, 1.0F / steps_per_pixel);
  const auto inner = hn::Set(floats, area.inner_squared());
  const auto outer = hn::Set(floats, area.outer_squared());
  const auto max_cross = hn::Set(floats, area.max_cross_squared());
  const auto sort_vector = [&](int first) HWY_ATTR {
    const int_vector packed = load_points(points + first);
    const auto x = hn::Add(hn::Set(floats, start.x), hn::Mul(hn::ConvertTo(floats, x_of(packed)), step));
    const auto y = hn::Add(hn::Set(floats, start.y), hn::Mul(hn::ConvertTo(floats, y_of(packed)), step));
    const auto squared = hn::Add(hn::Mul(x, x), hn::Mul(y, y));
    const auto normal_x = hn::ConvertTo(floats, normal_x_of(packed));
    const auto normal_y = hn::ConvertTo(floats, normal_y_of(packed));
    const auto cross = hn::Sub(hn::Mul(x, normal_y), hn::Mul(y, normal_x));
    const auto length = hn::Sqrt(squared);
    const auto inverse = hn::Div(hn::Set(floats, 1), length);
    const auto outward = hn::Gt(hn::Add(hn::Mul(x, normal_x), hn::Mul(y, normal_y)), hn::Zero(floats));
    hn::StoreU(cross, floats, &sorted.cross[first]);
    hn::StoreU(length, floats, &sorted.length[first]);
    hn::StoreU(hn::Mul(x, inverse), floats, &sorted.x[first]);
    hn::StoreU(hn::Mul(y, inverse), floats, &sorted.y[first]);
    hn::StoreU(hn::IfThenElseZero(hn::RebindMask(ints, outward), hn::Set(ints, 1)), ints,
               &sorted.polarity[first]);
    return std::pair{lane_bits(floats, hn::And(hn::Ge(squared, inner), hn::Le(squared, outer))),
                     lane_bits(floats, hn::Gt(hn::Mul(cross, cross), hn::Mul(max_cross, squared)))};
  };
  for (int first = 0; first < count; first += point_set::word_bits) {
    const int left = std::min(count - first, point_set::word_bits);
    std::uint64_t inside = 0;
    std::uint64_t turned = 0;
    for (int bit = 0; bit < left; bit += lanes) {
      const auto [inside_lanes, turned_lanes] = sort_vector(first + bit);
      inside |= inside_lanes << bit;
      turned |= turned_lanes << bit;
    }
    inside &= ~std::uint64_t{0} >> (point_set::word_bits - left);
    sorted.facing.words[first / point_set::word_bits] = inside & ~turned;
    sorted.astray.words[first / point_set::word_bits] = inside & turned;
  }
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(vote);
HWY_EXPORT(sort);

void vote_in_tile(const edge_squares& squares, const radius_level& level, const cell_tile& tile,
                  int* workspace, function_ref<void(centre_candidate)> found) {
  HWY_DYNAMIC_DISPATCH(vote)(squares, level, tile, workspace, found);
}

void sort_square(const edge_point* points, int count, const ring& area, offset start, sorted_points& sorted) {
  HWY_DYNAMIC_DISPATCH(sort)(points, count, area, start, sorted);
}

}  // namespace muster::detail
#endif
