// Registration, which the compiler's own code calls before main, and kernels.

#include <fmt/core.h>

#include "check/runtime/kernels.hpp"

using namespace muster::check::runtime;

namespace {

fat_binary& binary_of(void** handle) { return *reinterpret_cast<fat_binary*>(handle); }

void submit_launch(context& gpu, const cudaLaunchConfig_t& config, const void* function, void** arguments) {
  const auto chosen = gpu.streams.use(config.stream);
  try {
    gpu.streams.submit(*chosen, make_launch(gpu, config, function, arguments));
  } catch (const api_error&) {
    if (chosen->capturing) chosen->capturing->is_invalidated = true;
    throw;
  }
}

// <<<>>> returns nothing, so a program can miss that its kernel never ran. The journal holds that against the
// run until the error is fetched.
void note_unseen(context& gpu, const void* function, const api_error& error) {
  const std::string message = fmt::format(
      "`{}` did not run, and the program never saw its {}: {}. Fix the launch, and call cudaGetLastError "
      "after it.",
      gpu.program.kernel_name(function), cudaGetErrorName(error.code),
      error.cause.empty() ? cudaGetErrorString(error.code) : error.cause);
  auto& unseen = gpu.unseen_errors[std::this_thread::get_id()];
  if (!unseen.contains(message))
    unseen[message] = {error.code, gpu.log.not_checked_for_now(event_here(message))};
}

void set_attribute(context& gpu, const void* function, cudaFuncAttribute which, int value) {
  registered_kernel& entry = gpu.program.kernel_at(function);
  if (which == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    require(value >= 0 &&
            entry.code->static_shared_bytes + value <= gpu.model.properties().sharedMemPerBlockOptin);
    entry.most_dynamic_shared_bytes = value;
  } else if (which == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    entry.shared_carveout = value;
  } else {
    require(which >= cudaFuncAttributeClusterDimMustBeSet && which < cudaFuncAttributeMax);
    if (value != 0) refuse_clusters(gpu, function);
  }
}

std::uint64_t occupancy(context& gpu, const void* function, int threads, std::uint64_t dynamic_shared_bytes) {
  const registered_kernel& entry = gpu.program.kernel_at(function);
  require(threads > 0);
  if (dynamic_shared_bytes > most_dynamic_shared_bytes(gpu, entry)) return 0;
  return gpu.model.blocks_per_multiprocessor(*entry.code, threads, dynamic_shared_bytes);
}

}  // namespace

// The toolkit declares these only to nvcc.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  fat_binary* binary = nullptr;
  answer([&](context& gpu) { binary = &gpu.program.add_binary(wrapper); }, needs::nothing);
  return reinterpret_cast<void**>(binary);
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

// Its kernels may still be pending, or be launched by a later destructor. The host's pointers may be
// unmapped.
void __cudaUnregisterFatBinary(void** handle) {
  answer([&](context&) { binary_of(handle).is_unregistered = true; }, needs::nothing);
}

void __cudaRegisterFunction(void** handle, const void* function, const char* /*device_function*/,
                            const char* name) {
  answer([&](context& gpu) { gpu.program.add_kernel(binary_of(handle), function, name); }, needs::nothing);
}

void __cudaRegisterVar(void** handle, const void* symbol, const char* /*device_address*/, const char* name) {
  answer([&](context& gpu) { gpu.program.add_variable(binary_of(handle), symbol, name); }, needs::nothing);
}

void __cudaRegisterManagedVar(void** handle, void** pointer, const char* /*device_address*/,
                              const char* name) {
  answer([&](context&) { binary_of(handle).managed[pointer] = name; }, needs::nothing);
}

// It may be called from a host function, which `answer` would turn down.
char __cudaInitModule(void** handle) {
  context& gpu = the_context();
  const std::scoped_lock lock{gpu.mutex};
  gpu.program.bind_managed_variables(binary_of(handle));
  return 1;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t handle) {
  return answer(
      [&](context& gpu) {
        gpu.pushed_launches[std::this_thread::get_id()].push_back(
            {grid, block, shared_bytes, handle, nullptr, 0});
      },
      needs::nothing);
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* handle) {
  return answer(
      [&](context& gpu) {
        auto& pushed = gpu.pushed_launches[std::this_thread::get_id()];
        require(!pushed.empty(), cudaErrorMissingConfiguration);
        *grid = pushed.back().gridDim;
        *block = pushed.back().blockDim;
        *shared_bytes = pushed.back().dynamicSmemBytes;
        *handle = pushed.back().stream;
        pushed.pop_back();
      },
      needs::nothing);
}

// A kernel's handle is its address on the host, so that every call takes either.
cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* function) {
  *handle = static_cast<cudaKernel_t>(const_cast<void*>(function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t function, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t handle) {
  return answer([&](context& gpu) {
    try {
      submit_launch(gpu, {grid, block, shared_bytes, handle, nullptr, 0}, function, arguments);
    } catch (const api_error& error) {
      note_unseen(gpu, function, error);
      throw;
    }
  });
}

}  // extern "C"

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return answer([&](context& gpu) {
    static_cast<void>(gpu.program.kernel_at(function));
    __cudaGetKernel(&given(handle), function);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  return answer([&](context& gpu) { submit_launch(gpu, given(config), function, arguments); });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t handle) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, handle, nullptr, 0};
  return cudaLaunchKernelExC(&config, function, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t handle) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, handle, &cooperative, 1};
  return cudaLaunchKernelExC(&config, function, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return answer([&](context& gpu) {
    const registered_kernel& entry = gpu.program.kernel_at(function);
    cudaFuncAttributes& result = given(attributes) = {};
    result.sharedSizeBytes = entry.code->static_shared_bytes;
    result.localSizeBytes = entry.code->local_bytes;
    result.maxThreadsPerBlock = static_cast<int>(gpu.model.most_threads(*entry.code));
    result.numRegs = registers_per_thread;
    result.ptxVersion = entry.code->target;
    result.binaryVersion = gpu.chosen.architecture;
    result.maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_shared_bytes(gpu, entry));
    result.preferredShmemCarveout = entry.shared_carveout;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute which, int value) {
  return answer([&](context& gpu) { set_attribute(gpu, function, which, value); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t function, cudaFuncAttribute which, int value,
                                            int device) {
  return answer([&](context& gpu) {
    require_device(device);
    set_attribute(gpu, function, which, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return answer([&](context& gpu) { static_cast<void>(gpu.program.kernel_at(function)); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return cudaFuncSetCacheConfig(function, cudaFuncCachePreferNone);
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return answer(
      [&](context& gpu) { given(name) = gpu.program.kernel_at(function).code->source->name.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return answer([&](context& gpu) {
    const auto& parameters = gpu.program.kernel_at(function).code->parameters;
    require(index < parameters.size());
    given(offset) = parameters[index].offset;
    store_if_asked(bytes, parameters[index].bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  return answer([&](context& gpu) {
    given(blocks) = static_cast<int>(occupancy(gpu, function, threads, shared_bytes));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
  return answer([&](context& gpu) {
    const auto fits = [&](std::uint64_t bytes) {
      return std::cmp_greater_equal(occupancy(gpu, function, threads, bytes), blocks);
    };
    require(blocks > 0 && fits(0));
    std::uint64_t most = 0;
    for (auto bit = std::bit_floor(gpu.model.properties().sharedMemPerBlockOptin); bit != 0; bit /= 2)
      if (fits(most + bit)) most += bit;
    given(shared_bytes) = most;
  });
}
