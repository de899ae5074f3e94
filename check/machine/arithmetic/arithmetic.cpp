#include "check/machine/arithmetic/arithmetic.hpp"

#include <algorithm>

#include "check/machine/arithmetic/decoding.hpp"
#include "check/machine/arithmetic/floats.hpp"

namespace muster::check::operations {

bool has_wide_vectors() {
#ifdef __x86_64__
  __builtin_cpu_init();  // a program may launch a kernel from a constructor that runs before libgcc's
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

[[MUSTER_WIDE_VECTORS]] void copy_lanes(lane_mask lanes, const row& __restrict from, row& __restrict to) {
  static constexpr row lane_bits = [] {
    row bits{};
    for (int lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
    return bits;
  }();
  for (int lane = 0; lane < warp_size; ++lane) {
    to[lane] = blend(mask_if((lanes & lane_bits[lane]) == 0), to[lane], from[lane]);
  }
}

spelling::spelling(const ptx::instruction& instruction) : instruction_(&instruction) {
  for (const std::string_view modifier : instruction.modifiers) {
    const auto* named = std::ranges::find(number_types, modifier, &number_type::name);
    if (named == number_types.end()) {
      modifiers_.push_back(modifier);
    } else {
      types.push_back(static_cast<type>(named - number_types.begin()));
    }
  }
  if (types.empty()) return;
  how.first_type = types.front();
  how.last_type = types.back();
}

bool spelling::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::optional<unsigned> spelling::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (unsigned index = 0; index < modifiers.size(); ++index) {
    if (take(std::data(modifiers)[index])) return index;
  }
  return std::nullopt;
}

void spelling::take_flag(std::string_view modifier, unsigned flag) {
  if (take(modifier)) how.variant |= flag;
}

bool spelling::take_rounding() {
  const auto mode = take_one_of({"rn", "rz", "rm", "rp"});
  if (mode) how.rounds = static_cast<rounding>(*mode);
  return mode.has_value();
}

std::size_t spelling::width_of_operand(std::size_t index) const {
  if (index >= operand_count()) return 0;
  const ptx::operand& operand = instruction_->operands[index];
  return operand.kind == ptx::form::vector || operand.kind == ptx::form::pair ? operand.parts.size() : 1;
}

namespace {

bool is_in(domain takes, type which) {
  const number_type& number = describe(which);
  const bool is_integer = number.is_integer() && number.bits >= 16;
  const bool is_bits = number.kind == family::untyped;
  switch (takes) {
    case domain::integers:
      return is_integer && number.count == 1;
    case domain::packed_integers:
      return is_integer;
    case domain::bits:
      return is_bits;
    case domain::word32:
      return number.bits == 32 && !number.is_float();
    case domain::logic:
      return is_bits || which == type::pred;
    case domain::floats:
      return number.is_float() && number.bits % 16 == 0;
    case domain::halves:
      return number.is_float() && number.bits == 16;
    case domain::registers:
      return is_bits || (is_integer && number.count == 1) || which == type::f32 || which == type::f64;
    case domain::any:
      break;
  }
  return true;
}

// A video instruction's `%r1.b0`, which nothing here implements.
bool selects_a_part(const ptx::operand& operand) {
  return operand.kind == ptx::form::reg && !operand.name.empty();
}

bool fits_operands(const meaning& decoded, const spelling& text) {
  std::size_t sources = decoded.reads_carry ? 1 : 0;
  for (std::size_t index = 1; index < text.operand_count(); ++index) sources += text.width_of_operand(index);
  const std::size_t results = text.width_of_operand(0) + (decoded.writes_carry ? 1 : 0);
  return results == decoded.lanes.results && sources == decoded.lanes.sources;
}

std::optional<arithmetic> decode(const opcode& entry, spelling text) {
  if (text.types.empty() || !is_in(entry.takes, text.how.last_type)) return std::nullopt;
  if (entry.type_count != 0 && entry.type_count != text.types.size()) return std::nullopt;
  const meaning decoded = entry.decode(text);
  if (decoded.lanes.run == nullptr || !text.is_used_up() || !fits_operands(decoded, text))
    return std::nullopt;

  arithmetic found{.run = decoded.lanes.run,
                   .options = std::bit_cast<std::uint32_t>(text.how),
                   .spreads = decoded.spreads,
                   .results = decoded.lanes.results,
                   .sources = decoded.lanes.sources,
                   .reads_carry = decoded.reads_carry,
                   .writes_carry = decoded.writes_carry};
  for (int index = 0; index < found.sources; ++index) {
    const source_type given = decoded.sources[index];
    found.source_types[index] = given.bits == usual_source.bits ? source_of(text.how.from()) : given;
  }
  if (found.reads_carry) found.source_types[found.sources - 1] = predicate_source;
  return found;
}

}  // namespace
}  // namespace muster::check::operations

namespace muster::check {

std::optional<arithmetic> find_arithmetic(const ptx::instruction& instruction) {
  using namespace operations;
  if (std::ranges::any_of(instruction.operands, selects_a_part)) return std::nullopt;
  for (const auto opcodes : {integer_opcodes(), bit_opcodes(), comparison_opcodes(), float_opcodes(),
                             conversion_opcodes(), video_opcodes()}) {
    for (const opcode& entry : opcodes) {
      if (entry.name != instruction.opcode) continue;
      if (auto found = decode(entry, spelling(instruction))) return found;
    }
  }
  return std::nullopt;
}

float float_of_half(std::uint16_t bits) {
  return static_cast<float>(operations::value_of(describe(operations::type::f16), bits));
}

}  // namespace muster::check
