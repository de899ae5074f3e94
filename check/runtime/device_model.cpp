#include "check/runtime/device_model.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <utility>

#include "check/runtime/heap.hpp"

#include "check/machine/addresses.hpp"

namespace muster::check::runtime {
namespace {

constexpr int kibibyte = 1024;

// The limits of one multiprocessor.
struct generation {
  int architecture;
  int threads;
  int blocks;
  int shared_bytes;
  int reserved_shared_bytes;  // for each block
};

constexpr std::array generations{
    generation{75, 1024, 16, 64 * kibibyte, 0},         generation{80, 2048, 32, 164 * kibibyte, kibibyte},
    generation{86, 1536, 16, 100 * kibibyte, kibibyte}, generation{87, 1536, 16, 164 * kibibyte, kibibyte},
    generation{89, 1536, 24, 100 * kibibyte, kibibyte}, generation{90, 2048, 32, 228 * kibibyte, kibibyte}};

generation generation_of(int architecture) {
  generation newest = generations.front();
  for (const generation& each : generations)
    if (each.architecture <= architecture) newest = each;
  return newest;
}

}  // namespace

device_model::device_model(const settings& chosen) {
  std::snprintf(properties_.name, sizeof properties_.name, "muster-check (compute capability %d.%d)",
                chosen.architecture / 10, chosen.architecture % 10);
  describe_execution(chosen);
  describe_memory();
  describe_images();
}

void device_model::describe_execution(const settings& chosen) {
  cudaDeviceProp& device = properties_;
  const generation limits = generation_of(chosen.architecture);
  set(cudaDevAttrComputeCapabilityMajor, device.major, chosen.architecture / 10);
  set(cudaDevAttrComputeCapabilityMinor, device.minor, chosen.architecture % 10);
  set(cudaDevAttrMultiProcessorCount, device.multiProcessorCount, chosen.multiprocessors);
  set(cudaDevAttrWarpSize, device.warpSize, 32);
  set(cudaDevAttrMaxThreadsPerBlock, device.maxThreadsPerBlock, 1024);
  set(cudaDevAttrMaxBlockDimX, device.maxThreadsDim[0], 1024);
  set(cudaDevAttrMaxBlockDimY, device.maxThreadsDim[1], 1024);
  set(cudaDevAttrMaxBlockDimZ, device.maxThreadsDim[2], 64);
  set(cudaDevAttrMaxGridDimX, device.maxGridSize[0], INT_MAX);
  set(cudaDevAttrMaxGridDimY, device.maxGridSize[1], 65535);
  set(cudaDevAttrMaxGridDimZ, device.maxGridSize[2], 65535);
  set(cudaDevAttrMaxRegistersPerBlock, device.regsPerBlock, 65536);
  set(cudaDevAttrMaxRegistersPerMultiprocessor, device.regsPerMultiprocessor, 65536);
  set(cudaDevAttrMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor, limits.threads);
  set(cudaDevAttrMaxBlocksPerMultiprocessor, device.maxBlocksPerMultiProcessor, limits.blocks);
  set(cudaDevAttrMaxSharedMemoryPerBlock, device.sharedMemPerBlock, 48 * kibibyte);
  set(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.sharedMemPerMultiprocessor, limits.shared_bytes);
  set(cudaDevAttrReservedSharedMemoryPerBlock, device.reservedSharedMemPerBlock,
      limits.reserved_shared_bytes);
  set(cudaDevAttrMaxSharedMemoryPerBlockOptin, device.sharedMemPerBlockOptin,
      limits.shared_bytes - limits.reserved_shared_bytes);
  set(cudaDevAttrConcurrentKernels, device.concurrentKernels, 1);
  set(cudaDevAttrCooperativeLaunch, device.cooperativeLaunch, 1);
  set(cudaDevAttrComputePreemptionSupported, device.computePreemptionSupported, 1);
  set(cudaDevAttrStreamPrioritiesSupported, device.streamPrioritiesSupported, 1);
  set(cudaDevAttrAsyncEngineCount, device.asyncEngineCount, 3);
  attributes_[cudaDevAttrGpuOverlap] = 1;
  attributes_[cudaDevAttrClockRate] = 1'980'000;
  attributes_[cudaDevAttrSingleToDoublePrecisionPerfRatio] = 2;
  attributes_[cudaDevAttrMemSyncDomainCount] = 1;
}

void device_model::describe_memory() {
  cudaDeviceProp& device = properties_;
  device.totalGlobalMem = device_bytes;
  set(cudaDevAttrTotalConstantMemory, device.totalConstMem, 64 * kibibyte);
  set(cudaDevAttrMaxPitch, device.memPitch, INT_MAX);
  set(cudaDevAttrGlobalMemoryBusWidth, device.memoryBusWidth, 5120);
  set(cudaDevAttrL2CacheSize, device.l2CacheSize, 50 * kibibyte * kibibyte);
  set(cudaDevAttrMaxPersistingL2CacheSize, device.persistingL2CacheMaxSize, 32'768'000);
  set(cudaDevAttrMaxAccessPolicyWindowSize, device.accessPolicyMaxWindowSize, 128 * kibibyte * kibibyte);
  set(cudaDevAttrGlobalL1CacheSupported, device.globalL1CacheSupported, 1);
  set(cudaDevAttrLocalL1CacheSupported, device.localL1CacheSupported, 1);
  set(cudaDevAttrUnifiedAddressing, device.unifiedAddressing, 1);
  set(cudaDevAttrCanMapHostMemory, device.canMapHostMemory, 1);
  set(cudaDevAttrHostRegisterSupported, device.hostRegisterSupported, 1);
  set(cudaDevAttrCanUseHostPointerForRegisteredMem, device.canUseHostPointerForRegisteredMem, 1);
  set(cudaDevAttrManagedMemory, device.managedMemory, 1);
  set(cudaDevAttrConcurrentManagedAccess, device.concurrentManagedAccess, 1);
  set(cudaDevAttrMemoryPoolsSupported, device.memoryPoolsSupported, 1);
  set(cudaDevAttrNumaId, device.deviceNumaId, -1);
  attributes_[cudaDevAttrMemoryClockRate] = 2'619'000;
}

void device_model::describe_images() {
  cudaDeviceProp& device = properties_;
  constexpr int widest = 131072;
  constexpr int tallest = 65536;
  constexpr int widest_volume = 16384;
  constexpr int widest_layer = 32768;
  constexpr int most_layers = 2048;
  set(cudaDevAttrTextureAlignment, device.textureAlignment, 512);
  set(cudaDevAttrTexturePitchAlignment, device.texturePitchAlignment, 32);
  set(cudaDevAttrSurfaceAlignment, device.surfaceAlignment, 512);
  set(cudaDevAttrMaxTexture1DWidth, device.maxTexture1D, widest);
  set(cudaDevAttrMaxTexture2DWidth, device.maxTexture2D[0], widest);
  set(cudaDevAttrMaxTexture2DHeight, device.maxTexture2D[1], tallest);
  set(cudaDevAttrMaxTexture2DLinearWidth, device.maxTexture2DLinear[0], widest);
  set(cudaDevAttrMaxTexture2DLinearHeight, device.maxTexture2DLinear[1], 65000);
  set(cudaDevAttrMaxTexture2DLinearPitch, device.maxTexture2DLinear[2], 2'097'120);
  set(cudaDevAttrMaxTexture3DWidth, device.maxTexture3D[0], widest_volume);
  set(cudaDevAttrMaxTexture3DHeight, device.maxTexture3D[1], widest_volume);
  set(cudaDevAttrMaxTexture3DDepth, device.maxTexture3D[2], widest_volume);
  set(cudaDevAttrMaxTexture1DLayeredWidth, device.maxTexture1DLayered[0], widest_layer);
  set(cudaDevAttrMaxTexture1DLayeredLayers, device.maxTexture1DLayered[1], most_layers);
  set(cudaDevAttrMaxTexture2DLayeredWidth, device.maxTexture2DLayered[0], widest_layer);
  set(cudaDevAttrMaxTexture2DLayeredHeight, device.maxTexture2DLayered[1], widest_layer);
  set(cudaDevAttrMaxTexture2DLayeredLayers, device.maxTexture2DLayered[2], most_layers);
  set(cudaDevAttrMaxSurface1DWidth, device.maxSurface1D, widest_layer);
  set(cudaDevAttrMaxSurface2DWidth, device.maxSurface2D[0], widest);
  set(cudaDevAttrMaxSurface2DHeight, device.maxSurface2D[1], tallest);
  set(cudaDevAttrMaxSurface3DWidth, device.maxSurface3D[0], widest_volume);
  set(cudaDevAttrMaxSurface3DHeight, device.maxSurface3D[1], widest_volume);
  set(cudaDevAttrMaxSurface3DDepth, device.maxSurface3D[2], widest_volume);
  attributes_[cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28;
}

int device_model::attribute(cudaDeviceAttr which) const {
  require(which > 0 && which < cudaDevAttrMax);
  const auto found = attributes_.find(which);
  return found == attributes_.end() ? 0 : found->second;
}

std::uint64_t device_model::most_threads(const kernel& code) const {
  const std::uint64_t most = properties_.maxThreadsPerBlock;
  return code.source->max_threads == 0 ? most : std::min<std::uint64_t>(code.source->max_threads, most);
}

std::uint64_t device_model::blocks_per_multiprocessor(const kernel& code, std::uint64_t threads,
                                                      std::uint64_t dynamic_shared_bytes) const {
  const cudaDeviceProp& device = properties_;
  if (std::cmp_greater(threads, device.maxThreadsPerBlock) ||
      dynamic_shared_bytes > device.sharedMemPerBlockOptin)
    return 0;
  const std::uint64_t shared_unit = device.major < 8 ? 256 : 128;
  const std::uint64_t shared_bytes = round_up(
      code.static_shared_bytes + dynamic_shared_bytes + device.reservedSharedMemPerBlock, shared_unit);
  return std::min<std::uint64_t>({static_cast<std::uint64_t>(device.maxBlocksPerMultiProcessor),
                                  device.maxThreadsPerMultiProcessor / round_up(threads, device.warpSize),
                                  device.sharedMemPerMultiprocessor / std::max(shared_bytes, shared_unit)});
}

}  // namespace muster::check::runtime
