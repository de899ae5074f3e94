#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/report/finding.hpp"

namespace muster::check {

// The name itself if it isn't a mangled one.
std::string demangle(const std::string& name);

// A demangled name without its return type, template arguments and parameters: "cub::BlockScan::Sum".
std::string bare_name(std::string_view function);

// Whether a file is one of the CUDA toolkit's or CCCL's headers, or the host compiler's.
bool is_toolkit_file(std::string_view path);

// Whether a frame is library code: by its file or, with no line information, by its function's namespace.
bool is_toolkit(const frame& place);

// The frame to show first: the innermost that is the user's and has a line, or else the next best. An event
// without frames gives an empty one.
const frame& user_frame(const event& happened);

// Objects and offsets for this process's return addresses, leaving out the stand-in runtime's own.
std::vector<frame> host_frames(std::span<void* const> return_addresses);

}  // namespace muster::check
