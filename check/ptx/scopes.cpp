#include "check/ptx/scopes.hpp"

#include <charconv>
#include <string>
#include <utility>

namespace muster::check::ptx {
namespace {

constexpr std::size_t deepest_scope = 256;

}  // namespace

void scopes::open() {
  if (stack_.size() == deepest_scope) tokens_.fail("scopes are nested too deeply");
  stack_.emplace_back();
}

void scopes::close() {
  const scope& closing = stack_.back();
  for (const jump& pending : closing.jumps) {
    const auto& [text, suffix] = pending.label;
    const auto label = closing.labels.find(suffix ? std::string(text) + std::to_string(*suffix) : text);
    if (label != closing.labels.end()) {
      operand& destination = target_.body[pending.instruction].operands.back();
      (destination.kind == form::list ? destination.parts[pending.part] : destination).index = label->second;
    } else if (stack_.size() > 1) {
      stack_[stack_.size() - 2].jumps.push_back(pending);
    } else {
      tokens_.fail_at(text, "undefined label");
    }
  }
  stack_.pop_back();
}

template <class Value>
void scopes::declare(by_name<Value>& names, std::string_view name, Value value) {
  if (!names.emplace(name, std::move(value)).second) tokens_.fail_at(name, "a second declaration of");
}

void scopes::declare_register(std::string_view name, element_type type) {
  declare(stack_.back().names, name, {form::reg, type});
}

void scopes::declare_registers(std::string_view prefix, std::uint32_t count, element_type type) {
  declare(stack_.back().ranges, prefix, {count, type, {}});
}

void scopes::declare_variable(std::string_view name, std::uint32_t index) {
  declare(stack_.back().names, name, {form::variable, {}, index});
}

void scopes::declare_label(std::string_view name) {
  declare(stack_.back().labels, name, static_cast<std::uint32_t>(target_.body.size()));
}

void scopes::declare_jump_table(std::string_view name, std::vector<label_use> labels) {
  declare(stack_.back().jump_tables, name, std::move(labels));
}

scopes::meaning* scopes::find(scope& within, std::string_view name) {
  if (const auto known = within.names.find(name); known != within.names.end()) return &known->second;
  std::size_t split = name.size();
  while (split > 0 && name[split - 1] >= '0' && name[split - 1] <= '9') --split;
  std::uint32_t number = 0;
  if (std::from_chars(name.begin() + split, name.end(), number).ec != std::errc{}) return nullptr;
  const auto found = within.ranges.find(name.substr(0, split));
  if (found == within.ranges.end() || number >= found->second.count) return nullptr;
  register_range& range = found->second;
  return &range.used.try_emplace(number, meaning{form::reg, range.type}).first->second;
}

int scopes::resolve(std::string_view name, operand& result) {
  for (std::size_t level = stack_.size(); level > 0; --level) {
    meaning* const found = find(stack_[level - 1], name);
    if (found == nullptr) continue;
    if (found->index == unnumbered) {
      found->index = target_.register_bits.size();
      target_.register_bits.resize(found->index + found->type.lanes, found->type.bits);
    }
    result.kind = found->kind;
    result.index = found->index;
    return found->type.lanes;
  }
  return 0;
}

operand scopes::jump_to_label(std::string_view name) {
  stack_.back().jumps.push_back({{name, std::nullopt}, target_.body.size()});
  return operand_of(form::label);
}

operand scopes::jump_through_table(std::string_view name) {
  for (std::size_t level = stack_.size(); level > 0; --level) {
    const auto table = stack_[level - 1].jump_tables.find(name);
    if (table == stack_[level - 1].jump_tables.end()) continue;
    operand list = operand_of(form::list);
    for (const label_use& label : table->second) {
      tokens_.count_expansion(sizeof(operand) + sizeof(jump) + label.text.size());
      stack_.back().jumps.push_back({label, target_.body.size(), list.parts.size()});
      list.parts.push_back(operand_of(form::label));
    }
    return list;
  }
  tokens_.fail_at(name, "undefined jump table");
}

}  // namespace muster::check::ptx
