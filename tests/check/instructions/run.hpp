#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inputs.hpp"

namespace instructions {

struct spelling {
  int architecture;
  std::string_view type;
  double relative_error;
  double absolute_error;
  std::string_view code;

  [[nodiscard]] bool is_exact() const { return relative_error == 0 && absolute_error == 0; }
};

std::span<const spelling> spellings();

struct batch_results {
  int architecture = 0;      // of the PTX that ran, which leaves out the spellings that are newer
  std::vector<word> values;  // by spelling, then case
};

// These throw if the CUDA runtime fails.
batch_results run_batch(const std::vector<word>& inputs);
std::string describe_device_and_tools();

}  // namespace instructions
