#include "check/runtime/kernels.hpp"

#include <fmt/core.h>

#include <cstring>
#include <span>

namespace muster::check::runtime {
namespace {

std::string to_text(const dimensions& size) { return fmt::format("({},{},{})", size[0], size[1], size[2]); }

void check_size(const char* name, const dimensions& size, std::span<const int, 3> most) {
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    if (size[axis] >= 1 && std::cmp_less_equal(size[axis], most[axis])) continue;
    throw api_error{cudaErrorInvalidValue, fmt::format("its {} is {}, and must be from (1,1,1) to ({},{},{})",
                                                       name, to_text(size), most[0], most[1], most[2])};
  }
}

void check_shape(const device_model& model, const launch& config) {
  check_size("grid", config.grid, model.properties().maxGridSize);
  check_size("block", config.block, model.properties().maxThreadsDim);
  if (const std::uint64_t most = model.most_threads(*config.entry); volume(config.block) > most)
    throw api_error{cudaErrorInvalidValue,
                    fmt::format("its block has {} threads, and may have {}", volume(config.block), most)};
  const dimensions& required = config.entry->source->required_threads;
  if (volume(required) != 0 && config.block != required)
    throw api_error{cudaErrorInvalidValue,
                    fmt::format("its block is {}, and must be {}", to_text(config.block), to_text(required))};
}

void apply_attribute(const context& gpu, const cudaLaunchAttribute& attribute, run_kernel& action) {
  const cudaLaunchAttributeValue& value = attribute.val;
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      action.is_cooperative = value.cooperative != 0;
      break;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      action.may_start_early = value.programmaticStreamSerializationAllowed != 0;
      break;
    case cudaLaunchAttributeClusterDimension:
      if (volume({value.clusterDim.x, value.clusterDim.y, value.clusterDim.z}) > 1)
        refuse_clusters(gpu, action.function);
      break;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      refuse(
          fmt::format("`{}` is launched with an event or a device-updatable node among its attributes, which "
                      "muster-check doesn't support. Leave that attribute out to check it.",
                      gpu.program.kernel_name(action.function)));
    default:  // the rest are hints about speed
      break;
  }
}

std::vector<std::uint8_t> pack_arguments(const kernel& code, void* const* arguments) {
  std::vector<std::uint8_t> packed(code.parameter_bytes);
  for (std::size_t index = 0; index < code.parameters.size(); ++index) {
    if (arguments == nullptr || arguments[index] == nullptr)
      throw api_error{cudaErrorInvalidValue, "an argument is missing"};
    std::memcpy(packed.data() + code.parameters[index].offset, arguments[index],
                code.parameters[index].bytes);
  }
  return packed;
}

}  // namespace

std::uint64_t most_dynamic_shared_bytes(const context& gpu, const registered_kernel& entry) {
  if (entry.most_dynamic_shared_bytes) return *entry.most_dynamic_shared_bytes;
  const std::uint64_t most = gpu.model.properties().sharedMemPerBlock;
  return most - std::min(most, entry.code->static_shared_bytes);
}

void refuse_clusters(const context& gpu, const void* function) {
  refuse(fmt::format(
      "`{}` uses thread block clusters, which muster-check doesn't support. Check a version of it "
      "that has none.",
      gpu.program.kernel_name(function)));
}

operation make_launch(context& gpu, const cudaLaunchConfig_t& config, const void* function,
                      void* const* arguments) {
  const registered_kernel& entry = gpu.program.kernel_at(function);
  if (entry.code->source->uses_clusters) refuse_clusters(gpu, function);

  run_kernel action{.config = {}, .function = function};
  require(config.numAttrs == 0 || config.attrs != nullptr);
  for (const cudaLaunchAttribute& attribute : std::span{config.attrs, config.numAttrs})
    apply_attribute(gpu, attribute, action);

  launch& made = action.config;
  made.entry = entry.code;
  made.grid = {config.gridDim.x, config.gridDim.y, config.gridDim.z};
  made.block = {config.blockDim.x, config.blockDim.y, config.blockDim.z};
  check_shape(gpu.model, made);

  if (const std::uint64_t most = most_dynamic_shared_bytes(gpu, entry); config.dynamicSmemBytes > most)
    throw api_error{cudaErrorInvalidValue,
                    fmt::format("it asks for {} bytes of dynamic shared memory, and its "
                                "cudaFuncAttributeMaxDynamicSharedMemorySize is {}",
                                config.dynamicSmemBytes, most)};
  made.dynamic_shared_bytes = static_cast<std::uint32_t>(config.dynamicSmemBytes);

  made.heap_bytes = gpu.made.limits.at(cudaLimitMallocHeapSize);
  made.most_resident_blocks =
      gpu.model.blocks_per_multiprocessor(*entry.code, volume(made.block), made.dynamic_shared_bytes) *
      gpu.chosen.multiprocessors;
  if (action.is_cooperative && volume(made.grid) > made.most_resident_blocks)
    throw api_error{cudaErrorCooperativeLaunchTooLarge,
                    fmt::format("it has {} blocks, and only {} can run at once", volume(made.grid),
                                made.most_resident_blocks)};

  made.parameters = pack_arguments(*entry.code, arguments);
  return {std::move(action)};
}

}  // namespace muster::check::runtime
