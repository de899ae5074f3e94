#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "read_sample.hpp"
#include "support/picture.hpp"

namespace muster::tests {

inline constexpr std::array photograph_names{"camera", "rocket", "coins"};

inline picture<std::uint8_t> photograph(const std::string& name) {
  samples::gray_photograph sample = samples::read_sample(name);
  return {sample.width, sample.height, std::move(sample.pixels)};
}

}  // namespace muster::tests
