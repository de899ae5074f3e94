#include "check/machine/decode/decode.hpp"

#include <algorithm>

#include "check/machine/addresses.hpp"
#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

bool decode_arithmetic(builder& out, slot carry) {
  const std::optional<arithmetic> math = find_arithmetic(out.instruction());
  if (!math) return false;
  std::vector<slot> results;
  std::vector<slot> sources;
  for (const ptx::operand* part : flattened(out.operand(0))) results.push_back(out.result(*part));
  for (std::size_t index = 1; index < out.operands(); ++index) {
    for (const ptx::operand* part : flattened(out.operand(index))) {
      if (sources.size() == most_sources) throw refusal{};
      sources.push_back(out.source(*part, math->source_types[sources.size()].reads));
    }
  }
  if (math->reads_carry) sources.push_back(carry);
  if (math->writes_carry) results.push_back(carry);
  out.emit(action::compute, results, sources).math = *math;
  return true;
}

std::string feature_of(const builder& out) {
  const std::string& opcode = out.instruction().opcode;
  for (const char* name : {"mma", "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix"})
    if (opcode == name) return "tensor cores";
  if (opcode == "mapa" || opcode == "getctarank" || out.has("cluster")) return "thread block clusters";
  if (opcode == "alloca" || opcode == "stacksave") return "alloca";
  return "";
}

void decode_instruction(builder& out, slot carry) {
  try {
    if (!(decode_memory(out) || decode_control(out) || decode_synchronisation(out) ||
          decode_asynchronous(out) || decode_image(out) || decode_arithmetic(out, carry)))
      out.refuse(feature_of(out));
  } catch (const refusal& reason) {
    out.refuse(reason.feature);
  }
}

void decode_function(kernel_builder& whole, function_code& code) {
  builder out{whole, code};
  const slot carry = out.temporary();
  const std::size_t instructions = code.source->body.size();
  std::vector<std::uint32_t> first_operation;
  for (std::uint32_t index = 0; index <= instructions; ++index) {
    first_operation.push_back(code.operations.size());
    out.begin(index);
    if (index < instructions) decode_instruction(out, carry);
  }
  out.emit(code.source->is_kernel ? action::exit : action::leave);  // for running off the end
  for (operation& step : code.operations)
    if (step.does == action::branch) step.target = first_operation[step.target];

  find_struct_copies(code);
  find_swap_seeds(code, out.registers());
  order_for_convergence(code);
  find_unwanted_reads(code, out.registers());
  assign_rows(code, out.registers());
}

}  // namespace

kernel decode_kernel(const library& linked, const library::symbol& entry) {
  kernel made;
  made.source = entry.function;
  made.target = entry.module->target;
  made.code = std::make_shared<kernel_code>();
  for (const std::uint32_t index : entry.function->parameters) {
    const ptx::variable& parameter = entry.function->variables[index];
    const auto offset = static_cast<std::uint32_t>(round_up(made.parameter_bytes, parameter.alignment));
    made.parameters.push_back({offset, static_cast<std::uint32_t>(parameter.bytes)});
    made.parameter_bytes = offset + parameter.bytes;
  }

  kernel_builder whole{linked, made};
  function_code& top = whole.function(entry);
  for (std::size_t next = 0; next < made.code->functions.size(); ++next)  // decoding one adds its callees
    decode_function(whole, made.code->functions[next]);
  made.local_bytes = top.end_local_byte;

  call_path& root = made.code->paths.emplace_back();
  root.function = &top;
  root.links.resize(top.operations.size());
  return made;
}

}  // namespace muster::check
