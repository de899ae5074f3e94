#pragma once

// What the tests need from the CUDA runtime, without its headers. It is defined only if has_cuda.

#include <functional>
#include <memory>
#include <string>

#include "muster/context.hpp"

struct CUgraphExec_st;

namespace muster::tests {

inline constexpr bool has_cuda = MUSTER_TEST_HAS_CUDA != 0;

// Throws unless the cudaError_t is cudaSuccess.
void require_success(int status);

// The name of what cudaGetLastError returns.
std::string take_cuda_error();

std::unique_ptr<cuda_context> make_context_with_own_stream();

// What a function enqueues on a context's stream, captured in CUDA's strictest mode.
class graph {
 public:
  // Ends the capture even if `enqueue` throws.
  graph(cuda_context& gpu, const std::function<void()>& enqueue);
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph();

  void replay() const;

 private:
  cuda_stream stream_;
  CUgraphExec_st* executable_ = nullptr;
};

// Blocks the context's stream and calls `enqueue`. False if that waited for the stream, which is then let go
// after a time-out so that the test ends.
bool returns_while_blocked(cuda_context& gpu, const std::function<void()>& enqueue);

// False where even a plain launch waits, as under CUDA_LAUNCH_BLOCKING or a checking tool.
bool launches_are_asynchronous();

}  // namespace muster::tests
