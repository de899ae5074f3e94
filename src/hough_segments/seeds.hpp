#pragma once

// The Hough transform of one window, on bits. Each lane takes a slope, shears the window's rows by it and
// adds them up, which counts the votes of 32 lines at once. A line is two pixels wide. The best becomes a
// seed, its pixels are taken out, and the rest vote again.

#include <cstdint>

#include "hough_segments/chance.hpp"
#include "hough_segments/workspace.hpp"

namespace muster::detail::segments {

// Lane n's slope is (2n - 31) / 32 columns to a row.
MUSTER_HOST_DEVICE inline int slope_in_32nds(int slope) { return 2 * slope - (lane_count - 1); }

// A window is a strip and 16 columns on each side of it.
inline constexpr int window_margin = lane_count / 2;
inline constexpr int window_columns = 2 * lane_count;

// The middle pixel, or the middle two, of each run that is no wider than a stroke.
MUSTER_HOST_DEVICE inline std::uint64_t middles_of(std::uint64_t pixels) {
  std::uint64_t middles = 0;
  MUSTER_UNROLL
  for (int width = 0; width < widest_stroke; width += 2) {
    const std::uint64_t inner = pixels & pixels << 1 & pixels >> 1;
    middles |= pixels & ~(inner | inner << 1 | inner >> 1);
    pixels = inner;
  }
  return middles;
}

// Each lane's 32 counts, as a word for each binary digit.
struct vote_counts {
  static constexpr int digit_count = 6;
  static constexpr int rows_at_once = 8;

  per_lane<bits> digits[digit_count];

  template <class Row>
  MUSTER_HOST_DEVICE void add_rows(int lane, const Row& row) {
    // Adds two words to a digit, and returns the carry.
    const auto add = [&](int digit, bits a, bits b) {
      bits& sum = digits[digit][lane];
      const bits carry = (a & b) | (sum & (a ^ b));
      sum ^= a ^ b;
      return carry;
    };
    const auto add_four = [&](int first) {
      const bits carry = add(0, row(first), row(first + 1));
      return add(1, carry, add(0, row(first + 2), row(first + 3)));
    };
    const bits carry = add_four(0);
    add(5, add(4, add(3, add(2, carry, add_four(4)), 0), 0), 0);
  }

