// Loads, stores, atomics and conversions between address spaces.

#include <algorithm>
#include <charconv>

#include "check/machine/addresses.hpp"
#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

bool names_shared_space(const builder& out) {
  // A block that isn't in a cluster is a cluster of one.
  return out.has("shared") || out.has("shared::cta") || out.has("shared::cluster");
}

literal literal_type(const builder& out) {
  if (out.has("f32")) return literal::f32;
  return out.has("f64") ? literal::f64 : literal::integer;
}

memory_manner manner_of(const builder& out, access_kind kind) {
  memory_manner manner{.kind = kind};
  manner.acquires = out.has("acquire") || out.has("acq_rel");
  manner.releases = out.has("release") || out.has("acq_rel");
  manner.reaches_host = out.has("sys");
  manner.names_order = manner.acquires || manner.releases || out.has("relaxed");
  if (out.has("cta") || out.has("cluster")) manner.reach = scope::block;
  if (kind == access_kind::update || manner.names_order)
    manner.how = strength::atomic;
  else if (out.has("volatile"))
    manner.how = strength::is_volatile;
  else if (kind == access_kind::read && (out.has("cg") || out.has("cv")))
    manner.how = strength::uncached;
  return manner;
}

const ptx::operand& base_of(const ptx::operand& address) {
  if (address.kind != ptx::form::address || address.parts.size() != 1) throw refusal{};
  return address.parts[0];
}

// Most parameters are reached by name, which needs no address and no check at run time.
operation* emit_named_access(builder& out, const ptx::operand& address, const std::vector<slot>& results,
                             const std::vector<slot>& values) {
  const ptx::operand& name = base_of(address);
  operation shape;
  set_shape(out, shape);
  const std::uint64_t within = name.bits + address.bits;
  if (name.kind != ptx::form::variable || within % shape.element_bytes != 0) return nullptr;
  const std::uint64_t size = out.code().source->variables[name.index].bytes;
  if (within > size || shape.bytes() > size - within) return nullptr;

  if (const auto offset = out.place_in_parameters(name); offset && values.empty()) {
    operation& step = out.emit(action::load_parameter, results);
    step.offset = static_cast<std::int64_t>(*offset + within);
    return &step;
  }
  const auto place = out.place_in_frame(name);
  if (!place) return nullptr;
  operation& step = out.emit(values.empty() ? action::load_frame : action::store_frame, results, values);
  step.offset = static_cast<std::int64_t>(place->offset + within);
  step.is_outgoing = place->is_outgoing;
  return &step;
}

void decode_load_or_store(builder& out, access_kind kind) {
  const bool loads = kind == access_kind::read;
  std::vector<slot> results;
  std::vector<slot> values;
  for (const ptx::operand* part : flattened(out.operand(loads ? 0 : 1))) {
    if (loads)
      results.push_back(out.result(*part));
    else
      values.push_back(out.source(*part, literal_type(out)));
  }
  const ptx::operand& address = out.operand(loads ? 1 : 0);
  operation* step = emit_named_access(out, address, results, values);
  if (step == nullptr) step = &emit_access(out, address, results, values);
  set_shape(out, *step);
  step->manner = manner_of(out, kind);
  step->loads_padding = out.instruction().has_unused_bytes;
  if (step->elements != results.size() + values.size() || out.has("async")) throw refusal{};
}

void decode_atomic(builder& out, bool has_result) {
  const std::size_t address = has_result ? 1 : 0;
  std::vector<slot> results;
  std::vector<slot> values;
  if (has_result)
    for (const ptx::operand* part : flattened(out.operand(0))) results.push_back(out.result(*part));
  for (const ptx::operand* part : flattened(out.operand(address + 1)))
    values.push_back(out.source(*part, literal_type(out)));

  // A vector atomic is only atomic element by element.
  for (std::size_t element = 0; element < values.size(); ++element) {
    const slot replacement = out.has("cas") ? out.source(out.operand(address + 2)) : zero_slot;
    const slot result = element < results.size() ? results[element] : out.temporary();
    operation& step = emit_access(out, out.operand(address), {result}, {values[element], replacement});
    set_shape(out, step);
    step.elements = 1;
    step.offset += static_cast<std::int64_t>(element * step.element_bytes);
    step.manner = manner_of(out, access_kind::update);
    step.manner.swaps = out.has("cas") || out.has("exch");
    step.manner.compares = out.has("cas");
    step.manner.wraps = out.has("inc");
    step.combine = find_atomic(out.instruction(), false);
    step.combine_in_shared = find_atomic(out.instruction(), true);
    if (step.combine == nullptr || out.has("async")) throw refusal{};
  }
}

