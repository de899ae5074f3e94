#include "check/runtime/registry.hpp"

#include <fmt/core.h>

#include <utility>

#include "check/ptx/fat_binary.hpp"
#include "check/ptx/parser.hpp"
#include "check/report/frames.hpp"

namespace muster::check::runtime {
namespace {

std::pair<int, bool> rank(const ptx::fat_entry& entry) { return {entry.architecture, entry.is_specific}; }

// The newest PTX that the device can run, of each container that has any.
std::vector<ptx::module> parse_modules(fat_binary& binary, int architecture) {
  std::vector<ptx::module> modules;
  for (const auto container : ptx::containers_of(binary.wrapper)) {
    std::optional<ptx::fat_entry> best;
    for (const ptx::fat_entry& entry : ptx::entries_of(container)) {
      if (!entry.is_ptx) continue;
      if (entry.architecture > architecture) {
        if (binary.unusable_architecture == 0 || entry.architecture < binary.unusable_architecture)
          binary.unusable_architecture = entry.architecture;
      } else if (!best || rank(entry) > rank(*best)) {
        best = entry;
      }
    }
    if (best) modules.push_back(ptx::parse(ptx::unpack(*best)));
  }
  return modules;
}

}  // namespace

// A library that was unloaded leaves its addresses to the next.
void registry::add_kernel(fat_binary& binary, const void* function, const std::string& name) {
  kernels_.insert_or_assign(function, registered_kernel{&binary, name});
}

void registry::add_variable(fat_binary& binary, const void* symbol, const std::string& name) {
  variables_.insert_or_assign(symbol, registered_variable{&binary, name});
}

library& registry::load(fat_binary& binary, const std::string& wanted) try {
  if (binary.loaded == nullptr) {
    libraries_.push_back(std::make_unique<library>(global_, parse_modules(binary, architecture_)));
    binary.loaded = libraries_.back().get();
  }
  return *binary.loaded;
} catch (const ptx::damaged_input& damage) {
  refuse(fmt::format("The device code that holds `{}` can't be read: {}. Rebuild the program with nvcc 13.",
                     demangle(wanted), damage.what()));
}

void registry::refuse_missing(const fat_binary& binary, const std::string& name) const {
  if (binary.unusable_architecture != 0)
    refuse(
        fmt::format("The PTX of `{0}` is for compute_{1}, which is newer than the simulated device. Rebuild "
                    "it with -gencode arch=compute_{2},code=compute_{2} as well.",
                    demangle(name), binary.unusable_architecture, architecture_));
  refuse(fmt::format(
      "`{0}` is machine code with no PTX. Rebuild it with -gencode "
      "arch=compute_{1},code=compute_{1} as well. A closed library such as cuBLAS can't be checked.",
      demangle(name), architecture_));
}

registered_kernel& registry::kernel_at(const void* function) {
  const auto found = kernels_.find(function);
  require(function != nullptr, cudaErrorInvalidDeviceFunction);
  require(found != kernels_.end(), cudaErrorInvalidResourceHandle);
  registered_kernel& entry = found->second;
  if (entry.code == nullptr) entry.code = load(*entry.binary, entry.name).find_kernel(entry.name);
  if (entry.code == nullptr) refuse_missing(*entry.binary, entry.name);
  return entry;
}

allocation& registry::variable_named(fat_binary& binary, const std::string& name) {
  allocation* variable = load(binary, name).find_variable(name);
  if (variable == nullptr) refuse_missing(binary, name);
  return *variable;
}

allocation& registry::variable_at(const void* symbol) {
  if (const auto found = variables_.find(symbol); found != variables_.end())
    return variable_named(*found->second.binary, found->second.name);
  // The host names a managed variable by its own address.
  allocation* managed = global_.find(address_of(symbol));
  require(managed != nullptr && managed->kind == memory_kind::managed && !managed->name.empty() &&
              managed->address == address_of(symbol),
          cudaErrorInvalidSymbol);
  return *managed;
}

void registry::bind_managed_variables(fat_binary& binary) {
  for (const auto& [pointer, name] : binary.managed)
    *pointer = pointer_to(variable_named(binary, name).address);
}

std::string registry::kernel_name(const void* function) const {
  const auto found = kernels_.find(function);
  return found == kernels_.end() ? "an unknown kernel" : demangle(found->second.name);
}

void registry::reset() {
  for (fat_binary& binary : binaries_) {
    const library* old = std::exchange(binary.loaded, nullptr);
    if (old == nullptr || binary.is_unregistered) continue;
    // Managed variables keep their values, as on an H100, and the host asks only once where they are.
    for (const auto& [pointer, name] : binary.managed)
      if (const allocation* kept = old->find_variable(name))
        variable_named(binary, name).contents.copy_from(0, kept->contents, 0, kept->size());
    bind_managed_variables(binary);
  }
  for (auto& [function, entry] : kernels_) entry = {entry.binary, entry.name};
}

}  // namespace muster::check::runtime
