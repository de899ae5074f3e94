#pragma once

// Marks the peaks in a band of rows, with SIMD.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "local_maxima/local_maxima_paths.hpp"

namespace muster::detail {

struct peak_band {
  int frame;
  int first_row;
  int end_row;
};

// A worker's memory: rows of keys that are as wide as the samples.
struct peak_workspace {
  static constexpr int word_bits = 64;

  // A row's keys, the maxima of their spans, and a row for what is outside the image.
  static constexpr int single_rows = 3;

  int row_words;  // of marks
  int ring_rows;  // of row maxima
  int row_keys;   // with room for a margin on both sides, and for the last vector

  explicit peak_workspace(const peak_job& job)
      : row_words(divide_up(job.scores.width(), word_bits)),
        ring_rows(std::min(2 * job.radius + 1, job.scores.height())),
        row_keys((row_words + divide_up(3 * job.radius, word_bits) + 1) * word_bits) {}

  [[nodiscard]] std::int64_t keys() const {
    return std::int64_t{single_rows} * row_keys + std::int64_t{ring_rows} * row_words * word_bits;
  }
};

// Writes the band's rows of a frame's `marks`, a bit for each pixel and whole words for each row. Returns how
// many are set.
std::int64_t mark_peaks_in_band(const peak_job& job, const peak_band& band, std::byte* workspace,
                                std::uint64_t* marks);

}  // namespace muster::detail
