#include "check/machine/decode/builder.hpp"

#include <algorithm>
#include <bit>

#include "check/machine/addresses.hpp"

namespace muster::check {
namespace {

std::uint64_t literal_bits(const ptx::operand& from, literal reads) {
  const bool is_exact = reads == literal::integer || (reads == literal::f32 && from.kind == ptx::form::f32) ||
                        (reads == literal::f64 && from.kind == ptx::form::f64);
  if (is_exact) return from.bits;
  auto value = static_cast<double>(static_cast<std::int64_t>(from.bits));
  if (from.kind == ptx::form::f32) value = std::bit_cast<float>(static_cast<std::uint32_t>(from.bits));
  if (from.kind == ptx::form::f64) value = std::bit_cast<double>(from.bits);
  return reads == literal::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                               : std::bit_cast<std::uint64_t>(value);
}

std::vector<std::uint32_t> variables_in(const ptx::operand& list) {
  std::vector<std::uint32_t> variables;
  for (const ptx::operand& part : list.parts)
    if (part.kind == ptx::form::variable) variables.push_back(part.index);
  return variables;
}

template <class Value>
row row_of(Value value) {
  row values;
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = value(lane);
  return values;
}

}  // namespace

builder::builder(kernel_builder& whole, function_code& code)
    : whole_(whole), code_(code), registers_(code.source->register_bits.size()) {
  lay_out_frame();
}

void builder::lay_out_frame() {
  const ptx::function& function = *code_.source;
  if (!function.is_kernel)
    code_.end_parameter_byte = lay_out(function.parameters, lay_out(function.results, 0, false), false);
  code_.first_local_byte = code_.end_parameter_byte = round_up(code_.end_parameter_byte, bytes_per_row);
  std::vector<std::uint32_t> locals;
  for (std::uint32_t index = 0; index < function.variables.size(); ++index)
    if (function.variables[index].where == ptx::space::local) locals.push_back(index);
  code_.end_local_byte = lay_out(locals, code_.first_local_byte, false);
  for (const ptx::instruction& step : function.body) {
    if (step.opcode != "call") continue;
    const std::uint32_t end =
        lay_out(variables_in(step.operands[2]), lay_out(variables_in(step.operands[0]), 0, true), true);
    code_.outgoing_rows = std::max(code_.outgoing_rows, (end + bytes_per_row - 1) / bytes_per_row);
  }
}

std::uint32_t builder::lay_out(const std::vector<std::uint32_t>& variables, std::uint32_t offset,
                               bool is_outgoing) {
  for (const std::uint32_t index : variables) {
    const ptx::variable& variable = code_.source->variables[index];
    offset = round_up(offset, std::max(variable.alignment, bytes_per_row));
    if (offset + variable.bytes > plot_bytes / 2) continue;  // more than a GPU allows, so using it is refused
    places_[index] = {offset, is_outgoing};
    offset += variable.bytes;
  }
  return offset;
}

void builder::begin(std::uint32_t index) {
  index_ = index;
  first_emitted_ = code_.operations.size();
}

bool builder::has(std::string_view modifier) const {
  return std::ranges::find(instruction().modifiers, modifier) != instruction().modifiers.end();
}

const ptx::operand& builder::operand(std::size_t index) const {
  if (index >= operands()) throw refusal{};
  return instruction().operands[index];
}

void builder::refuse(const std::string& feature) {
  std::string spelling = instruction().opcode;
  for (const std::string& modifier : instruction().modifiers) spelling += '.' + modifier;
  code_.operations.resize(first_emitted_);
  emit(action::unsupported).target = code_.refusals.size();
  code_.refusals.push_back(feature.empty() ? "the instruction `" + spelling + "`"
                                           : feature + " (`" + spelling + "`)");
}

slot builder::source(const ptx::operand& from, literal reads) {
  switch (from.kind) {
    case ptx::form::reg: {
      const auto value = static_cast<slot>(from.index);
      if (!from.negated || code_.source->register_bits[from.index] != 1) return value;
      return compute<[](auto a, auto) { return ~a & 1; }>(temporary(), value, zero_slot, spread::in_place, 1);
    }
    case ptx::form::integer:
    case ptx::form::f32:
    case ptx::form::f64:
      return constant(literal_bits(from, reads));
    case ptx::form::variable:
    case ptx::form::symbol:
      return address(from);
    case ptx::form::special:
      return special_register(from.name);
    case ptx::form::sink:
      return zero_slot;
    default:
      throw refusal{};
  }
}

slot builder::result(const ptx::operand& to) {
  if (to.kind == ptx::form::sink) return temporary();
  if (to.kind != ptx::form::reg || code_.source->register_bits[to.index] > 64) throw refusal{};
  return static_cast<slot>(to.index);
}

slot builder::constant(std::uint64_t value) {
  return whole_.constant(row_of([&](int) { return value; }));
}

slot builder::copy(slot to, slot from) {
  return compute<[](auto a, auto) { return a; }>(to, from, zero_slot, spread::moved);
}

std::optional<frame_place> builder::place_in_frame(const ptx::operand& name) const {
  const auto found = name.kind == ptx::form::variable ? places_.find(name.index) : places_.end();
  if (found == places_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::uint32_t> builder::place_in_parameters(const ptx::operand& name) const {
  const std::vector<std::uint32_t>& parameters = code_.source->parameters;
  const auto found = std::ranges::find(parameters, name.index);
  if (!code_.source->is_kernel || name.kind != ptx::form::variable || found == parameters.end())
    return std::nullopt;
  return whole_.made().parameters[found - parameters.begin()].offset;
}

slot builder::address(const ptx::operand& name) {
  if (const auto offset = place_in_parameters(name))
    return constant(parameter_window.first + start_of_plot(0) + *offset + name.bits);
  if (const auto place = place_in_frame(name); place && !place->is_outgoing) {
    code_.first_local_byte = std::min(code_.first_local_byte, place->offset);
    const slot value = temporary();
    emit(action::local_address, {value}).offset = static_cast<std::int64_t>(place->offset + name.bits);
    return value;
  }
  const ptx::variable* variable = nullptr;
  if (name.kind == ptx::form::variable) {
    variable = &code_.source->variables[name.index];
  } else {
    const library::symbol* found = whole_.linked().resolve(code_.module, name.name);
    if (found == nullptr) throw refusal{"`" + name.name + "`, which has no definition in PTX"};
    if (found->function != nullptr || found->memory != nullptr)
      return constant(library::address_of(*found) + name.bits);
    variable = found->variable;
  }
  if (variable->where != ptx::space::shared) throw refusal{"the address of `" + variable->name + "`"};
  return constant(whole_.shared_address(*variable) + name.bits);
}

slot builder::special_register(const std::string& name) {
  // Never destroyed, since a static destructor may launch a kernel.
  static const auto& varying =
      *new std::map<std::string_view, special>{{"%tid.x", special::thread_x},
                                               {"%tid.y", special::thread_y},
                                               {"%tid.z", special::thread_z},
                                               {"%ctaid.x", special::block_x},
                                               {"%ctaid.y", special::block_y},
                                               {"%ctaid.z", special::block_z},
                                               {"%ntid.x", special::block_size_x},
                                               {"%ntid.y", special::block_size_y},
                                               {"%ntid.z", special::block_size_z},
                                               {"%nctaid.x", special::grid_size_x},
                                               {"%nctaid.y", special::grid_size_y},
                                               {"%nctaid.z", special::grid_size_z},
                                               {"%warpid", special::warp},
                                               {"%clock", special::clock},
                                               {"%clock64", special::clock},
                                               {"%globaltimer", special::clock},
                                               {"%globaltimer_lo", special::clock},
                                               {"%smid", special::multiprocessor},
                                               {"%nsmid", special::multiprocessors},
                                               {"%dynamic_smem_size", special::dynamic_shared_bytes},
                                               {"%total_smem_size", special::all_shared_bytes},
                                               {"%envreg1", special::workspace_high},
                                               {"%envreg2", special::workspace_low}};
  static const auto& fixed = *new std::map<std::string_view, row>{
      {"%laneid", row_of([](int lane) { return lane; })},
      {"%lanemask_eq", row_of([](int lane) { return lane_bit(lane); })},
      {"%lanemask_lt", row_of([](int lane) { return lane_bit(lane) - 1; })},
      {"%lanemask_le", row_of([](int lane) { return 2 * lane_bit(lane) - 1; })},
      {"%lanemask_gt", row_of([](int lane) { return ~(2 * lane_bit(lane) - 1); })},
      {"%lanemask_ge", row_of([](int lane) { return ~(lane_bit(lane) - 1); })},
      {"%nwarpid", row_of([](int) { return 64; })},
      {"%gridid", row_of([](int) { return 1; })}};

  if (const auto found = fixed.find(name); found != fixed.end()) return whole_.constant(found->second);
  if (name.starts_with("%reserved_smem_offset_")) return constant(whole_.reserved_shared_address());
  if (name.find("cluster") != std::string::npos) throw refusal{"thread block clusters"};
  const auto found = varying.find(name);
  if (found == varying.end()) throw refusal{"the special register " + name};
  const slot value = temporary();
  const std::string& file = code_.module->files[code_.module->positions[instruction().position].file];
  const bool is_back_off = found->second == special::clock && file.find("/cuda/std/") != std::string::npos;
  emit(action::read_special, {value}).reads = is_back_off ? special::back_off_clock : found->second;
  return value;
}

operation& builder::emit(action does, const std::vector<slot>& results, const std::vector<slot>& sources) {
  if (results.size() > most_results || sources.size() > most_sources) throw refusal{};
  const bool is_first = code_.operations.size() == first_emitted_;
  operation& step = code_.operations.emplace_back();
  step.does = does;
  step.weight = is_first ? 1 : 0;
  step.instruction = index_;
  step.result_count = results.size();
  step.source_count = sources.size();
  std::ranges::copy(results, step.results.begin());
  std::ranges::copy(sources, step.sources.begin());
  if (index_ < code_.source->body.size() && instruction().guard.kind == ptx::form::reg) {
    step.is_guarded = true;
    step.guard_is_negated = instruction().guard.negated;
    step.guard = static_cast<slot>(instruction().guard.index);
  }
  return step;
}

std::vector<const ptx::operand*> flattened(const ptx::operand& whole) {
  if (whole.kind != ptx::form::vector && whole.kind != ptx::form::pair) return {&whole};
  std::vector<const ptx::operand*> parts;
  parts.reserve(whole.parts.size());
  for (const ptx::operand& part : whole.parts) parts.push_back(&part);
  return parts;
}

}  // namespace muster::check
