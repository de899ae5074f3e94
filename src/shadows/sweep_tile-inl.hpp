// Highway compiles this once for each target, so the guard toggles instead of being `#pragma once`.
#if defined(MUSTER_SHADOWS_SWEEP_TILE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSTER_SHADOWS_SWEEP_TILE_INL_HPP
#undef MUSTER_SHADOWS_SWEEP_TILE_INL_HPP
#else
#define MUSTER_SHADOWS_SWEEP_TILE_INL_HPP
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/prefetch.hpp"
#include "shadows/output_cpu.hpp"
#include "shadows/sweep_horizon.hpp"
#include "shadows/sweep_lanes-inl.hpp"
#include "shadows/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {

// A few legs of a band, copied into the sweep's coordinates: a row is a step, from those that lead in, and a
// column is a place. A *line* is whichever of the two lies in a row of the map.
class band_tile {
 public:
  static constexpr int most_steps = 4 * leg_steps;
  static constexpr int most_strips = 256;

  band_tile(const shadow_views& views, const sweep_plan& plan, int frame, sweep_range strips)
      : views_(views), plan_(plan), frame_(frame), strips_(strips) {}

  // Cells that are off the map, as far as whole legs and whole vectors of strips reach, get NaN.
  void load(sweep_range steps) {
    steps_ = steps;
    first_place_ = strips_.first + plan_.shift(step_of(0)) - 1;
    const int walked_rows = lead_in + divide_up(steps.size(), leg_steps) * leg_steps;
    for (int row = 0; row < walked_rows; ++row) {
      first_column_[row] = strips_.first + plan_.shift(step_of(row)) - first_place_;
      facts_[row] = plan_.facts(step_of(row));
    }
    const int width =
        first_column_[walked_rows - 1] + divide_up(strips_.size(), floats::lanes) * floats::lanes + 1;
    const sweep_range filled{std::max(-step_of(0), 0), rows()};
    const sweep_range columns{std::max(-first_place_, 0), std::min(plan_.places - first_place_, width)};
    for (int row = 0; row < walked_rows; ++row) {
      const bool is_filled = row >= filled.first && row < filled.end;
      std::fill_n(height(row, 0), is_filled ? columns.first : columns.end, not_a_number);
      std::fill_n(height(row, columns.end), width - columns.end, not_a_number);
    }
    plan_.steps_along_x ? load_columns(filled, columns) : load_rows(filled, columns);
  }

  void put() { plan_.steps_along_x ? put_columns() : put_rows(); }

  [[nodiscard]] int rows() const { return lead_in + steps_.size(); }
  [[nodiscard]] const step_facts& facts(int row) const { return facts_[row]; }

  // Of a strip, counted from the band's first.
  [[nodiscard]] const float* height_in(int row, int strip) { return height(row, first_column_[row] + strip); }
  [[nodiscard]] std::uint8_t* verdict_in(int row, int strip) {
    return verdict(row, first_column_[row] + strip);
  }

 private:
  static constexpr int most_rows = lead_in + most_steps;

  // The strips, as far as they can drift, and a neighbour on each side.
  static constexpr int pitch = most_strips + most_steps + floats::most_lanes;

  // Lines are too short, and too far apart, for the hardware's prefetcher.
  static constexpr int lines_ahead = 8;

  [[nodiscard]] int step_of(int row) const { return steps_.first - lead_in + row; }
  [[nodiscard]] float* height(int row, int column) { return heights_.data() + row * pitch + column; }
  [[nodiscard]] std::uint8_t* verdict(int row, int column) { return verdicts_.data() + row * pitch + column; }

  // The leftmost cell of part of a line.
  [[nodiscard]] point row_start(int row, sweep_range columns) const {
    return plan_.cell(step_of(row), first_place_ + (plan_.flips_places ? columns.end - 1 : columns.first));
  }

  [[nodiscard]] int leftmost(sweep_range rows) const { return plan_.flips_steps ? rows.end - 1 : rows.first; }

  [[nodiscard]] point column_start(int column, sweep_range rows) const {
    return plan_.cell(step_of(leftmost(rows)), first_place_ + column);
  }

