#pragma once

// What to tell someone whose program needs a part of CUDA that muster-check has no stand-in for.

#include <optional>
#include <string>
#include <string_view>

namespace muster::check {

// By the file's name. Nothing for a library that is no obstacle.
std::optional<std::string> refusal_of_library(std::string_view path);

// `call` is the name of a function of the driver or of NVRTC.
std::string refusal_of_driver_call(std::string_view call);

// For a program or a library that has a real runtime inside it.
std::string refusal_of_own_runtime(std::string_view path);

}  // namespace muster::check
