#pragma once

#include <optional>

#include "command.hpp"
#include "pixels/staging.hpp"
#include "pixels/value_ranks.hpp"

namespace muster::cli {

// A gray image of any type, made fit for an operation that takes only 8- and 16-bit unsigned integers and
// looks only at their differences.
struct unsigned_image {
  staged_image pixels;
  mask_view mask;            // --mask, less the surroundings of NaN and infinite pixels
  double gain = 1;           // a difference in the file's units, times this, is one in `pixels`
  double typical_width = 0;  // of the values admitted, in the file's units; 255 if it stays at 8 bits

  // The typical span, in the file's units, but only if a few values, such as hot pixels, lie far outside it.
  std::optional<value_span> values_without_outliers = {};
};

// Whether integers keep their own steps, or are multiplied by a power of two to fill 16 bits. That leaves a
// blur room for fractions, and makes a picture the same at any depth.
enum class integer_steps : std::uint8_t { own, widened };

// What scaling does with rare values so far beyond the rest that those would get few steps. Widening clips
// them.
enum class far_values : std::uint8_t { kept, clipped };

// Shifts integers where that is exact, and otherwise scales to 16 bits and says so.
class unsigned_input {
 public:
  explicit unsigned_input(context& context) : pixels_(context), mask_(context), ranks_(context) {}

  // `reach` is how far from a pixel the operation looks. The result lasts until the next call.
  unsigned_image prepare(const frame& input, int reach, integer_steps steps = integer_steps::own,
                         far_values far = far_values::kept);

 private:
  mask_view mask_non_finite(const frame& input, int reach);

  staging pixels_;
  staging mask_;
  value_ranks ranks_;
};

}  // namespace muster::cli
