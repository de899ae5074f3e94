// Here stream 0 is the thread's own, so the other launches name the legacy stream.
#include "kernels.hpp"

namespace muster::tests {
namespace {

__global__ void append(int* value, int digit) {
  cudaGridDependencySynchronize();  // the kernel before has written the value
  *value = *value * 10 + digit;
}

}  // namespace

void append_digit(int* value, int digit, cudaStream_t stream) {
  append<<<1, 1, 0, stream == nullptr ? cudaStreamLegacy : stream>>>(value, digit);
}

void append_digit_in_own_stream(int* value, int digit) { append<<<1, 1>>>(value, digit); }

void append_digit_early(int* value, int digit, cudaStream_t stream) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, stream, &early, 1};
  cudaLaunchKernelEx(&config, append, value, digit);
}

void* append_digit_kernel() { return reinterpret_cast<void*>(append); }

void load_kernels() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, append);
}

}  // namespace muster::tests
