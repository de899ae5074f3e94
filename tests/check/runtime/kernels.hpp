#pragma once

#include <cuda_runtime.h>

namespace muster::tests {

// Launches a kernel that appends a decimal digit to the value, which so records the order of the launches.
void append_digit(int* value, int digit, cudaStream_t stream = nullptr);

// The same kernel, launched by its _ptsz name in stream 0.
void append_digit_in_own_stream(int* value, int digit);

// The same, except that it may start before the stream's last kernel is over, and waits for it.
void append_digit_early(int* value, int digit, cudaStream_t stream);

// For calls that take a kernel. Its arguments are the value and the digit.
void* append_digit_kernel();

// On a GPU, a kernel's first launch loads it, which may wait for other work.
void load_kernels();

}  // namespace muster::tests
