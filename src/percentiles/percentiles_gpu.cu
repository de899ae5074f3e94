#include "histogram/bin_scan.cuh"
#include "percentiles/percentiles_paths.hpp"

namespace muster::detail {
namespace {

// The first of the increasing ranks that is past so many samples, or `count` if none is.
__device__ int first_rank_past(const std::uint64_t* ranks, int count, std::uint64_t samples) {
  int first = 0;
  for (int end = count; first < end;) {
    const int middle = (first + end) / 2;
    if (ranks[middle] <= samples) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

// Calls visit(percent) for the thread's share of the percents.
template <class Visit>
__device__ void for_own_percents(const percentiles_job& job, const Visit& visit) {
  for (auto percent = static_cast<int>(threadIdx.x); percent < job.percents;
       percent += static_cast<int>(blockDim.x)) {
    visit(percent);
  }
}

__global__ void __launch_bounds__(most_scan_threads)
    find_percentiles(const __grid_constant__ percentiles_job job) {
  __shared__ scan_storage<sample_total> sums;
  __shared__ std::uint64_t ranks[max_percents];
  __shared__ int slots[max_percents];
  let_next_kernel_start();
  wait_for_previous_kernel();  // it may have written the counts
  const std::int64_t row = blockIdx.x;
  const bin_scan scan{job.slots(), 1, sums, [&](int slot) { return job.samples_in(row, slot); }};
  if (!job.has_percentiles(row, scan.total())) {
    for_own_percents(job,
                     [&](int percent) { job.write(row, percent, job.missing_value(row, scan.total())); });
    return;
  }

  for_own_percents(job, [&](int percent) { ranks[percent] = job.rank_of(percent, scan.total()); });
  __syncthreads();  // the ranks are in before anyone searches them
  scan.for_each([&](int slot, sample_total before, sample_total through) {
    if (through.count == before.count) return;
    for (int percent = first_rank_past(ranks, job.percents, before.count);
         percent < job.percents && ranks[percent] <= through.count; ++percent) {
      slots[percent] = slot;
    }
  });
  __syncthreads();  // each percent's slot is in before its value is worked out
  for_own_percents(job, [&](int percent) { job.write(row, percent, job.value_of(slots[percent])); });
}

}  // namespace

void percentiles_on_gpu(const call& call, const percentiles_job& job) {
  launch(call, find_percentiles, scan_shape(job.rows(), job.slots()), job);
}

}  // namespace muster::detail
