#include "canny/thin_cpu.hpp"
#include "core/work_split.hpp"

namespace muster::detail {
namespace {

template <class Pixel>
void find_edges(call& call, const canny_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 12;
  const std::int64_t pixels = region_of(job.image).frame_items();
  const auto split = work_split::of(call, job.image.batch(), pixels, grain, 1);
  int* stacks = call.scratch<int>(pixels * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int /*part*/) {
    trace_thin_frame(job, frame, stacks + worker * pixels);
  });
}

}  // namespace

void canny_on_cpu(call& call, const canny_job<std::uint8_t>& job) { find_edges(call, job); }
void canny_on_cpu(call& call, const canny_job<std::uint16_t>& job) { find_edges(call, job); }

}  // namespace muster::detail
