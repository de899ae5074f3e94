#pragma once

#include <memory>

#include "muster/context.hpp"
#include "options.hpp"

namespace muster::cli {

// The context that --device asks for. Only auto falls back to the CPU.
std::unique_ptr<context> open_device(const device_choice& choice, int threads);

// Why cuda_devices is empty.
const char* why_no_gpu();

}  // namespace muster::cli
