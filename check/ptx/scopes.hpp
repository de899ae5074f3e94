#pragma once

// The names that one function declares, in its nested scopes.

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "check/ptx/declarations.hpp"
#include "check/ptx/lexer.hpp"
#include "check/ptx/module.hpp"

namespace muster::check::ptx {

inline operand operand_of(form kind) {
  operand result;
  result.kind = kind;
  return result;
}

// A label as a jump names it.
struct label_use {
  std::string_view text;                // where it is written
  std::optional<std::uint32_t> suffix;  // for one of the labels of `name<count>`
};

// Names must be tokens of the lexer. Scopes nest at most 256 deep.
class scopes {
 public:
  scopes(lexer& tokens, function& target) : tokens_(tokens), target_(target) {}

  void open();
  // Resolves the jumps to this scope's labels, and leaves the others to the scope around it.
  void close();
  [[nodiscard]] std::size_t depth() const { return stack_.size(); }

  void declare_register(std::string_view name, element_type type);
  void declare_registers(std::string_view prefix, std::uint32_t count, element_type type);
  void declare_variable(std::string_view name, std::uint32_t index);
  // Before the next instruction to be added to the body.
  void declare_label(std::string_view name);
  void declare_jump_table(std::string_view name, std::vector<label_use> labels);

  // Sets a register's or a variable's `kind` and `index`, and returns its number of lanes; or else returns 0.
  int resolve(std::string_view name, operand& result);

  // The last operand of the next instruction to be added. Its indices are set when their scope closes.
  operand jump_to_label(std::string_view name);
  operand jump_through_table(std::string_view name);

 private:
  template <class Value>
  using by_name = std::unordered_map<std::string_view, Value>;

  static constexpr std::uint32_t unnumbered = ~std::uint32_t{0};

  struct meaning {
    form kind = form::reg;  // or variable
    element_type type;      // of a register; a vector's lanes have consecutive numbers
    std::uint32_t index = unnumbered;
  };

  struct register_range {
    std::uint32_t count = 0;
    element_type type;
    std::unordered_map<std::uint32_t, meaning> used;
  };

  struct jump {
    label_use label;
    std::size_t instruction = 0;
    std::size_t part = 0;  // of a table
  };

  struct scope {
    by_name<meaning> names;
    by_name<register_range> ranges;
    by_name<std::uint32_t> labels;
    by_name<std::vector<label_use>> jump_tables;
    std::vector<jump> jumps;
  };

  template <class Value>
  void declare(by_name<Value>& names, std::string_view name, Value value);
  static meaning* find(scope& within, std::string_view name);

  lexer& tokens_;
  function& target_;
  std::vector<scope> stack_;
};

}  // namespace muster::check::ptx
