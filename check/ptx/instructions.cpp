#include "check/ptx/instructions.hpp"

#include <iterator>
#include <utility>

#include "check/ptx/constants.hpp"

namespace muster::check::ptx {

operand instruction_parser::parse_guard() {
  operand guard = parse_scalar();
  if (guard.kind != form::reg) tokens_.fail("a guard must be a register");
  return guard;
}

instruction instruction_parser::parse(std::string_view opcode) {
  modifiers_.clear();
  while (tokens_.at(token_kind::dotted)) modifiers_.push_back(tokens_.take().substr(1));

  operands_.clear();
  if (opcode == "call") {
    parse_call();
  } else if (opcode == "bra") {
    operands_.push_back(names_.jump_to_label(tokens_.take_name()));
  } else if (opcode == "brx") {
    operands_.push_back(parse_scalar());
    tokens_.expect(",");
    operands_.push_back(names_.jump_through_table(tokens_.take_name()));
  } else if (!tokens_.at(";")) {
    parse_operands();
  }
  tokens_.expect(";");

  instruction result;
  result.opcode = opcode;
  result.modifiers = std::vector<std::string>(modifiers_.begin(), modifiers_.end());
  result.operands.assign(std::make_move_iterator(operands_.begin()),
                         std::make_move_iterator(operands_.end()));
  return result;
}

void instruction_parser::parse_call() {
  const bool has_results = tokens_.accept("(");
  operands_.push_back(has_results ? parse_group(form::list, ")") : operand_of(form::list));
  if (has_results) tokens_.expect(",");

  operands_.push_back(parse_named());
  if (operands_.back().kind != form::symbol && operands_.back().kind != form::reg)
    tokens_.fail("a callee must be a function or a register");

  bool has_more = tokens_.accept(",");
  const bool has_arguments = has_more && tokens_.accept("(");
  operands_.push_back(has_arguments ? parse_group(form::list, ")") : operand_of(form::list));
  if (has_arguments) has_more = tokens_.accept(",");
  if (has_more) tokens_.take_name();  // the prototype, or the list of targets
}

void instruction_parser::parse_operands() {
  do operands_.push_back(parse_operand());
  while (tokens_.accept(","));
}

operand instruction_parser::parse_operand() {
  if (tokens_.accept("[")) return parse_address();
  operand first = parse_vector_or_scalar();
  if (!tokens_.accept("|")) return first;
  operand pair = operand_of(form::pair);
  pair.parts.push_back(std::move(first));
  pair.parts.push_back(parse_scalar());
  return pair;
}

operand instruction_parser::parse_address() {
  operand address = operand_of(form::address);
  operand& base = address.parts.emplace_back(parse_scalar());
  if (base.kind == form::reg)
    address.bits = parse_offset(tokens_);
  else if (base.kind == form::variable || base.kind == form::symbol)
    address.bits = std::exchange(base.bits, 0);
  else if (base.kind != form::integer)
    tokens_.fail("an address must start with a register, a variable or an integer");
  while (tokens_.accept(",")) address.parts.push_back(parse_vector_or_scalar());
  tokens_.expect("]");
  return address;
}

operand instruction_parser::parse_vector_or_scalar() {
  if (!tokens_.accept("{")) return parse_scalar();
  if (tokens_.at("}")) tokens_.fail_expecting("an operand");
  return parse_group(form::vector, "}");
}

operand instruction_parser::parse_group(form kind, std::string_view close) {
  operand group = operand_of(kind);
  while (!tokens_.accept(close)) {
    if (!group.parts.empty()) tokens_.expect(",");
    group.parts.push_back(parse_scalar());
  }
  return group;
}

bool instruction_parser::at_name() const { return tokens_.at(token_kind::word) && !tokens_.at("WARP_SZ"); }

operand instruction_parser::parse_scalar() {
  if (at_name()) return parse_named();
  if (tokens_.at("!") || tokens_.at("-")) {
    // The sign is either a register's, or the start of an expression.
    const lexer before_sign = tokens_;
    tokens_.take();
    if (at_name()) {
      operand result = parse_named();
      result.negated = true;
      return result;
    }
    tokens_ = before_sign;
  }
  if (tokens_.at(",") || tokens_.at(";")) tokens_.fail_expecting("an operand");
  const constant value = parse_constant(tokens_);
  operand result = operand_of(value.kind);
  result.bits = value.bits;
  return result;
}

operand instruction_parser::parse_named() {
  const std::string_view name = tokens_.take_name();
  operand result;
  if (name == "_") return result;
  const int lanes = names_.resolve(name, result);
  if (lanes == 0) {
    result.kind = name.starts_with('%') ? form::special : form::symbol;
    result.name = name;
  }
  if (result.kind == form::reg)
    parse_selector(result, lanes);
  else if (result.kind != form::special)
    result.bits = parse_offset(tokens_);
  else if (tokens_.at(token_kind::dotted))
    result.name += tokens_.take();
  return result;
}

// A vector register stands for the vector of its lanes, and `v.y` for one of them.
void instruction_parser::parse_selector(operand& result, int lanes) {
  if (tokens_.at(token_kind::dotted)) {
    const std::string_view selector = tokens_.take().substr(1);
    if (lanes == 1) {
      result.name = selector;
      return;
    }
    const std::size_t found = std::string_view("xyzwrgba").find(selector);
    if (selector.size() != 1 || found == std::string_view::npos || std::cmp_greater_equal(found % 4, lanes))
      tokens_.fail_at(selector, "the vector has no lane");
    result.index += found % 4;
  } else if (lanes > 1) {
    for (int lane = 0; lane < lanes; ++lane)
      result.parts.emplace_back(operand_of(form::reg)).index = result.index + lane;
    result.kind = form::vector;
    result.index = 0;
  }
}

}  // namespace muster::check::ptx
