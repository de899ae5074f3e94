#pragma once

// Highway's targets: the instruction sets that the CPU paths are compiled for.

#include <cstdint>
#include <vector>

namespace muster::tests {

// Those that this machine has, the best first.
std::vector<std::int64_t> instruction_sets();

const char* name_of_target(std::int64_t target);

// Makes Highway dispatch to one of them.
class only_target {
 public:
  explicit only_target(std::int64_t target);
  only_target(const only_target&) = delete;
  only_target& operator=(const only_target&) = delete;
  ~only_target();
};

// Has GoogleTest run the chosen tests once on each.
void repeat_for_each_target();

}  // namespace muster::tests
