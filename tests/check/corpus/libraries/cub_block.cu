// CUB's primitives for a block and for a warp.

#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "inputs.cuh"

namespace corpus {
namespace {

constexpr int threads = 128;
constexpr int items = 4;
constexpr int tile = threads * items;
constexpr int blocks = 3;

struct less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};
struct differs {
  __device__ bool operator()(int a, int b) const { return a != b; }
};

// Each block loads a tile, lets `Step` change it, and stores it.
template <class Step>
__global__ void on_tiles(int* data) {
  using load = cub::BlockLoad<int, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using store = cub::BlockStore<int, threads, items, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    load::TempStorage loading;
    store::TempStorage storing;
  } storage;
  int values[items];
  load(storage.loading).Load(data + blockIdx.x * tile, values);
  Step{}(values);
  __syncthreads();  // the union's memory is free again
  store(storage.storing).Store(data + blockIdx.x * tile, values);
}

// `reference` gives the result for each run of `group` values.
template <class Step, class Reference>
bool matches(int group, Reference reference) {
  const std::vector<int> values = scrambled(blocks * tile, tile);
  std::vector<int> expected;
  for (auto first = values.begin(); first != values.end(); first += group)
    for (const int value : reference(std::vector<int>(first, first + group))) expected.push_back(value);
  const buffer<> data(values);
  on_tiles<Step><<<blocks, threads>>>(data);
  return data.to_host() == expected;
}

template <cub::BlockScanAlgorithm Algorithm>
struct block_scan {
  __device__ void operator()(int (&values)[items]) const {
    using scan = cub::BlockScan<int, threads, Algorithm>;
    __shared__ typename scan::TempStorage storage;
    scan(storage).InclusiveSum(values, values);
  }
};
CORRECT(block_scan_raking) { return matches<block_scan<cub::BLOCK_SCAN_RAKING>>(tile, running_sums); }
CORRECT(block_scan_by_warps) { return matches<block_scan<cub::BLOCK_SCAN_WARP_SCANS>>(tile, running_sums); }

struct block_radix_sort {
  __device__ void operator()(int (&values)[items]) const {
    cub::BlockRadixSort<int, threads, items>().Sort(values);
  }
};
CORRECT(block_radix_sort) { return matches<block_radix_sort>(tile, sorted<int>); }

struct block_merge_sort {
  __device__ void operator()(int (&values)[items]) const {
    using sort = cub::BlockMergeSort<int, threads, items>;
    __shared__ sort::TempStorage storage;
    sort(storage).Sort(values, less{});
  }
};
CORRECT(block_merge_sort) { return matches<block_merge_sort>(tile, sorted<int>); }

struct warp_merge_sort {
  __device__ void operator()(int (&values)[items]) const {
    using sort = cub::WarpMergeSort<int, items, 16>;
    __shared__ sort::TempStorage storage[threads / 16];
    sort(storage[threadIdx.x / 16]).Sort(values, less{});
  }
};
CORRECT(warp_merge_sort) { return matches<warp_merge_sort>(16 * items, sorted<int>); }

template <cub::BlockHistogramAlgorithm Algorithm>
struct block_histogram {
  __device__ void operator()(int (&values)[items]) const {
    __shared__ int bins[tile];
    cub::BlockHistogram<int, threads, items, tile, Algorithm>().Histogram(values, bins);
    __syncthreads();  // the counts are complete
    for (int k = 0; k < items; ++k) values[k] = bins[threadIdx.x * items + k];
  }
};
std::vector<int> counts(const std::vector<int>& values) {
  return tabulate(tile, [&](int bin) { return std::count(values.begin(), values.end(), bin); });
}
CORRECT(block_histogram_atomic) { return matches<block_histogram<cub::BLOCK_HISTO_ATOMIC>>(tile, counts); }
CORRECT(block_histogram_sorting) { return matches<block_histogram<cub::BLOCK_HISTO_SORT>>(tile, counts); }

struct block_heads {
  __device__ void operator()(int (&values)[items]) const {
    int parities[items];
    for (int k = 0; k < items; ++k) parities[k] = values[k] % 2;
    cub::BlockDiscontinuity<int, threads>().FlagHeads(values, parities, differs{});
  }
};
CORRECT(block_heads) {
  return matches<block_heads>(tile, [](const std::vector<int>& values) {
    return tabulate(tile, [&](int i) { return i == 0 || values[i] % 2 != values[i - 1] % 2 ? 1 : 0; });
  });
}

template <cub::BlockReduceAlgorithm Algorithm>
__global__ void block_sum(int* out, int valid) {
  const int sum = cub::BlockReduce<int, threads, Algorithm>().Sum(threadIdx.x, valid);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}
CORRECT(block_reduce_raking) {
  return gives(block_sum<cub::BLOCK_REDUCE_RAKING>, {blocks, threads}, blocks * sum_below(100), 100);
}
CORRECT(block_reduce_by_warps) {
  return gives(block_sum<cub::BLOCK_REDUCE_WARP_REDUCTIONS>, {blocks, threads}, blocks * sum_below(70), 70);
}

// A width that isn't a power of two goes through shared memory in place of shuffles.
template <int Width>
__global__ void warp_sums(int* out) {
  __shared__ typename cub::WarpScan<int, Width>::TempStorage scanning;
  __shared__ typename cub::WarpReduce<int, Width>::TempStorage reducing;
  int rank = 0;
  cub::WarpScan<int, Width>(scanning).ExclusiveSum(1, rank);
  const int sum = cub::WarpReduce<int, Width>(reducing).Sum(rank);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}
CORRECT(warp_sums_by_shuffles) { return gives(warp_sums<32>, {blocks, 32}, blocks * sum_below(32)); }
CORRECT(warp_sums_in_memory) { return gives(warp_sums<20>, {blocks, 20}, blocks * sum_below(20)); }

}  // namespace
}  // namespace corpus
