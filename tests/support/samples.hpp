#pragma once

// Samples of a type chosen at run time, so that one test body serves all seven.

#include <array>
#include <vector>

#include "muster/any_view.hpp"
#include "support/picture.hpp"

namespace muster::tests {

inline constexpr std::array all_sample_types{sample_type::uint8,  sample_type::int8,   sample_type::uint16,
                                             sample_type::int16,  sample_type::uint32, sample_type::int32,
                                             sample_type::float32};

// Calls `function` with a zero of the type.
template <class Function>
auto with_type(sample_type type, const Function& function) {
  switch (type) {
    case sample_type::uint8:
      return function(std::uint8_t{});
    case sample_type::int8:
      return function(std::int8_t{});
    case sample_type::uint16:
      return function(std::uint16_t{});
    case sample_type::int16:
      return function(std::int16_t{});
    case sample_type::uint32:
      return function(std::uint32_t{});
    case sample_type::int32:
      return function(std::int32_t{});
    case sample_type::float32:
      break;
  }
  return function(float{});
}

const char* name_of(sample_type type);

// The finite ends of a type's range.
double lowest_of(sample_type type);
double highest_of(sample_type type);

// Values that the type holds exactly: those on and beside each landmark, its extremes and zeros, and random
// ones. Floats also get denormals, infinities and NaNs, and bytes get every value.
std::vector<double> telling_values(sample_type type, const std::vector<double>& landmarks);

bytes encode(sample_type type, const std::vector<double>& values);

}  // namespace muster::tests
