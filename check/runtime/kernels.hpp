#pragma once

// Checks a launch as a GPU would.

#include "check/runtime/context.hpp"

namespace muster::check::runtime {

[[nodiscard]] std::uint64_t most_dynamic_shared_bytes(const context& gpu, const registered_kernel& entry);

[[noreturn]] void refuse_clusters(const context& gpu, const void* function);

// Copies the arguments. Throws the launch's error, with its cause.
[[nodiscard]] operation make_launch(context& gpu, const cudaLaunchConfig_t& config, const void* function,
                                    void* const* arguments);

}  // namespace muster::check::runtime
