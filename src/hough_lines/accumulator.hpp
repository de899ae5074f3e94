#pragma once

// The two forms of the accumulator. Each has a row of cells for each angle of each frame, and reads as 0
// outside them. With a coarse step, a far corner's vote can fall one bin before the first or after the last.
// As in OpenCV, such a cell is never a line, but is a neighbour.

#include <cstdint>

#include "core/scratch_plan.hpp"
#include "hough_lines/hough_lines_paths.hpp"
#include "hough_lines/normals.hpp"

namespace muster::detail {

// The caller's bin_counts, where those two cells are the counts below and above.
struct callers_votes {
  bin_counts_view counts;

  [[nodiscard]] MUSTER_HOST_DEVICE int row_length() const { return counts.bins(); }
  [[nodiscard]] MUSTER_HOST_DEVICE static int first_bin(int /*angle*/) { return 0; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t* row(int frame, int angle) const {
    return counts.row(angle, frame);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t& at(int frame, int angle, int bin) const {
    const int outside = bin < 0 ? bin_counts_view::below_word : bin_counts_view::above_word;
    return row(frame, angle)[bin >= 0 && bin < counts.bins() ? bin : counts.bins() + outside];
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t& incomplete(int frame, int angle) const {
    return row(frame, angle)[counts.bins() + bin_counts_view::incomplete_word];
  }
};

// The one in scratch. A row starts at the least bin that the image reaches at its angle, which makes it about
// a third as long. A frame has fewer than 2³² voters, so 32 bits hold any count.
struct compact_votes {
  static constexpr int cells_per_sector = 8;

  std::uint32_t* cells = nullptr;
  const angle_entry* table = nullptr;
  int length = 0;
  int angles = 0;
  int zero_bin = 0;

  static compact_votes reserve(scratch_plan& plan, const lines_job& job, const angle_entry* table) {
    const line_space& space = job.space;
    const std::int64_t steps =
        job.input ? steps_across(space.image().width, space.image().height, space.grid()) : 0;
    compact_votes votes{.table = table,
                        .length = static_cast<int>(divide_up(steps, cells_per_sector) * cells_per_sector),
                        .angles = space.angles(),
                        .zero_bin = space.zero_bin()};
    votes.cells = plan.take<std::uint32_t>(votes.frame_cells() * space.image().batch);
    return votes;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t frame_cells() const { return std::int64_t{length} * angles; }
  [[nodiscard]] MUSTER_HOST_DEVICE int row_length() const { return length; }
  [[nodiscard]] MUSTER_HOST_DEVICE int first_bin(int angle) const {
    return table[angle].least_step + zero_bin;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t* row(int frame, int angle) const {
    return cells + (std::int64_t{frame} * angles + angle) * length;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t at(int frame, int angle, int bin) const {
    const int cell = bin - first_bin(angle);
    return cell >= 0 && cell < length ? row(frame, angle)[cell] : 0;
  }

  MUSTER_HOST_DEVICE void add_to(const callers_votes& sums, int frame, int angle, int cell) const {
    const std::uint32_t votes = row(frame, angle)[cell];
    if (votes != 0) sums.at(frame, angle, first_bin(angle) + cell) += votes;
  }
};

// A voter, with x in the low half and y in the high.
struct packed_point {
  static constexpr int half_bits = 16;

  std::uint32_t bits;

  MUSTER_HOST_DEVICE static packed_point of(int x, int y) {
    return {static_cast<std::uint32_t>(x) | static_cast<std::uint32_t>(y) << half_bits};
  }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint16_t x() const { return static_cast<std::uint16_t>(bits); }
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint16_t y() const {
    return static_cast<std::uint16_t>(bits >> half_bits);
  }
};

enum class listed_point { votes, masked, outside };

MUSTER_HOST_DEVICE inline listed_point classify(point voter, int frame, extent size, const mask_view& mask) {
  if (voter.x < 0 || voter.x >= size.width || voter.y < 0 || voter.y >= size.height)
    return listed_point::outside;
  return mask.data() == nullptr || mask(voter.x, voter.y, frame) != 0 ? listed_point::votes
                                                                      : listed_point::masked;
}

}  // namespace muster::detail
