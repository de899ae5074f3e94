#pragma once

#include <cstdint>
#include <optional>

#include "choices.hpp"
#include "command.hpp"
#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {

// A gray image of any type, made fit for an operation that maps 8- or 16-bit levels to others.
struct tone_image {
  staged_image pixels;
  mask_view mask;  // --mask, less NaN and infinite pixels
};

// Whether 16-bit integers keep their own levels, or are stretched to fill them, as wider types always are.
enum class deep_levels : std::uint8_t { own, filled };

class tone_input {
 public:
  explicit tone_input(context& context) : pixels_(context), mask_(context), ranks_(context) {}

  // `range` is stretched over all levels, and without it signed integers are shifted. A range that has to be
  // chosen is noted as --range. The values are then rounded to `level_count` even levels. The result lasts
  // until the next call.
  tone_image prepare(const frame& input, std::optional<value_span> range, deep_levels levels,
                     std::optional<int> level_count, choices& chosen);

 private:
  std::optional<value_span> choose_range(const frame& input, deep_levels levels);
  mask_view mask_non_finite(const frame& input);

  staging pixels_;
  staging mask_;
  value_ranks ranks_;
};

}  // namespace muster::cli
