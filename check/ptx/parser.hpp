#pragma once

#include <string_view>

#include "check/ptx/module.hpp"

namespace muster::check::ptx {

// Any opcode is accepted. Every index in the result is in range. Throws damaged_input.
module parse(std::string_view text);

}  // namespace muster::check::ptx
