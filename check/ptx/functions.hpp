#pragma once

// Kernels and functions: their signatures and their bodies.

#include "check/ptx/lexer.hpp"
#include "check/ptx/line_table.hpp"
#include "check/ptx/module.hpp"

namespace muster::check::ptx {

// Parses what follows `.entry` or `.func` into `target`, and says whether there was a body.
bool parse_function(lexer& tokens, line_table& lines, function& target);

}  // namespace muster::check::ptx
