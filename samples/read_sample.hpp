#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster::samples {

struct gray_photograph {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

// Reads NAME.pgm, which the build makes from this folder. MUSTER_SAMPLES names another folder to look in.
gray_photograph read_sample(const std::string& name);

}  // namespace muster::samples
