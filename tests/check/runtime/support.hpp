#pragma once

// These tests use only CUDA's public API. They pass on a GPU, which shows that they expect the right things,
// and under muster-check, where an order that the stand-in runtime overlooks also shows as a race.

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "kernels.hpp"

#define ASSERT_CUDA(call) ASSERT_EQ((call), cudaSuccess)
#define EXPECT_CUDA(call) EXPECT_EQ((call), cudaSuccess)

// Fetches the error too, so that the next test starts without one.
#define EXPECT_CUDA_ERROR(call, code) \
  EXPECT_EQ((call), (code));          \
  cudaGetLastError()

namespace muster::tests {

using integers = std::vector<int>;

class device_integers {
 public:
  explicit device_integers(const integers& first = {0}) : count_(first.size()) {
    EXPECT_CUDA(cudaMalloc(&data_, bytes()));
    EXPECT_CUDA(cudaMemcpy(data_, first.data(), bytes(), cudaMemcpyHostToDevice));
    EXPECT_CUDA(cudaStreamSynchronize(nullptr));
  }
  device_integers(const device_integers&) = delete;
  device_integers& operator=(const device_integers&) = delete;
  ~device_integers() { EXPECT_CUDA(cudaFree(data_)); }

  [[nodiscard]] int* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(int); }

  // It waits only as cudaMemcpy does.
  [[nodiscard]] integers read() const {
    integers values(count_);
    EXPECT_CUDA(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t count_;
  int* data_ = nullptr;
};

template <class Handle, cudaError_t (*Destroy)(Handle)>
struct owned {
  Handle handle = {};

  owned() = default;
  owned(const owned&) = delete;
  owned& operator=(const owned&) = delete;
  ~owned() {
    if (handle != Handle{}) Destroy(handle);
  }
  operator Handle() const { return handle; }
};

struct stream : owned<cudaStream_t, cudaStreamDestroy> {
  explicit stream(unsigned flags = cudaStreamNonBlocking) {
    EXPECT_CUDA(cudaStreamCreateWithFlags(&handle, flags));
  }
};

struct event : owned<cudaEvent_t, cudaEventDestroy> {
  explicit event(unsigned flags = cudaEventDefault) { EXPECT_CUDA(cudaEventCreateWithFlags(&handle, flags)); }
};

struct pinned_integer : owned<void*, cudaFreeHost> {
  explicit pinned_integer(int first = 0) {
    EXPECT_CUDA(cudaMallocHost(&handle, sizeof(int)));
    *data() = first;
  }
  [[nodiscard]] int* data() const { return static_cast<int*>(handle); }
};

// Holds a stream until it is opened, or until its patience ends.
class gate {
 public:
  static constexpr std::chrono::milliseconds briefly{30};  // for a call that should wait

  explicit gate(cudaStream_t held, std::chrono::milliseconds patience = std::chrono::seconds{5})
      : patience_(patience) {
    load_kernels();
    EXPECT_CUDA(cudaLaunchHostFunc(held, hold, this));
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    open();
    EXPECT_CUDA(cudaDeviceSynchronize());
  }

  [[nodiscard]] bool is_holding() const { return !has_let_go_; }
  void open() { is_open_ = true; }

 private:
  static void hold(void* data) {
    gate& self = *static_cast<gate*>(data);
    const auto limit = std::chrono::steady_clock::now() + self.patience_;
    while (!self.is_open_ && std::chrono::steady_clock::now() < limit)
      std::this_thread::sleep_for(std::chrono::microseconds{200});
    self.has_let_go_ = true;
  }

  std::chrono::milliseconds patience_;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> has_let_go_ = false;
};

}  // namespace muster::tests
