#include "canny/thin_gpu.cuh"

namespace muster::detail {

void canny_on_gpu(call& call, const canny_job<std::uint8_t>& job) { trace_thin_frames(call, job); }
void canny_on_gpu(call& call, const canny_job<std::uint16_t>& job) { trace_thin_frames(call, job); }

}  // namespace muster::detail
