#pragma once

// What the package keeps for each GPU, and its manners toward the other users of CUDA in the process.

#include <cuda_runtime_api.h>

#include "gpu.hpp"
#include "muster/detail/apart_from_captures.cuh"

namespace muster::python {

// Throws a muster::error unless it is cudaSuccess.
void check(cudaError_t status);

// Makes a GPU current, apart from captures, and puts the caller's back.
class device_scope {
 public:
  explicit device_scope(int device);
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  int device_;
  int callers_device_ = 0;
  detail::apart_from_captures guard_;
};

// A stream that is never captured and holds no long work, for preparing what any stream will use.
// It needs the GIL.
cuda_stream setup_stream(int device);

void trim_own_memory();

}  // namespace muster::python
