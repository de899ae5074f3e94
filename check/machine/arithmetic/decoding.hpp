#pragma once

// How each family of instructions reads a spelling and says what it means.

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "check/machine/arithmetic/loops.hpp"

namespace muster::check::operations {

// An instruction's modifiers. A decoder takes those it knows, and any left over refuse the instruction.
class spelling {
 public:
  explicit spelling(const ptx::instruction& instruction);

  bool take(std::string_view modifier);
  // Which of them was there.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  // Sets `flag` in how.variant if the modifier is there.
  void take_flag(std::string_view modifier, unsigned flag);
  // Sets how.rounds from rn, rz, rm or rp, and says whether one was there.
  bool take_rounding();
  [[nodiscard]] bool is_used_up() const { return modifiers_.empty(); }

  [[nodiscard]] bool is(std::string_view opcode) const { return instruction_->opcode == opcode; }
  [[nodiscard]] bool is(type only) const { return how.last_type == only; }
  // How many values the operand holds, with a vector or pair laid flat; 0 past the last.
  [[nodiscard]] std::size_t width_of_operand(std::size_t index) const;
  [[nodiscard]] std::size_t operand_count() const { return instruction_->operands.size(); }

  std::vector<type> types;
  settings how;

 private:
  const ptx::instruction* instruction_;
  std::vector<std::string_view> modifiers_;
};

constexpr source_type source_of(const number_type& number) {
  const auto bits = static_cast<std::uint8_t>(number.bits * number.count);
  if (!number.is_float() || number.bits < 32) return {bits};
  return {bits, number.bits == 32 ? literal::f32 : literal::f64};
}

inline constexpr source_type usual_source{};  // of the instruction's last type
inline constexpr source_type predicate_source{1};
inline constexpr source_type word32_source{32};
inline constexpr source_type steering_source{32, literal::integer, true};

// The default refuses the instruction.
struct meaning {
  loop lanes = {};
  spread spreads = spread::everywhere;
  std::array<source_type, most_sources> sources = {};
  bool reads_carry = false;
  bool writes_carry = false;
};

// Which last type an opcode's decoder is for.
enum class domain {
  integers,         // of 16 to 64 bits, and not packed
  packed_integers,  // those, and the 16x2 types
  bits,             // b16, b32 and b64
  word32,           // b32, u32 and s32
  logic,            // bits and predicates
  floats,           // f16 and bf16, packed or not, f32 and f64
  halves,           // f16 and bf16, packed or not
  registers,        // bits, integers, f32 and f64
  any,
};

struct opcode {
  std::string_view name;
  domain takes;
  meaning (*decode)(spelling&);
  std::size_t type_count = 1;  // 0 if the decoder checks it
};

// The decoder of an instruction that has no modifiers but its type.
template <auto Compute, spread Spreads = spread::everywhere>
meaning common(spelling& /*text*/) {
  return {vectorised<Compute>(), Spreads};
}

template <auto Compute, spread Spreads = spread::everywhere>
meaning rare(spelling& /*text*/) {
  return {plain<Compute>, Spreads};
}

std::span<const opcode> integer_opcodes();
std::span<const opcode> bit_opcodes();
std::span<const opcode> comparison_opcodes();
std::span<const opcode> float_opcodes();
std::span<const opcode> conversion_opcodes();
std::span<const opcode> video_opcodes();

}  // namespace muster::check::operations
