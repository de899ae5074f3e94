#include "check/detectors/constants.hpp"

#include <algorithm>

namespace muster::check {
namespace {

// The one instruction that sets a register or a call's parameter, or null.
const ptx::instruction* only_writer(const ptx::function& function, const ptx::operand& target) {
  const ptx::instruction* writer = nullptr;
  for (const ptx::instruction& step : function.body) {
    if (step.operands.size() < 2) continue;
    const bool stores =
        step.opcode == "st" && target.kind == ptx::form::variable && !step.operands[0].parts.empty();
    const ptx::operand& written = stores ? step.operands[0].parts[0] : step.operands[0];
    if (written.kind != target.kind || written.index != target.index) continue;
    if (writer != nullptr) return nullptr;
    writer = &step;
  }
  return writer;
}

const ptx::instruction& instruction_at(const site& place) {
  return place.path->function->source->body[place.step().instruction];
}

}  // namespace

bool has_constant_last_operand(site place) {
  constexpr int longest_trail = 64;
  const ptx::operand* value = &instruction_at(place).operands.back();
  for (int steps = 0; steps < longest_trail && value->kind != ptx::form::integer; ++steps) {
    const ptx::function& function = *place.path->function->source;
    const ptx::instruction* writer = only_writer(function, *value);
    if (writer == nullptr) return false;
    value = &writer->operands[1];
    if (writer->opcode == "mov" || writer->opcode == "st") continue;
    if (writer->opcode != "ld" || function.is_kernel || value->parts.empty() ||
        value->parts[0].kind != ptx::form::variable)
      return false;

    const std::size_t number =
        std::ranges::find(function.parameters, value->parts[0].index) - function.parameters.begin();
    place = place.caller();
    const std::vector<ptx::operand>& arguments = instruction_at(place).operands[2].parts;
    if (number >= arguments.size()) return false;
    value = &arguments[number];
  }
  return value->kind == ptx::form::integer;
}

}  // namespace muster::check
