// Branches, calls and the ways for a thread to end.

#include <map>

#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

std::uint32_t label_of(const ptx::operand& name) {
  if (name.kind != ptx::form::label) throw refusal{};
  return name.index;
}

void decode_table_branch(builder& out) {
  const slot choice = out.source(out.operand(0));
  if (out.instruction().guard.kind != ptx::form::sink) throw refusal{};
  std::uint64_t index = 0;
  for (const ptx::operand& label : out.operand(1).parts) {
    const slot is_chosen = out.compute<[](auto a, auto b) { return (a & low_bits(32)) == b ? 1 : 0; }>(
        out.temporary(), choice, out.constant(index++), spread::equality, 32);
    operation& jump = out.emit(action::branch);
    jump.target = label_of(label);
    jump.is_guarded = true;
    jump.guard = is_chosen;
  }
  out.emit(action::trap);
}

void decode_call(builder& out) {
  const std::map<std::string_view, external> services{{"vprintf", external::print},
                                                      {"__assertfail", external::assert_failed},
                                                      {"malloc", external::allocate},
                                                      {"free", external::free}};
  for (const std::size_t list : {0, 2})
    for (const ptx::operand& part : out.operand(list).parts)
      if (!out.place_in_frame(part)) throw refusal{"a call that passes values in registers"};

  const ptx::operand& callee = out.operand(1);
  if (callee.kind == ptx::form::reg) {
    out.whole().include_address_taken_functions();
    out.emit(action::call, {}, {out.source(callee)});
    return;
  }
  const std::string& name = callee.name;
  const library::symbol* found = out.whole().linked().resolve(out.code().module, name);
  if (name.starts_with("__cudaCDP") || name.starts_with("cudaLaunchDevice") ||
      name.starts_with("cudaGetParameterBuffer"))
    throw refusal{"dynamic parallelism"};
  if (found != nullptr && found->function != nullptr) {
    const function_code& code = out.whole().function(*found);
    out.emit(action::call).callee = &code;
  } else if (const auto service = services.find(name); service != services.end()) {
    out.emit(action::call).service = service->second;
  } else {
    throw refusal{name.starts_with("cuda") ? "dynamic parallelism"
                                           : "`" + name + "`, which has no definition in PTX"};
  }
}

}  // namespace

bool decode_control(builder& out) {
  const std::string& opcode = out.instruction().opcode;
  if (opcode == "bra") {
    const std::uint32_t target = label_of(out.operand(0));
    out.emit(action::branch).target = target;
  } else if (opcode == "brx") {
    decode_table_branch(out);
  } else if (opcode == "call") {
    decode_call(out);
  } else if (opcode == "ret" || opcode == "exit") {
    out.emit(opcode == "exit" || out.code().source->is_kernel ? action::exit : action::leave);
  } else if (opcode == "trap" || opcode == "brkpt") {
    out.emit(action::trap);
  } else {
    return opcode == "nanosleep" || opcode == "pmevent";  // neither has an effect that a thread can see
  }
  return true;
}

}  // namespace muster::check
