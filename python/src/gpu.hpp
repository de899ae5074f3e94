#pragma once

// All that needs the CUDA runtime. Without CUDA, whatever names a GPU throws error_code::no_device.

#include <cstddef>
#include <memory>

#include "worker.hpp"

namespace muster::python {

// A worker whose scratch no other stream or graph is using. It stays the pool's.
worker* borrow_gpu_worker(int device, cuda_stream stream);

// Lets go of what was held for work that has ended, and returns whether any is still running. It changes the
// current device, so it is for a thread of the package's own.
bool release_ended_work();

// What the workers that aren't in use hold.
std::size_t gpu_scratch_bytes();

// Frees the scratch of the workers that aren't in use, and the spare memory of allocate_on_own_stream.
void release_gpu_memory();

// Where work runs for an array library that has no current stream.
cuda_stream own_stream(int device);

// Memory that is allocated, and later freed, in the order of own_stream.
std::shared_ptr<void> allocate_on_own_stream(int device, std::size_t bytes);

// Orders what `waiter` does next after all that is on own_stream now.
void wait_for_own_stream(int device, cuda_stream waiter);

}  // namespace muster::python
