// The device, and errors.

#include <cuda_profiler_api.h>

#include <cstdio>

#include "check/runtime/context.hpp"
#include "check/runtime/exports.hpp"

using namespace muster::check::runtime;

namespace {

struct error_text {
  cudaError_t code;
  const char* text;
};

constexpr error_text error_texts[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "an argument is invalid"},
    {cudaErrorMemoryAllocation, "the device is out of memory"},

    {cudaErrorInvalidPitchValue, "a pitch is too small or too large"},
    {cudaErrorInvalidSymbol, "that is not a device variable"},
    {cudaErrorInvalidChannelDescriptor, "the channel format is invalid"},
    {cudaErrorInvalidMemcpyDirection, "the copy's direction is invalid"},
    {cudaErrorInvalidFilterSetting, "integer texels can't be interpolated"},
    {cudaErrorInvalidNormSetting, "these texels can't be read as normalised floats"},
    {cudaErrorMissingConfiguration, "a kernel was called without <<<>>>"},
    {cudaErrorInvalidDeviceFunction, "that is not a kernel"},
    {cudaErrorInvalidDevice, "there is no device of that number"},
    {cudaErrorUnsupportedLimit, "the device has no such limit"},
    {cudaErrorInvalidResourceHandle, "a handle names nothing"},
    {cudaErrorIllegalState, "the call doesn't fit the object's present state"},
    {cudaErrorNotReady, "the work is not over yet"},
    {cudaErrorIllegalAddress, "a kernel made an illegal memory access"},

    {cudaErrorAssert, "an assertion failed in a kernel"},
    {cudaErrorHostMemoryAlreadyRegistered, "some of that host memory is registered already"},
    {cudaErrorHostMemoryNotRegistered, "that host memory is not registered"},
    {cudaErrorLaunchFailure, "a kernel failed while it ran"},
    {cudaErrorCooperativeLaunchTooLarge, "a cooperative launch has more blocks than can run at once"},
    {cudaErrorNotPermitted, "a host function may not call CUDA"},
    {cudaErrorNotSupported, "the device doesn't support that"},
    {cudaErrorStreamCaptureUnsupported, "that call is forbidden during a stream capture"},
    {cudaErrorStreamCaptureInvalidated, "an earlier error has spoilt the capture"},
    {cudaErrorStreamCaptureMerge, "the wait would merge two captures"},
    {cudaErrorStreamCaptureUnmatched, "the capture began in another stream"},
    {cudaErrorStreamCaptureUnjoined, "a stream that entered the capture was not joined back"},
    {cudaErrorStreamCaptureIsolation, "captured work can't wait for work outside the capture"},
    {cudaErrorStreamCaptureImplicit, "the default stream would wait for a stream that is capturing"},
    {cudaErrorCapturedEvent, "the event was last recorded in a capture"},
    {cudaErrorStreamCaptureWrongThread, "the capture began on another thread"},
    {cudaErrorGraphExecUpdateFailure, "the graph differs too much to update the executable one"},
};

// Once the program has fetched a launch's error, what follows is its own business.
cudaError_t fetch_last_error(bool clears) {
  const cudaError_t code = calling_thread().last_error;
  if (code == cudaSuccess) return code;
  answer(
      [&](context& gpu) {
        std::erase_if(gpu.unseen_errors[std::this_thread::get_id()], [&](const auto& entry) {
          if (entry.second.code == code) gpu.log.withdraw(entry.second.journal_entry);
          return entry.second.code == code;
        });
      },
      needs::nothing);
  calling_thread().last_error = clears ? cudaSuccess : code;
  return code;
}

// For the calls that work even after a kernel has failed.
template <class Body>
cudaError_t describe(const Body& body) {
  return answer(body, needs::nothing);
}

std::size_t& limit_of(context& gpu, cudaLimit limit) {
  require(gpu.made.limits.contains(limit), cudaErrorUnsupportedLimit);
  return gpu.made.limits[limit];
}

}  // namespace

cudaError_t cudaGetLastError() { return fetch_last_error(true); }
cudaError_t cudaPeekAtLastError() { return fetch_last_error(false); }

const char* cudaGetErrorName(cudaError_t code) {
  const char* name = error_name(code);
  return name != nullptr ? name : "an unknown error code";
}

const char* cudaGetErrorString(cudaError_t code) {
  for (const error_text& each : error_texts)
    if (each.code == code) return each.text;
  return cudaGetErrorName(code);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return describe([&](context&) { given(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return describe([&](context&) { given(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return describe([&](context&) { given(device) = 0; });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return cudaGetDevice(device); }

cudaError_t cudaSetDevice(int device) {
  return describe([&](context&) { require_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return describe([&](context& gpu) {
    require_device(device);
    given(properties) = gpu.model.properties();
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  return describe([&](context& gpu) {
    require_device(device);
    given(value) = gpu.model.attribute(which);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return describe([&](context&) {
    require_device(device);
    require(text != nullptr && length > 0);
    std::snprintf(text, length, "0000:00:00.0");
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return describe([&](context&) {
    require_device(device);
    require_device(peer);
    given(can_access) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return describe([](context&) { throw api_error{cudaErrorInvalidDevice}; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return answer([&](context& gpu) {
    require((flags & ~cudaDeviceMask) == 0);
    gpu.made.device_flags = flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return answer([&](context& gpu) { given(flags) = gpu.made.device_flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return answer([&](context& gpu) { limit_of(gpu, limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return answer([&](context& gpu) { given(value) = limit_of(gpu, limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return answer([&](context& gpu) { gpu.made.cache_preference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return answer([&](context& gpu) { given(preference) = gpu.made.cache_preference; });
}

cudaError_t cudaDeviceSynchronize() {
  return answer([](context& gpu) {
    gpu.captures.forbid_device_wait();
    gpu.queue.wait(gpu.queue.everything());
  });
}

cudaError_t cudaDeviceReset() {
  return answer(
      [](context& gpu) {
        gpu.queue.reset();
        for (operation& release : gpu.blocks.take_all()) free_now(gpu, std::move(release));
        gpu.captures.clear();
        gpu.streams.reset();
        gpu.program.reset();
        gpu.device.images().clear();
        gpu.made = {};
      },
      needs::nothing);
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return answer([&](context&) { given(banks) = cudaSharedMemBankSizeFourByte; });
}

// There is no cache or profiler for these to change.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return cudaSuccess; }
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
