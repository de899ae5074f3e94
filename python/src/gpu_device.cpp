#include "gpu_device.hpp"

#include <cstdint>
#include <map>
#include <string>

namespace muster::python {
namespace {

struct device_resources {
  cuda_stream own = nullptr;
  cuda_stream setup = nullptr;
  cudaEvent_t own_progress = nullptr;
  cudaMemPool_t memory = nullptr;
};

// They last as long as the process, and the GIL guards them.
std::map<int, device_resources>& all_resources() {
  static auto* const only = new std::map<int, device_resources>;
  return *only;
}

device_resources& resources_of(int device) {
  if (const auto found = all_resources().find(device); found != all_resources().end()) return found->second;
  const device_scope scope{device};
  device_resources made;
  check(cudaStreamCreateWithFlags(&made.own, cudaStreamNonBlocking));
  check(cudaStreamCreateWithFlags(&made.setup, cudaStreamNonBlocking));
  check(cudaEventCreateWithFlags(&made.own_progress, cudaEventDisableTiming));
  return all_resources()[device] = made;
}

// The default pool hands its memory back at every wait, which makes the next allocation slow.
cudaMemPool_t retentive_pool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t kept_bytes = std::uint64_t{1} << 30;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  return pool;
}

error_code code_of(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return error_code::out_of_memory;
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorInitializationError:
      return error_code::no_device;
    default:
      return error_code::cuda;
  }
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // it must not surface in the caller's own checks
  const error_code code = code_of(status);
  const std::string cause =
      code == error_code::no_device ? "no such GPU has a driver for CUDA 13: " : "CUDA: ";
  throw error{code, cause + cudaGetErrorString(status)};
}

device_scope::device_scope(int device) : device_(device) {
  check(cudaGetDevice(&callers_device_));
  if (callers_device_ != device_) check(cudaSetDevice(device_));
}

device_scope::~device_scope() {
  if (callers_device_ != device_) cudaSetDevice(callers_device_);
}

cuda_stream own_stream(int device) { return resources_of(device).own; }

cuda_stream setup_stream(int device) { return resources_of(device).setup; }

std::shared_ptr<void> allocate_on_own_stream(int device, std::size_t bytes) {
  device_resources& resources = resources_of(device);
  const device_scope scope{device};
  if (resources.memory == nullptr) resources.memory = retentive_pool(device);
  void* data = nullptr;
  check(cudaMallocFromPoolAsync(&data, bytes, resources.memory, resources.own));
  return {data, [stream = resources.own](void* block) {
            const detail::apart_from_captures guard;
            cudaFreeAsync(block, stream);
          }};
}

void wait_for_own_stream(int device, cuda_stream waiter) {
  const device_resources& resources = resources_of(device);
  const device_scope scope{device};
  check(cudaEventRecord(resources.own_progress, resources.own));
  check(cudaStreamWaitEvent(waiter, resources.own_progress));
}

void trim_own_memory() {
  for (const auto& [device, resources] : all_resources()) {
    const device_scope scope{device};
    if (resources.memory != nullptr) check(cudaMemPoolTrimTo(resources.memory, 0));
  }
}

}  // namespace muster::python
