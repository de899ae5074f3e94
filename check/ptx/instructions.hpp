#pragma once

// Instructions and their operands.

#include <string_view>
#include <vector>

#include "check/ptx/lexer.hpp"
#include "check/ptx/module.hpp"
#include "check/ptx/scopes.hpp"

namespace muster::check::ptx {

class instruction_parser {
 public:
  instruction_parser(lexer& tokens, scopes& names) : tokens_(tokens), names_(names) {}

  // What follows an `@`.
  operand parse_guard();

  // From after the opcode to after the semicolon.
  instruction parse(std::string_view opcode);

 private:
  void parse_call();
  void parse_operands();
  operand parse_operand();
  operand parse_address();
  operand parse_vector_or_scalar();
  operand parse_group(form kind, std::string_view close);
  operand parse_scalar();
  operand parse_named();
  void parse_selector(operand& result, int lanes);
  [[nodiscard]] bool at_name() const;

  lexer& tokens_;
  scopes& names_;
  // Gathered here first, so that each instruction allocates once for each.
  std::vector<std::string_view> modifiers_;
  std::vector<operand> operands_;
};

}  // namespace muster::check::ptx
