#pragma once

// Turns operands into slots and collects a function's operations. What each opcode means is in the files
// beside it.

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/machine/decode/kernel_builder.hpp"

namespace muster::check {

struct frame_place {
  std::uint32_t offset = 0;
  bool is_outgoing = false;
};

class builder {
 public:
  builder(kernel_builder& whole, function_code& code);

  [[nodiscard]] kernel_builder& whole() const { return whole_; }
  [[nodiscard]] const function_code& code() const { return code_; }
  [[nodiscard]] std::size_t registers() const { return registers_; }

  // These are about the instruction that was last begun.
  void begin(std::uint32_t index);
  [[nodiscard]] const ptx::instruction& instruction() const { return code_.source->body[index_]; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] const ptx::operand& operand(std::size_t index) const;
  [[nodiscard]] std::size_t operands() const { return instruction().operands.size(); }
  void refuse(const std::string& feature);  // in place of what was emitted for it

  slot source(const ptx::operand& from, literal reads = literal::integer);
  slot result(const ptx::operand& to);
  slot constant(std::uint64_t value);
  slot temporary() { return static_cast<slot>(registers_++); }

  // Where a local variable or a parameter of a call is, and where a kernel's parameter is.
  [[nodiscard]] std::optional<frame_place> place_in_frame(const ptx::operand& name) const;
  [[nodiscard]] std::optional<std::uint32_t> place_in_parameters(const ptx::operand& name) const;

  // The operation has the instruction's guard. The reference lasts until the next is emitted.
  operation& emit(action does, const std::vector<slot>& results = {}, const std::vector<slot>& sources = {});

  // Emits `to = Function(a, b)` for each lane.
  template <auto Function>
  slot compute(slot to, slot a, slot b = zero_slot, spread spreads = spread::everywhere,
               std::uint8_t bits = 64) {
    operation& step = emit(action::compute, {to}, {a, b});
    step.math.spreads = spreads;
    step.math.source_types.fill({.bits = bits});
    step.math.run = [](const lane_operands& at) {
      for_lanes(at.lanes, [&](int lane) {
        (*at.results[0])[lane] = Function((*at.sources[0])[lane], (*at.sources[1])[lane]);
      });
    };
    return to;
  }
  slot copy(slot to, slot from);

 private:
  void lay_out_frame();
  std::uint32_t lay_out(const std::vector<std::uint32_t>& variables, std::uint32_t offset, bool is_outgoing);
  slot address(const ptx::operand& name);
  slot special_register(const std::string& name);

  kernel_builder& whole_;
  function_code& code_;
  std::size_t registers_;
  std::map<std::uint32_t, frame_place> places_;  // by variable
  std::uint32_t index_ = 0;
  std::size_t first_emitted_ = 0;
};

// The parts of a vector or a pair, or else the operand itself.
std::vector<const ptx::operand*> flattened(const ptx::operand& whole);

// Each returns whether the instruction was one of its kind.
bool decode_memory(builder& out);
bool decode_asynchronous(builder& out);
bool decode_image(builder& out);
bool decode_synchronisation(builder& out);
bool decode_control(builder& out);

// Emits an access to `[address]`, in the space that the instruction names.
operation& emit_access(builder& out, const ptx::operand& address, const std::vector<slot>& results,
                       std::vector<slot> values);

// Sets the element's size and signedness and their number, from the modifiers.
void set_shape(const builder& out, operation& step);

}  // namespace muster::check
