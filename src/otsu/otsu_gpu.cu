#include "histogram/bin_scan.cuh"
#include "otsu/otsu_paths.hpp"

namespace muster::detail {
namespace {

__global__ void __launch_bounds__(most_scan_threads)
    find_best_splits(const __grid_constant__ otsu_job job, int parts) {
  __shared__ scan_storage<class_sums> sums;
  __shared__ warp_sums<otsu_split> best_splits;
  let_next_kernel_start();
  wait_for_previous_kernel();  // it may have written the counts
  const int row = place_of(blockIdx.x, parts).frame;
  const std::uint64_t* counts = job.bins_of(row);
  const bin_scan scan{job.counts.bins(), parts, sums, [=](int bin) { return class_sums::of(counts, bin); }};

  otsu_split best{};
  scan.for_each([&](int bin, const class_sums& before, const class_sums& lower) {
    // An empty bin makes the same split as the last.
    if (lower.samples.count != before.samples.count)
      best = best + otsu_split::after(bin, lower, scan.total());
  });
  best = sum_over_block(best, best_splits).total;
  if (threadIdx.x != 0) return;
  if (parts == 1) {
    job.write_level(row, scan.total(), best);
  } else {
    job.findings[blockIdx.x] = {scan.total(), best};
  }
}

// A warp for each row, and a lane for each of its parts.
__global__ void join_findings(const __grid_constant__ otsu_job job, int parts) {
  let_next_kernel_start();
  wait_for_previous_kernel();  // it wrote the findings
  const otsu_finding own =
      lane_index() < parts ? job.findings[blockIdx.x * parts + lane_index()] : otsu_finding{};
  const otsu_split best = sum_over_warp(own.best).total;
  if (lane_index() == 0) job.write_level(blockIdx.x, own.all, best);
}

}  // namespace

void otsu_on_gpu(const call& call, const otsu_job& job) {
  const int parts = scan_parts(call, job.rows(), job.counts.bins());
  launch(call, find_best_splits, scan_shape(job.rows(), job.counts.bins(), parts), job, parts);
  if (parts > 1) launch(call, join_findings, scan_shape(job.rows(), 1), job, parts);
}

}  // namespace muster::detail
