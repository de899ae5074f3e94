#pragma once

#include <memory>

#include "muster/context.hpp"
#include "options.hpp"

namespace muster::cli {

// The CPU or the GPU that --device comes to. Only auto falls back to the CPU.
device_choice settled(const device_choice& choice);

// For a settled choice. Sync the context before another thread takes it over.
std::unique_ptr<context> open_device(const device_choice& choice, int threads);

// Why cuda_devices is empty.
const char* why_no_gpu();

}  // namespace muster::cli
