#pragma once

// Literals and constant expressions.

#include <cstdint>
#include <limits>

#include "check/ptx/lexer.hpp"
#include "check/ptx/module.hpp"

namespace muster::check::ptx {

struct constant {
  form kind = form::integer;  // or f32, or f64
  std::uint64_t bits = 0;
  bool is_unsigned = false;
};

double as_double(const constant& value);

// An expression with C's operators, in 64 bits. It may nest 64 deep.
constant parse_constant(lexer& tokens);

// An expression that must give an integer.
std::uint64_t parse_integer(lexer& tokens);

// One integer literal, no greater than `most`.
std::uint32_t parse_count(lexer& tokens, std::uint32_t most = std::numeric_limits<std::uint32_t>::max());

// What follows a name in `name+4`, `name+-4` or `name-4`; 0 if nothing does.
std::uint64_t parse_offset(lexer& tokens);

}  // namespace muster::check::ptx
