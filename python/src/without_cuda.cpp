// What stands in for the gpu_*.cpp files in a build without CUDA.

#include <string>

#include "gpu.hpp"

namespace muster::python {
namespace {

[[noreturn]] void refuse(int device) {
  throw error{error_code::no_device,
              "the array is on GPU " + std::to_string(device) +
                  ", but this muster was built without CUDA; move the array to the CPU, or install muster "
                  "again where CUDA 13's nvcc is found"};
}

}  // namespace

worker* borrow_gpu_worker(int device, cuda_stream /*stream*/) { refuse(device); }

bool release_ended_work() { return false; }

std::size_t gpu_scratch_bytes() { return 0; }

void release_gpu_memory() {}

cuda_stream own_stream(int device) { refuse(device); }

std::shared_ptr<void> allocate_on_own_stream(int device, std::size_t /*bytes*/) { refuse(device); }

void wait_for_own_stream(int device, cuda_stream /*waiter*/) { refuse(device); }

}  // namespace muster::python
