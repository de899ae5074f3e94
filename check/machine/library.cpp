#include "check/machine/library.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "check/machine/decode/decode.hpp"

namespace muster::check {
namespace {

memory_kind kind_of(const ptx::variable& variable) {
  if (variable.where == ptx::space::constant) return memory_kind::constant;
  return variable.is_managed ? memory_kind::managed : memory_kind::device;
}

bool is_visible(const library::symbol& target) {
  return target.function != nullptr ? target.function->is_visible : target.variable->is_visible;
}

}  // namespace

library::library(memory& global, std::vector<ptx::module> modules) : modules_(std::move(modules)) {
  for (const ptx::module& module : modules_) define(global, module);
  for (const auto& [name, target] : symbols_)
    if (target.memory != nullptr) initialise(target);
}

void library::define(memory& global, const ptx::module& module) {
  for (const ptx::function& function : module.functions)
    symbols_.emplace(function.name, symbol{.module = &module, .function = &function});
  for (const ptx::variable& variable : module.variables) {
    const bool is_shared = variable.where == ptx::space::shared;
    if (variable.is_extern && !(is_shared && variable.bytes == 0)) continue;
    const symbol* earlier = variable.is_visible ? resolve(&module, variable.name) : nullptr;
    if (earlier != nullptr) continue;  // a template's variable, which each module defines
    symbol made{.module = &module, .variable = &variable};
    if (!is_shared) {
      made.memory = &global.allocate(kind_of(variable), variable.bytes, "");
      made.memory->name = variable.name;
    }
    symbols_.emplace(variable.name, made);
  }
}

void library::initialise(const symbol& target) const {
  const storage& contents = target.memory->contents;
  contents.mark_known(0, contents.size());
  std::ranges::copy(target.variable->initial, contents.bytes());
  for (const ptx::relocation& entry : target.variable->relocations) {
    const symbol* pointee = resolve(target.module, entry.symbol);
    const std::uint64_t value = pointee == nullptr ? 0 : (address_of(*pointee) + entry.addend) >> entry.shift;
    std::memcpy(contents.bytes() + entry.offset, &value, entry.bytes);
  }
}

const kernel* library::find_kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
  const symbol* found = resolve(nullptr, name);
  if (found == nullptr || found->function == nullptr || !found->function->is_kernel) return nullptr;
  return &kernels_.emplace(name, decode_kernel(*this, *found)).first->second;
}

allocation* library::find_variable(const std::string& name) const {
  const symbol* found = resolve(nullptr, name);
  return found == nullptr ? nullptr : found->memory;
}

const library::symbol* library::resolve(const ptx::module* user, const std::string& name) const {
  const symbol* visible = nullptr;
  for (auto [entry, end] = symbols_.equal_range(name); entry != end; ++entry) {
    const symbol& candidate = entry->second;
    if (!is_visible(candidate) && (user == nullptr || candidate.module == user)) return &candidate;
    if (visible == nullptr && is_visible(candidate)) visible = &candidate;
  }
  return visible;
}

std::uint64_t library::address_of(const symbol& target) {
  return target.memory != nullptr ? target.memory->address : reinterpret_cast<std::uintptr_t>(&target);
}

std::vector<const library::symbol*> library::address_taken_functions() const {
  std::vector<const symbol*> taken;
  std::set<const symbol*> seen;
  const auto add = [&](const ptx::module& user, const std::string& name) {
    const symbol* found = resolve(&user, name);
    if (found != nullptr && found->function != nullptr && !found->function->is_kernel &&
        seen.insert(found).second)
      taken.push_back(found);
  };
  for (const ptx::module& module : modules_) {
    for (const ptx::variable& variable : module.variables)
      for (const ptx::relocation& entry : variable.relocations) add(module, entry.symbol);
    for (const ptx::function& function : module.functions)
      for (const ptx::instruction& step : function.body)
        if (step.opcode == "mov" && step.operands.size() == 2) add(module, step.operands[1].name);
  }
  return taken;
}

}  // namespace muster::check
