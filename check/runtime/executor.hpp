#pragma once

// Hands the checker each operation whose turn has come.

#include <map>
#include <memory>

#include "check/detectors/checker.hpp"
#include "check/runtime/operation.hpp"

namespace muster::check::runtime {

class executor {
 public:
  explicit executor(checker& device) : device_(device) {}

  [[nodiscard]] std::unique_ptr<running_kernel> start(const work& place, const run_kernel& action);

  // For all but kernels and host functions, which take time.
  void perform(const work& place, const operation& what);

 private:
  std::uint64_t grid_workspace(std::uint32_t chain);
  void begin(const work& place, const begin_allocation& action);
  void end(const work& place, const end_allocation& action);

  checker& device_;
  std::map<std::uint32_t, std::uint64_t> workspaces_;
};

}  // namespace muster::check::runtime
