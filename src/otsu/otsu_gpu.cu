#include "histogram/bin_scan.cuh"
#include "otsu/otsu_paths.hpp"

namespace muster::detail {
namespace {

__global__ void __launch_bounds__(most_scan_threads) find_otsu_levels(const __grid_constant__ otsu_job job) {
  __shared__ warp_sums<class_sums> sums;
  __shared__ warp_sums<otsu_split> best_splits;
  let_next_kernel_start();
  wait_for_previous_kernel();  // it may have written the counts
  const std::uint64_t* counts = job.bins_of(blockIdx.x);
  const bin_scan scan{job.counts.bins(), sums, [=](int bin) { return class_sums::of(counts, bin); }};

  otsu_split best{};
  scan.for_each([&](int bin, const class_sums& before, const class_sums& lower) {
    // An empty bin makes the same split as the last.
    if (lower.samples.count != before.samples.count)
      best = best + otsu_split::after(bin, lower, scan.total());
  });
  best = sum_over_block(best, best_splits).total;
  if (threadIdx.x == 0) job.write_level(blockIdx.x, scan.total(), best);
}

}  // namespace

void otsu_on_gpu(const call& call, const otsu_job& job) {
  launch(call, find_otsu_levels, scan_shape(job.rows(), job.counts.bins()), job);
}

}  // namespace muster::detail
