#pragma once

#include "check/machine/device.hpp"

namespace muster::check {

// Whether the instruction's last operand is a literal in the source. With -G that takes following it through
// moves, and back through the calls that pass it down.
bool has_constant_last_operand(site place);

}  // namespace muster::check
