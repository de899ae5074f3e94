#include <cuda_runtime.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stdexcept>

#include "muster/array.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

class stream_owner {
 public:
  stream_owner() { require_success(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
  stream_owner(const stream_owner&) = delete;
  stream_owner& operator=(const stream_owner&) = delete;
  ~stream_owner() { cudaStreamDestroy(handle_); }

  [[nodiscard]] cudaStream_t handle() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

// The stream is the first base, so that it outlives the context.
class context_with_own_stream : private stream_owner, public cuda_context {
 public:
  context_with_own_stream() : cuda_context(0, handle()) {}
};

// Holds back a stream's later work until it is opened, or until its patience ends.
class gate {
 public:
  gate(cudaStream_t stream, std::chrono::seconds patience) : stream_(stream), patience_(patience) {
    require_success(cudaLaunchHostFunc(stream, wait_until_open, this));
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;

  ~gate() {
    open();
    cudaStreamSynchronize(stream_);  // the host function must be done with this object
  }

  // Returns whether the stream was still held.
  bool open() {
    const std::scoped_lock lock{mutex_};
    is_open_ = true;
    opened_.notify_all();
    return !timed_out_;
  }

 private:
  static void CUDART_CB wait_until_open(void* data) {
    gate& self = *static_cast<gate*>(data);
    std::unique_lock lock{self.mutex_};
    self.timed_out_ = !self.opened_.wait_for(lock, self.patience_, [&] { return self.is_open_; });
  }

  cudaStream_t stream_;
  std::chrono::seconds patience_;
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
  bool timed_out_ = false;
};

__global__ void increment(int* value) { ++*value; }

bool plain_launches_return() {
  context_with_own_stream gpu;
  const array<int> value{gpu, 1};
  const auto enqueue = [&] {
    for (int round = 0; round < 2; ++round) {
      require_success(cudaMemsetAsync(value.data(), 0, sizeof(int), gpu.stream()));
      increment<<<1, 1, 0, gpu.stream()>>>(value.data());
    }
  };
  enqueue();  // a kernel's first launch loads it, which may wait
  gpu.sync();
  gate blocked{gpu.stream(), std::chrono::seconds{2}};
  enqueue();
  return blocked.open();
}

}  // namespace

void require_success(int status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorName(static_cast<cudaError_t>(status))};
}

std::string take_cuda_error() { return cudaGetErrorName(cudaGetLastError()); }

std::unique_ptr<cuda_context> make_context_with_own_stream() {
  return std::make_unique<context_with_own_stream>();
}

graph::graph(cuda_context& gpu, const std::function<void()>& enqueue) : stream_(gpu.stream()) {
  cudaGraph_t captured = nullptr;
  require_success(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
  try {
    enqueue();
  } catch (...) {
    if (cudaStreamEndCapture(stream_, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  require_success(cudaStreamEndCapture(stream_, &captured));
  const cudaError_t status = cudaGraphInstantiate(&executable_, captured, 0);
  cudaGraphDestroy(captured);
  require_success(status);
}

graph::~graph() { cudaGraphExecDestroy(executable_); }

void graph::replay() const { require_success(cudaGraphLaunch(executable_, stream_)); }

bool returns_while_blocked(cuda_context& gpu, const std::function<void()>& enqueue) {
  gate blocked{gpu.stream(), std::chrono::seconds{5}};
  enqueue();
  return blocked.open();
}

bool launches_are_asynchronous() {
  static const bool answer = plain_launches_return();
  return answer;
}

}  // namespace muster::tests
