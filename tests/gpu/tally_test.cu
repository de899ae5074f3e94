// tally in the user's own kernels.

#include "gpu/kernel_shapes.cuh"
#include "muster/tally.cuh"
#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

constexpr int counter_count = 100;

// Threads vote 0 to 4 times, a little past both ends of the bins.
struct voting_plan {
  int bins;
  std::uint32_t weight;

  [[nodiscard]] __host__ __device__ static int rounds(int thread) { return thread % 5; }
  [[nodiscard]] __host__ __device__ int bin(int thread, int round) const {
    return (thread * 31 + round) % (bins + 4) - 2;
  }

  __device__ void cast(tally& votes) const {
    for (int round = 0; round < rounds(thread_number()); ++round)
      votes.add(bin(thread_number(), round), weight);
  }

  [[nodiscard]] bin_totals totals(dim3 block, std::uint64_t times = 1) const {
    bin_totals result{.counts = std::vector<std::uint64_t>(bins)};
    for (int thread = 0; thread < threads_in_grid(block); ++thread) {
      for (int round = 0; round < rounds(thread); ++round)
        reference::add_votes(result, bin(thread, round), weight * times);
    }
    return result;
  }
};

__global__ void tally_once(bin_counts_view counts, voting_plan plan) {
  __shared__ std::uint32_t counters[counter_count];
  tally votes{counters, counts};
  plan.cast(votes);
  votes.merge();
}

// Each channel's tally reuses the counters of the one before.
__global__ void tally_each_channel(bin_counts_view counts, voting_plan plan, int dynamic_count) {
  extern __shared__ std::uint32_t dynamic_counters[];
  for (int channel = 0; channel < counts.channels(); ++channel) {
    tally votes{dynamic_counters, dynamic_count, counts.channel(channel)};
    for (int time = 0; time <= channel; ++time) plan.cast(votes);
    votes.merge();
  }
}

// Straight after the merge, each thread overwrites a counter that another has merged.
__global__ void tally_and_overwrite(bin_counts_view counts, voting_plan plan) {
  __shared__ std::uint32_t counters[counter_count];
  tally votes{counters, counts};
  plan.cast(votes);
  votes.merge();
  counters[counter_count - 1 - threadIdx.x] = 1;
}

testing::AssertionResult tally_matches(cuda_context& gpu, dim3 block, const voting_plan& plan) {
  const bin_counts counts{gpu, plan.bins};
  tally_once<<<block_count, block, 0, gpu.stream()>>>(counts, plan);
  return same_totals(counts.fetch_sync(gpu), plan.totals(block))
         << "; " << name_of(block) << ", " << plan.bins << " bins, weight " << plan.weight;
}

using CudaTally = cuda_test;

TEST_F(CudaTally, TakesAnyBlockShapeAndMoreBinsThanCounters) {
  for (const dim3 block : block_shapes) {
    for (const int bins : {1, 37, counter_count, 1000}) EXPECT_TRUE(tally_matches(gpu(), block, {bins, 1}));
  }
}

TEST_F(CudaTally, WeightsPassThirtyTwoBits) {
  for (const dim3 block : {dim3{1}, dim3{13, 5}, dim3{1024}}) {
    const std::uint32_t share = UINT32_MAX / (block.x * block.y);
    for (const std::uint32_t weight : {0U, share / 2, share, 1U << 31, UINT32_MAX}) {
      EXPECT_TRUE(tally_matches(gpu(), block, {1, weight}));
    }
  }
}

TEST_F(CudaTally, AddsToEarlierCounts) {
  const dim3 block{70};
  const voting_plan plan{37, 3};
  const bin_counts counts{gpu(), plan.bins};
  for (int launch = 0; launch < 2; ++launch)
    tally_once<<<block_count, block, 0, gpu().stream()>>>(counts, plan);
  EXPECT_TRUE(same_totals(counts.fetch_sync(gpu()), plan.totals(block, 2)));
}

TEST_F(CudaTally, CountersAreTheCallersOnceMerged) {
  const dim3 block{counter_count};
  const voting_plan plan{counter_count, 1};
  const bin_counts counts{gpu(), plan.bins};
  tally_and_overwrite<<<block_count, block, 0, gpu().stream()>>>(counts, plan);
  EXPECT_TRUE(same_totals(counts.fetch_sync(gpu()), plan.totals(block)));
}

TEST_F(CudaTally, ReusesDynamicCountersOfAnyNumber) {
  const dim3 block{50, 3};
  const voting_plan plan{37, 1};
  for (const int count : {0, 1, 37}) {
    const bin_counts counts{gpu(), plan.bins, 3};
    tally_each_channel<<<block_count, block, count * sizeof(std::uint32_t), gpu().stream()>>>(counts, plan,
                                                                                              count);
    for (int channel = 0; channel < counts.channels(); ++channel) {
      EXPECT_TRUE(same_totals(counts.channel(channel).fetch_sync(gpu()), plan.totals(block, channel + 1)))
          << count << " counters, channel " << channel;
    }
  }
}

}  // namespace
}  // namespace muster::tests
