#pragma once

// A frame's ridges on the CPU, 64 pixels to a word, and the two steps that work on them with SIMD.

#include <cstdint>

#include "canny/canny_paths.hpp"

namespace muster::detail {

inline constexpr int word_columns = 64;

struct ridge_word {
  std::uint64_t edges;
  std::uint64_t weak;  // the candidates that no edge has reached yet
};

// Rows `first` up to `end` of a frame.
struct bit_rows {
  ridge_word* words;  // the frame's
  int words_per_row;
  int frame;
  int first;
  int end;

  [[nodiscard]] ridge_word* row(int y) const { return words + std::int64_t{y} * words_per_row; }
};

// The strong ridges become the edges.
void mark_ridges(const canny_job<std::uint8_t>& job, const bit_rows& rows);
void mark_ridges(const canny_job<std::uint16_t>& job, const bit_rows& rows);

void write_edges(const bit_rows& rows, const edge_output& output);

}  // namespace muster::detail
