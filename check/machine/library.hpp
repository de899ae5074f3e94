#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "check/machine/memory.hpp"
#include "check/ptx/module.hpp"

namespace muster::check {

struct kernel_code;

struct parameter_slot {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

struct kernel {
  const ptx::function* source = nullptr;  // has the name, the launch bounds and uses_clusters
  int target = 0;                         // its module's
  std::vector<parameter_slot> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint64_t static_shared_bytes = 0;
  std::uint64_t local_bytes = 0;
  std::shared_ptr<kernel_code> code;
};

// The modules of one fat binary, linked, with their variables in memory. It must outlive the checker's
// reports.
class library {
 public:
  // A function or a variable, and the module that defines it.
  struct symbol {
    const ptx::module* module = nullptr;
    const ptx::function* function = nullptr;
    const ptx::variable* variable = nullptr;
    allocation* memory = nullptr;  // of a global or constant variable
  };

  library(memory& global, std::vector<ptx::module> modules);

  // By mangled name; null if there is none. A kernel is decoded the first time it is asked for.
  [[nodiscard]] const kernel* find_kernel(const std::string& name);
  [[nodiscard]] allocation* find_variable(const std::string& name) const;

  // What a name means in a module, or in any of them if `user` is null.
  [[nodiscard]] const symbol* resolve(const ptx::module* user, const std::string& name) const;

  // What a pointer to a function or to a global or constant variable holds.
  [[nodiscard]] static std::uint64_t address_of(const symbol& target);

  // The functions that a call through a pointer may reach.
  [[nodiscard]] std::vector<const symbol*> address_taken_functions() const;

 private:
  void define(memory& global, const ptx::module& module);
  void initialise(const symbol& target) const;

  std::vector<ptx::module> modules_;
  std::multimap<std::string, symbol> symbols_;
  std::map<std::string, kernel> kernels_;
};

}  // namespace muster::check
