#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <climits>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "muster/detail/apart_from_captures.cuh"
#include "muster/detail/launch.cuh"

namespace muster {
namespace detail {
namespace {

constexpr int oldest_compute_capability = 75;

// The value travels as an argument, so a captured graph keeps it.
__global__ void store_state(list_state* target, list_state value) { *target = value; }

void free_device_memory(std::byte* data) {
  const apart_from_captures guard;
  cudaFree(data);
}

// A failure that muster has handled must not surface in the caller's next cudaGetLastError.
const char* take_error(cudaError_t status) {
  cudaGetLastError();
  return cudaGetErrorString(status);
}

int attribute(cudaDeviceAttr name, int device) {
  int value = 0;
  cudaDeviceGetAttribute(&value, name, device);
  return value;
}

int compute_capability(int device) {
  return attribute(cudaDevAttrComputeCapabilityMajor, device) * 10 +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

gpu_facts facts_of(int device, cuda_stream stream) {
  const auto refuse = [&](const auto&... reason) {
    throw error{error_code::no_device, message("cuda_context: can't use GPU ", device, ": ", reason...)};
  };
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    refuse("there is no GPU with a driver for CUDA 13 (", take_error(status), ")");
  }
  if (device < 0 || device >= count) refuse("this machine has ", count, ", numbered from 0");
  if (compute_capability(device) < oldest_compute_capability) refuse("it is older than Turing");
  return {.device = device,
          .stream = stream,
          .multiprocessors = attribute(cudaDevAttrMultiProcessorCount, device),
          .shared_bytes_per_block = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device)};
}

class cuda_backend final : public backend {
 public:
  explicit cuda_backend(const gpu_facts& facts) : backend(memory_kind::device), facts_(facts) {}

  [[nodiscard]] const gpu_facts& facts() const { return facts_; }

  void set_stream(cuda_stream stream) { facts_.stream = stream; }
  void allow_allocation_in_capture(bool allowed) { allocates_in_capture_ = allowed; }

  // What needs the GPU to be current.
  void prepare(const call& call) {
    constexpr int hopper = 90;
    cudaFuncAttributes compiled{};
    if (const cudaError_t status = cudaFuncGetAttributes(&compiled, store_state); status != cudaSuccess) {
      call.fail(error_code::no_device, message("can't use GPU ", facts_.device, ": ", take_error(status)));
    }
    facts_.can_start_early = compiled.ptxVersion >= hopper;

    constexpr std::size_t bytes = gpu_facts::resting_word_count * sizeof(std::uint32_t);
    resting_words_ = allocate(call, bytes);
    zero(call, resting_words_.get(), bytes);
    facts_.resting_words = reinterpret_cast<std::uint32_t*>(resting_words_.get());
  }

  int enter(const call& call) override {
    int callers_device = 0;
    call.check_cuda(cudaGetDevice(&callers_device));
    if (callers_device != facts_.device) call.check_cuda(cudaSetDevice(facts_.device));
    nvtxRangePushA(call.operation());
    return callers_device;
  }

  void leave(int callers_device) noexcept override {
    nvtxRangePop();
    if (callers_device != facts_.device) cudaSetDevice(callers_device);
  }

  buffer allocate(const call& call, std::size_t bytes) override {
    if (!allocates_in_capture_ && capturing(call)) {
      call.fail(error_code::capture,
                message("can't allocate ", bytes,
                        " bytes while the stream is being captured; "
                        "create outputs and run the call once, at its largest size, first"));
    }
    const apart_from_captures guard;
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      call.fail(error_code::out_of_memory,
                message("can't allocate ", bytes, " bytes on GPU ", facts_.device, ": ", take_error(status)));
    }
    call.check_cuda(status);
    return buffer{static_cast<std::byte*>(data), {free_device_memory}};
  }

  void zero(const call& call, void* data, std::size_t bytes) override {
    call.check_cuda(cudaMemsetAsync(data, 0, bytes, facts_.stream));
  }

  void store(const call& call, list_state* target, list_state value) override {
    launch(call, store_state, {.blocks = 1, .threads = 1}, target, value);
  }

  void copy(const call& call, const region& from, const region& to) override {
    const apart_from_captures guard;
    const auto row_bytes = static_cast<std::size_t>(from.row_bytes());
    const auto is_pitch = [](std::int64_t stride) { return stride > 0 && stride <= INT_MAX; };
    if (from.height > 1 && is_pitch(from.row_stride) && is_pitch(to.row_stride)) {
      call.check_cuda(cudaMemcpy2DAsync(to.data, static_cast<std::size_t>(to.row_stride), from.data,
                                        static_cast<std::size_t>(from.row_stride), row_bytes,
                                        static_cast<std::size_t>(from.height), cudaMemcpyDefault,
                                        facts_.stream));
      return;
    }
    for (int y = 0; y < from.height; ++y) {
      call.check_cuda(
          cudaMemcpyAsync(to.row(y, 0), from.row(y, 0), row_bytes, cudaMemcpyDefault, facts_.stream));
    }
  }

  void check_can_wait(const call& call) override {
    if (capturing(call)) call.fail(error_code::capture, "can't wait while the stream is being captured");
  }

  void sync(const call& call) override {
    const apart_from_captures guard;
    call.check_cuda(cudaStreamSynchronize(facts_.stream));
  }

 private:
  [[nodiscard]] bool capturing(const call& call) const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    call.check_cuda(cudaStreamIsCapturing(facts_.stream, &status));
    return status != cudaStreamCaptureStatusNone;
  }

  gpu_facts facts_;
  buffer resting_words_;
  bool allocates_in_capture_ = false;
};

// Only a cuda_context's calls come here.
cuda_backend& as_cuda(backend& backend) { return static_cast<cuda_backend&>(backend); }

}  // namespace

const gpu_facts& call::gpu() const { return as_cuda(backend_).facts(); }

void call::check_cuda(int status) const {
  if (status == cudaSuccess) return;
  // A launch can run out of memory too, when it first loads its kernel.
  fail(status == cudaErrorMemoryAllocation ? error_code::out_of_memory : error_code::cuda,
       take_error(static_cast<cudaError_t>(status)));
}

}  // namespace detail

cuda_context::cuda_context(int device, cuda_stream stream)
    : context(std::make_unique<detail::cuda_backend>(detail::facts_of(device, stream))),
      device_(device),
      stream_(stream) {
  detail::as_cuda(backend()).prepare(detail::call{*this, "cuda_context"});
}

void cuda_context::set_stream(cuda_stream stream) {
  detail::as_cuda(backend()).set_stream(stream);
  stream_ = stream;
}

void cuda_context::allow_allocation_in_capture(bool allowed) {
  detail::as_cuda(backend()).allow_allocation_in_capture(allowed);
}

std::vector<cuda_device> cuda_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    detail::take_error(status);
    return {};
  }
  std::vector<cuda_device> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    const int capability = detail::compute_capability(index);
    if (capability >= detail::oldest_compute_capability &&
        cudaGetDeviceProperties(&properties, index) == cudaSuccess) {
      devices.push_back(
          {index, properties.name, capability, properties.multiProcessorCount, properties.totalGlobalMem});
    }
  }
  return devices;
}

}  // namespace muster
