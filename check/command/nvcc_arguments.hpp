#pragma once

// Reads the sources and flags that the user meant for nvcc.

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace muster::check {

inline constexpr std::array architectures{75, 80, 86, 87, 88, 89, 90};

struct nvcc_arguments {
  std::vector<std::string> flags;      // without those that choose the target, the runtime, the output or -G
  std::vector<std::string> inputs;     // sources, objects and libraries
  std::set<int> architectures;         // all that -arch and -gencode name
  bool architecture_specific = false;  // one of them was sm_90a
  bool debug = false;
  bool names_standard = false;
};

// Throws cli::usage_error if there is no source, or a flag would keep nvcc from making a program.
nvcc_arguments read_nvcc_arguments(const std::vector<std::string>& arguments);

// Whether the argument after this one is its value.
bool takes_next_argument(std::string_view flag);

// By its extension: C, C++ or CUDA, or a header of one.
bool is_source_name(const std::string& path);

// The newest supported one that the user named, or else the supported one nearest to them.
int nearest_architecture(const std::set<int>& named);

}  // namespace muster::check