void decode_conversion(builder& out) {
  const slot from = out.source(out.operand(1));
  const slot to = out.result(out.operand(0));
  if (!names_shared_space(out))
    out.copy(to, from);
  else if (out.has("to"))
    out.compute<[](auto address, auto) { return address - shared_window.first; }>(to, from);
  else
    out.compute<[](auto address, auto) { return shared_window.first + (address & low_bits(32)); }>(
        to, from, zero_slot, spread::everywhere, 32);
}

template <const window& Window>
std::uint64_t lies_in(std::uint64_t address, std::uint64_t /*unused*/) {
  return Window.holds(address) ? 1 : 0;
}

std::uint64_t is_global(std::uint64_t address, std::uint64_t /*unused*/) {
  return shared_window.holds(address) || local_window.holds(address) || constant_window.holds(address) ? 0
                                                                                                       : 1;
}

void decode_space_test(builder& out) {
  const slot address = out.source(out.operand(1));
  const slot answer = out.result(out.operand(0));
  if (names_shared_space(out))
    out.compute<lies_in<shared_window>>(answer, address);
  else if (out.has("local"))
    out.compute<lies_in<local_window>>(answer, address);
  else if (out.has("const"))
    out.compute<lies_in<constant_window>>(answer, address);
  else if (out.has("global"))
    out.compute<is_global>(answer, address);
  else
    out.compute<lies_in<parameter_window>>(answer, address);
}

}  // namespace

void set_shape(const builder& out, operation& step) {
  for (const std::string& modifier : out.instruction().modifiers) {
    const std::size_t digits = modifier.starts_with("bf") ? 2 : 1;
    unsigned number = 0;
    if (std::from_chars(modifier.data() + digits, modifier.data() + modifier.size(), number).ec !=
        std::errc{})
      continue;
    if (modifier[0] == 'v') {
      step.elements = number;
    } else if (std::string_view{"busf"}.find(modifier[0]) != std::string_view::npos) {
      step.element_bytes = number / 8 * (modifier.ends_with("x2") ? 2 : 1);
      step.is_signed = modifier[0] == 's';
    }
  }
  constexpr unsigned widest = 16;
  if (!std::has_single_bit(step.bytes()) || step.element_bytes > bytes_per_row || step.bytes() > widest)
    throw refusal{};
}

operation& emit_access(builder& out, const ptx::operand& address, const std::vector<slot>& results,
                       std::vector<slot> values) {
  values.insert(values.begin(), out.source(base_of(address)));
  operation& step = out.emit(action::access, results, values);
  step.offset = static_cast<std::int64_t>(address.bits);
  step.in_shared_space = names_shared_space(out);
  step.may_be_local = !step.in_shared_space && !out.has("global") && !out.has("const");
  return step;
}

bool decode_memory(builder& out) {
  const std::string& opcode = out.instruction().opcode;
  if (opcode == "ld" || opcode == "ldu")
    decode_load_or_store(out, access_kind::read);
  else if (opcode == "st")
    decode_load_or_store(out, access_kind::write);
  else if (opcode == "atom" || opcode == "red")
    decode_atomic(out, opcode == "atom");
  else if (opcode == "cvta")
    decode_conversion(out);
  else if (opcode == "isspacep")
    decode_space_test(out);
  else if (opcode == "createpolicy")
    out.copy(out.result(out.operand(0)), zero_slot);
  else  // hints to the caches do nothing
    return opcode == "prefetch" || opcode == "prefetchu" || opcode == "applypriority";
  return true;
}

}  // namespace muster::check
