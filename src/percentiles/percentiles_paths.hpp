#pragma once

#include <cstdint>
#include <limits>

#include "histogram/edge_values.hpp"
#include "histogram/sample_total.hpp"
#include "muster/detail/call.hpp"
#include "muster/percentiles.hpp"
#include "muster/select.hpp"

namespace muster::detail {

// A percent is held as so many parts of the whole, so that 99.9 is what it says and not the double nearest.
inline constexpr std::uint64_t parts_of_whole = 1'000'000'000;

inline constexpr double no_level = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinite_level = std::numeric_limits<double>::infinity();

// One checked call, with at least one frame and one percent. It goes to a GPU as an argument, which a graph
// keeps.
struct percentiles_job {
  bin_counts_view counts;
  edge_rule edges;
  double* values = nullptr;
  int percents = 0;
  std::uint32_t parts[max_percents] = {};  // in increasing order
  std::uint8_t places[max_percents] = {};  // where each stood in the caller's list

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t rows() const {
    return std::int64_t{counts.batch()} * counts.channels();
  }

  // Slots are in the order of their values: the count below, the bins, and the count above.
  [[nodiscard]] MUSTER_HOST_DEVICE int slots() const { return counts.bins() + 2; }

  [[nodiscard]] MUSTER_HOST_DEVICE sample_total samples_in(std::int64_t row, int slot) const {
    const int bins = counts.bins();
    if (slot == 0) return {word(row, bins + bin_counts_view::below_word)};
    return {word(row, slot <= bins ? slot - 1 : bins + bin_counts_view::above_word)};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE double value_of(int slot) const {
    if (slot == 0) return -infinite_level;
    return slot <= counts.bins() ? first_value(edges, slot - 1) : infinite_level;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool has_lost_samples(std::int64_t row, sample_total all) const {
    return all.overflowed() || word(row, counts.bins() + bin_counts_view::incomplete_word) != 0;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool has_percentiles(std::int64_t row, sample_total all) const {
    return all.count != 0 && !has_lost_samples(row, all);
  }

  // The value in a row that has none.
  [[nodiscard]] MUSTER_HOST_DEVICE double missing_value(std::int64_t row, sample_total all) const {
    return has_lost_samples(row, all) ? double{incomplete_level} : double{no_level};
  }

  // From 1 to the number of samples. It is split so that neither product overflows.
  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t rank_of(int percent, sample_total all) const {
    const std::uint64_t rank = all.count / parts_of_whole * parts[percent] +
                               divide_up(all.count % parts_of_whole * parts[percent], parts_of_whole);
    return larger<std::uint64_t>(rank, 1);
  }

  MUSTER_HOST_DEVICE void write(std::int64_t row, int percent, double value) const {
    values[places[percent] * rows() + row] = value;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint64_t word(std::int64_t row, int index) const {
    return counts.data()[row * counts.row_words() + index];
  }
};

void percentiles_on_cpu(const call& call, const percentiles_job& job);
void percentiles_on_gpu(const call& call, const percentiles_job& job);

}  // namespace muster::detail