  [[nodiscard]] const float* in_map(point cell) const { return &views_.heights(cell.x, cell.y, frame_); }
  [[nodiscard]] std::ptrdiff_t rightward() const { return plan_.flips_steps ? -pitch : pitch; }

  void load_rows(sweep_range rows, sweep_range columns) {
    for (int row = rows.first; row < rows.end; ++row) {
      prefetch(in_map(row_start(std::min(row + lines_ahead, rows.end - 1), columns)), columns.size());
      const std::span from{in_map(row_start(row, columns)), static_cast<std::size_t>(columns.size())};
      if (plan_.flips_places) {
        std::ranges::reverse_copy(from, height(row, columns.first));
      } else {
        std::ranges::copy(from, height(row, columns.first));
      }
    }
  }

  void load_columns(sweep_range rows, sweep_range columns) {
    constexpr int group = square_side<float>;
    const std::ptrdiff_t stride = views_.heights.row_stride() / std::ptrdiff_t{sizeof(float)};
    for (int column = columns.first; column < columns.end; column += group) {
      for (int ahead = column + lines_ahead; ahead < std::min(column + lines_ahead + group, columns.end);
           ++ahead)
        prefetch(in_map(column_start(ahead, rows)), rows.size());
      transpose<float>({in_map(column_start(column, rows)), plan_.flips_places ? -stride : stride},
                       std::min(group, columns.end - column), rows.size(),
                       {height(leftmost(rows), column), rightward()});
    }
  }

  // The columns that are on the map, and in the band at any of these rows.
  [[nodiscard]] sweep_range judged_columns(sweep_range rows) const {
    return {std::max(first_column_[rows.first], -first_place_),
            std::min(first_column_[rows.end - 1] + strips_.size(), plan_.places - first_place_)};
  }

  void put_line(point start, const std::uint8_t* verdicts, int count) const {
    const bool goes_up = plan_.steps_along_x ? plan_.flips_places : plan_.flips_steps;
    const int ahead =
        std::clamp(start.y + (goes_up ? -lines_ahead : lines_ahead), 0, views_.heights.height() - 1);
    if (views_.kind == output_kind::totals) {
      prefetch(&views_.totals(start.x, ahead, frame_), count);
    } else {
      prefetch(&views_.verdicts(start.x, ahead, frame_), count);
    }
    put_verdicts(views_, plan_.light, start.x, start.y, frame_, {verdicts, static_cast<std::size_t>(count)});
  }

  void put_rows() {
    for (int row = lead_in; row < rows(); ++row) {
      const sweep_range columns = judged_columns({row, row + 1});
      if (columns.size() <= 0) continue;
      if (plan_.flips_places) std::reverse(verdict(row, columns.first), verdict(row, columns.end));
      put_line(row_start(row, columns), verdict(row, columns.first), columns.size());
    }
  }

  void put_columns() {
    const sweep_range all{lead_in, rows()};
    const sweep_range columns = judged_columns(all);
    std::array<std::uint8_t, std::size_t{pitch} * most_steps> turned;
    const item_lines<std::uint8_t> lines{turned.data(), most_steps};
    transpose<std::uint8_t>({verdict(leftmost(all), columns.first), rightward()}, all.size(), columns.size(),
                            lines);

    sweep_range run{lead_in, lead_in};  // the rows at which the column is in the band
    for (int column = columns.first; column < columns.end; ++column) {
      while (run.end < all.end && first_column_[run.end] <= column) ++run.end;
      while (first_column_[run.first] + strips_.size() <= column) ++run.first;
      put_line(column_start(column, run),
               lines.at(column - columns.first, std::abs(leftmost(run) - leftmost(all))), run.size());
    }
  }

  alignas(64) std::array<float, std::size_t{most_rows} * pitch> heights_;
  std::array<std::uint8_t, std::size_t{most_rows} * pitch> verdicts_{};  // some that are turned are never set
  std::array<step_facts, most_rows> facts_;
  std::array<int, most_rows> first_column_;  // where each row has the band's first strip

  const shadow_views& views_;
  const sweep_plan& plan_;
  int frame_;
  sweep_range strips_;
  sweep_range steps_;
  int first_place_ = 0;  // of column 0
};

}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
