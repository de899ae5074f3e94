#pragma once

// The CUDA call that this thread is in, and the ways in which it can fail.

#include <cuda_runtime_api.h>

#include <bit>
#include <cstdint>
#include <exception>
#include <span>
#include <string>

#include "check/machine/memory.hpp"
#include "check/report/finding.hpp"

namespace muster::check::runtime {

// It has no destructor, so that calls from static destructors still find it.
struct thread_state {
  const char* call = "";
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  cudaStream_t own_stream = nullptr;    // what cudaStreamPerThread means, once it has been used
  bool defaults_to_own_stream = false;  // in a call by a _ptsz or _ptds name
  bool runs_host_function = false;
  bool is_in_call = false;
};

thread_state& calling_thread();

// Thrown to make the call return an error, as it would on a GPU.
struct api_error {
  cudaError_t code = cudaErrorInvalidValue;
  std::string cause = {};  // for a launch: "its grid has no blocks"
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw api_error{code};
}

// What a pointer argument points to.
template <class Value>
Value& given(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <class Value>
std::span<Value> given(Value* first, std::size_t count) {
  require(first != nullptr || count == 0);
  return {first, count};
}

template <class Value, class Source>
void store_if_asked(Value* pointer, const Source& value) {
  if (pointer != nullptr) *pointer = value;
}

inline std::uint64_t address_of(const void* pointer) { return std::bit_cast<std::uint64_t>(pointer); }
inline void* pointer_to(std::uint64_t address) { return std::bit_cast<void*>(address); }

host_stack stack_here();
event event_here(std::string what);

// Ends the process, once the journal says why.
[[noreturn]] void stop_unchecked();

// The reason is a whole sentence that says what to do.
[[noreturn]] void refuse(const std::string& reason);
[[noreturn]] void refuse_for(const std::exception& error);

}  // namespace muster::check::runtime
