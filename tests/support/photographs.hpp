#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "support/picture.hpp"

namespace muster::tests {

inline constexpr std::array photograph_names{"camera", "rocket", "coins"};

// Reads NAME.pgm, which the build makes from samples/. MUSTER_TEST_SAMPLES names another folder to look in.
picture<std::uint8_t> photograph(const std::string& name);

}  // namespace muster::tests
