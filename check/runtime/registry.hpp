#pragma once

// The program's kernels and variables, by their addresses on the host. A fat binary is parsed when one of its
// own is first used.

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/machine/library.hpp"
#include "check/runtime/call.hpp"

namespace muster::check::runtime {

struct fat_binary {
  const void* wrapper = nullptr;
  std::map<void**, std::string> managed = {};  // the host's pointer to each managed variable
  library* loaded = nullptr;
  bool is_unregistered = false;
  int unusable_architecture = 0;  // the oldest of the PTX that is too new, if there is any
};

struct registered_kernel {
  fat_binary* binary = nullptr;
  std::string name;
  const kernel* code = nullptr;
  std::optional<int> most_dynamic_shared_bytes = {};  // if the program has set it
  int shared_carveout = cudaSharedmemCarveoutDefault;
};

class registry {
 public:
  registry(memory& global, int architecture) : global_(global), architecture_(architecture) {}

  fat_binary& add_binary(const void* wrapper) { return binaries_.emplace_back(fat_binary{wrapper}); }
  void add_kernel(fat_binary& binary, const void* function, const std::string& name);
  void add_variable(fat_binary& binary, const void* symbol, const std::string& name);

  // These load it, and refuse it if it has no PTX to run. They throw if the address is unknown.
  [[nodiscard]] registered_kernel& kernel_at(const void* function);
  [[nodiscard]] allocation& variable_at(const void* symbol);
  void bind_managed_variables(fat_binary& binary);

  // Demangled.
  [[nodiscard]] std::string kernel_name(const void* function) const;

  // Variables get their first values again when they are next used.
  void reset();

 private:
  struct registered_variable {
    fat_binary* binary = nullptr;
    std::string name;
  };

  library& load(fat_binary& binary, const std::string& wanted);
  allocation& variable_named(fat_binary& binary, const std::string& name);
  [[noreturn]] void refuse_missing(const fat_binary& binary, const std::string& name) const;

  memory& global_;
  int architecture_;
  std::deque<fat_binary> binaries_;
  std::vector<std::unique_ptr<library>> libraries_;  // kept for good, since reports point into them
  std::map<const void*, registered_kernel> kernels_;
  std::map<const void*, registered_variable> variables_;
};

}  // namespace muster::check::runtime
