#pragma once

// The declarations of variables, parameters and registers.

#include <cstdint>
#include <optional>
#include <string_view>

#include "check/ptx/lexer.hpp"
#include "check/ptx/module.hpp"

namespace muster::check::ptx {

struct element_type {
  std::uint8_t bits = 0;   // 1 for a predicate
  std::uint8_t lanes = 1;  // 4 for .v4
  bool is_float = false;
};

// What the names of one declaration have in common.
struct specifiers {
  element_type type;
  std::uint32_t alignment = 0;  // or 0 for the type's own
  bool is_managed = false;
};

std::optional<space> space_named(std::string_view directive);

// All between the state space and the first name, such as `.align 8 .v2 .f32`.
specifiers parse_specifiers(lexer& tokens);

// A name, its dimensions and its initialiser. A variable has at most 16 dimensions and 2^40 bytes, of which
// only those up to the last initialiser are stored.
variable parse_variable(lexer& tokens, space where, const specifiers& common);

// The `(...)` after `.attribute`. Says whether it has `.managed`.
bool parse_attributes(lexer& tokens);

}  // namespace muster::check::ptx
