#pragma once

// What the sources that generate_exports.cmake writes have in common with the rest.

namespace muster::check::runtime {

// Null for a number that is no error code.
const char* error_name(int code);

// For each function of the real runtime that this one doesn't implement.
[[noreturn]] void refuse_call(const char* name);

}  // namespace muster::check::runtime
