// What stands in for cuda_backend.cu in a build without CUDA.

#include "core/backend.hpp"
#include "core/message.hpp"

namespace muster {
namespace {

std::unique_ptr<detail::backend> refuse(int device) {
  throw error{error_code::no_device, detail::message("cuda_context: can't use GPU ", device,
                                                     ": this muster was built without CUDA")};
}

}  // namespace

cuda_context::cuda_context(int device, cuda_stream stream)
    : context(refuse(device)), device_(device), stream_(stream) {}

void cuda_context::set_stream(cuda_stream stream) { stream_ = stream; }

void cuda_context::allow_allocation_in_capture(bool /*allowed*/) {}

std::vector<cuda_device> cuda_devices() { return {}; }

}  // namespace muster