  // 32 × the greatest count, plus the first place that has it.
  [[nodiscard]] MUSTER_HOST_DEVICE int best(int lane) const {
    bits leaders = ~bits{0};
    int count = 0;
    MUSTER_UNROLL
    for (int digit = digit_count - 1; digit >= 0; --digit) {
      const bits ahead = leaders & digits[digit][lane];
      leaders = ahead != 0 ? ahead : leaders;
      count += ahead != 0 ? 1 << digit : 0;
    }
    return count * lane_count + zeros_below(leaders);
  }
};

struct window_peak {
  int votes;
  int slope;
  int offset;  // in the strip, halfway down the window
};

// A lane holds a row.
class vote_window {
 public:
  MUSTER_HOST_DEVICE vote_window(const bit_plane& plane, int window_row, int strip, int step)
      : rows_(2 * step) {
    for_each_lane([&](int lane) {
      const int row = lane < rows_ ? (window_row - 1) * step + lane : -1;
      const bits own = plane.word(row, strip);
      const bits low = bits_from(plane.word(row, strip - 1), own, window_margin);
      const bits high = bits_from(own, plane.word(row, strip + 1), window_margin);
      pixels_[lane] = std::uint64_t{high} << 32 | low;
    });
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int occupied_rows() const {
    return count_of(lanes_with([&](int lane) { return pixels_[lane] != 0; }));
  }

  MUSTER_HOST_DEVICE void keep_middles() {
    for_each_lane([&](int lane) { pixels_[lane] = middles_of(pixels_[lane]); });
  }

  // Returns how many of the window's places would give a line a vote.
  MUSTER_HOST_DEVICE int spread_votes() {
    return sum_of_lanes([&](int lane) {
      const std::uint64_t votes = pixels_[lane] | pixels_[lane] >> 1;
      low_votes_[lane] = static_cast<bits>(votes);
      high_votes_[lane] = static_cast<bits>(votes >> 32);
      return count_of(low_votes_[lane]) + count_of(high_votes_[lane]);
    });
  }

  // Slopes that tie lie on both sides of the true one, so the first from their middle on wins. Then the least
  // offset.
  [[nodiscard]] MUSTER_HOST_DEVICE window_peak peak() const {
    vote_counts counts{};
    for (int first = 0; first < rows_; first += vote_counts::rows_at_once) {
      for_each_lane([&](int slope) {
        counts.add_rows(slope, [&](int index) {
          const int row = first + index;
          return bits_from(low_votes_.of(row), high_votes_.of(row), shear(slope, row));
        });
      });
    }
    per_lane<int> bests;
    const int votes = most_of_lanes([&](int slope) {
      bests[slope] = counts.best(slope);
      return bests[slope] >> 5;
    });
    const bits tied = lanes_with([&](int slope) { return bests[slope] >> 5 == votes; });
    const int middle = (zeros_below(tied) + 31 - zeros_above(tied)) / 2;
    const int slope = middle + zeros_below(tied >> middle);
    return {votes, slope, bests.of(slope) & 31};
  }

  // Takes out the pixels that voted for a line, and those beside them. Returns the votes of the weaker of the
  // two lines that run alongside.
  MUSTER_HOST_DEVICE int erase(const window_peak& line) {
    const int alongside = sum_of_lanes([&](int row) {
      const int place = line.offset + shear(line.slope, row & (rows_ - 1));
      const std::uint64_t voters = pixels_[row] & std::uint64_t{3} << place;
      const auto about = static_cast<bits>(pixels_[row] << 1 >> (place - 1));  // from 2 before the line
      pixels_[row] &= ~(voters | voters << 1 | voters >> 1);
      return ((about & 0b11) != 0 ? 1 : 0) + ((about & 0b11'0000) != 0 ? 1 << 8 : 0);
    });
    return smaller(alongside & 0xFF, alongside >> 8);
  }

  // Whether so many votes stand out from what `places` would give any line by chance.
  [[nodiscard]] MUSTER_HOST_DEVICE bool stands_out(int votes, int places) const {
    const int all_places = rows_ * window_columns;
    const bool is_filled = 5 * places > 4 * all_places;
    if (is_filled) return false;
    if (is_nearly_unbroken(votes, rows_)) return true;
    const int others = larger(places - 2 * votes, 0);
    const int excess = votes * window_columns - others;

    // A short window has too few votes to prove as much.
    const int needed = rows_ == lane_count ? squared_deviations : squared_deviations / 2;
    return excess > 0 && excess * excess * rows_ >= needed * others * (all_places - others);
  }

 private:
  // Where the line of offset 0 is in a row: from 1 to 31.
  [[nodiscard]] MUSTER_HOST_DEVICE int shear(int slope, int row) const {
    return (slope_in_32nds(slope) * (2 * row + 1 - rows_) + window_margin * 64 + 32) >> 6;
  }

  int rows_;
  per_lane<std::uint64_t> pixels_;
  per_lane<bits> low_votes_;
  per_lane<bits> high_votes_;
};

// Lists the seeds of one of a frame's windows, and fills its part of seed_slopes.
MUSTER_HOST_DEVICE inline void find_seeds(const workspace& work, int frame, int window) {
  const bool transposed = window >= work.steep_windows;
  const bit_plane plane = work.plane(frame, transposed);
  const int in_plane = transposed ? window - work.steep_windows : window;
  const int window_row = in_plane / plane.strips;
  const int strip = in_plane % plane.strips;

  vote_window votes{plane, window_row, strip, work.rules.window_step};
  per_lane<std::uint8_t> slopes{};
  if (votes.occupied_rows() >= work.rules.least_seed_votes) {
    votes.keep_middles();
    for (int slot = 0; slot < most_seeds_per_window; ++slot) {
      const int places = votes.spread_votes();
      const auto is_enough = [&](int count) {
        return count >= work.rules.least_seed_votes && votes.stands_out(count, places);
      };
      if (!is_enough(votes.occupied_rows())) break;
      const window_peak peak = votes.peak();
      if (!is_enough(peak.votes)) break;
      const int alongside = votes.erase(peak);
      if (only_crosses(peak.votes, alongside) && !is_nearly_unbroken(peak.votes, 2 * work.rules.window_step))
        continue;
      append_once(work.seeds, work.lengths->seeds,
                  seed{frame, static_cast<std::uint32_t>(window * most_seeds_per_window + slot),
                       static_cast<std::uint16_t>(window_row),
                       static_cast<std::uint16_t>(strip * lane_count + peak.offset),
                       static_cast<std::uint16_t>(peak.slope), transposed});
      for_each_lane([&](int offset) {
        if (offset == peak.offset && slopes[offset] == 0) slopes[offset] = peak.slope + 1;
      });
    }
  }
  for_each_lane(
      [&](int offset) { plane.seed_slope(window_row, strip * lane_count + offset) = slopes[offset]; });
}

}  // namespace muster::detail::segments
