#pragma once

#include <cuda_runtime_api.h>

namespace muster::detail {

// While one thread captures a graph, CUDA by default refuses other threads' allocations and waits, and ruins
// the capture. That would let contexts interfere, so those calls are made under this guard.
class apart_from_captures {
 public:
  apart_from_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  apart_from_captures(const apart_from_captures&) = delete;
  apart_from_captures& operator=(const apart_from_captures&) = delete;
  ~apart_from_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace muster::detail
