#pragma once

// From the accumulator's cells to lines: which are peaks, their order, and their rho and theta.

#include <cstdint>

#include "core/ranking.hpp"
#include "hough_lines/accumulator.hpp"

namespace muster::detail {

struct alignas(16) peak {
  std::uint64_t votes;
  std::int32_t angle;
  std::int32_t bin;

  [[nodiscard]] MUSTER_HOST_DEVICE bool precedes(const peak& other, bool or_equal = false) const {
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    return words_precede({word(other.votes >> 32), word(other.votes), word(angle), word(bin)},
                         {word(votes >> 32), word(votes), word(other.angle), word(other.bin)}, or_equal);
  }
};

// Of two equal neighbours, the earlier is the peak. So no two in a row are, which bounds their number.
template <class Votes>
MUSTER_HOST_DEVICE bool is_peak(const Votes& votes, const line_space& space, int frame, const peak& cell) {
  if (cell.bin < 0 || cell.bin >= space.rho_bins()) return false;
  const auto beside = [&](int angles, int bins) -> std::uint64_t {
    const int angle = cell.angle + angles;
    return angle >= 0 && angle < space.angles() ? votes.at(frame, angle, cell.bin + bins) : 0;
  };
  const std::uint64_t earlier = larger(beside(0, -1), beside(-1, 0));
  const std::uint64_t later = larger(beside(0, 1), beside(1, 0));
  return cell.votes > earlier && cell.votes >= later;
}

inline std::int64_t most_peaks(int row_length, int angles) {
  return std::int64_t{divide_up(row_length, 2)} * angles;
}

struct make_line {
  line_space space;

  MUSTER_HOST_DEVICE line operator()(int /*frame*/, const peak& cell) const {
    return {space.rho(cell.bin), space.theta(cell.angle), cell.votes};
  }
};

}  // namespace muster::detail
