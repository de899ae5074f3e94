#pragma once

#include "muster/list.hpp"

namespace muster::python {

// Enqueues a kernel on the current GPU that copies the states to pinned memory, and returns the cudaError_t.
int launch_reading(const list_state* states, int count, list_state* pinned, cuda_stream stream);

}  // namespace muster::python
