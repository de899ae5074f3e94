#pragma once

// Otsu's criterion. The sums are exact and each later step is rounded by itself, so a split has one score
// whatever the back end and the order of the sums.

#include <cmath>
#include <cstdint>

#include "histogram/edge_values.hpp"
#include "histogram/sample_total.hpp"
#include "muster/detail/call.hpp"
#include "muster/select.hpp"

namespace muster::detail {

// The samples of some bins.
struct class_sums {
  sample_total samples;
  std::uint64_t moment;  // the sum of their bins' numbers

  MUSTER_HOST_DEVICE static class_sums of(const std::uint64_t* counts, int bin) {
    return {{counts[bin]}, counts[bin] * static_cast<std::uint64_t>(bin)};
  }

  MUSTER_HOST_DEVICE friend class_sums operator+(const class_sums& a, const class_sums& b) {
    return {a.samples + b.samples, a.moment + b.moment};
  }
};

// A parting of the bins up to `bin` from the rest. A score of 0 means that none is allowed.
struct otsu_split {
  double score;
  std::int64_t bin;

  // The score is the variance between the classes, times the square of the number of samples.
  MUSTER_HOST_DEVICE static otsu_split after(int bin, const class_sums& lower, const class_sums& all) {
    constexpr int least_share_bits = 23;
    const std::uint64_t upper_samples = all.samples.count - lower.samples.count;
    if (smaller(lower.samples.count, upper_samples) <= (all.samples.count - 1) >> least_share_bits) return {};

    const auto below = static_cast<double>(lower.samples.count);
    const auto above = static_cast<double>(upper_samples);
    const auto lower_moment = static_cast<double>(lower.moment);
    const auto upper_moment = static_cast<double>(all.moment - lower.moment);
    // The two products nearly cancel, so the first one's rounding error is kept.
    const double product = times(lower_moment, above);
    const double gap = fma(upper_moment, below, -product) - fma(lower_moment, above, -product);
    return {times(gap, gap) / times(below, above), bin};
  }

  // The better one, or the lower of equals.
  MUSTER_HOST_DEVICE friend otsu_split operator+(const otsu_split& a, const otsu_split& b) {
    return b.score > a.score || (b.score == a.score && b.bin < a.bin) ? b : a;
  }
};

// What one of the blocks that share a row found on a GPU.
struct otsu_finding {
  class_sums all;
  otsu_split best;
};

// One checked search, of counts with at least one frame.
struct otsu_job {
  bin_counts_view counts;
  double* levels = nullptr;
  otsu_finding* findings = nullptr;  // room for one for each multiprocessor
  bool has_range = false;
  edge_rule edges = {};
  std::uint64_t most_samples = UINT64_MAX / static_cast<std::uint64_t>(counts.bins());  // for a moment to fit

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t rows() const {
    return std::int64_t{counts.batch()} * counts.channels();
  }
  [[nodiscard]] MUSTER_HOST_DEVICE const std::uint64_t* bins_of(std::int64_t row) const {
    return counts.data() + row * counts.row_words();
  }

  MUSTER_HOST_DEVICE void write_level(std::int64_t row, const class_sums& all, const otsu_split& best) const {
    const bool fits = !all.samples.overflowed() && all.samples.count <= most_samples;
    const auto bin = static_cast<int>(best.bin);
    if (!fits || bins_of(row)[counts.bins() + bin_counts_view::incomplete_word] != 0) {
      levels[row] = incomplete_level;
    } else {
      levels[row] = has_range ? last_value_before(edges, bin + 1) : bin;
    }
  }
};

void otsu_on_cpu(const call& call, const otsu_job& job);
void otsu_on_gpu(const call& call, const otsu_job& job);

}  // namespace muster::detail
