#pragma once

#include "../corpus.cuh"

namespace corpus {

class stream {
 public:
  explicit stream(unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&handle_, flags); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream() { cudaStreamDestroy(handle_); }
  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

class event {
 public:
  event() { cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming); }
  event(const event&) = delete;
  event& operator=(const event&) = delete;
  ~event() { cudaEventDestroy(handle_); }
  operator cudaEvent_t() const { return handle_; }

 private:
  cudaEvent_t handle_ = nullptr;
};

// What `later` is given from now on follows what `earlier` has been given so far.
inline void order(cudaStream_t earlier, cudaStream_t later) {
  const event reached;
  cudaEventRecord(reached, earlier);
  cudaStreamWaitEvent(later, reached);
}

}  // namespace corpus
