// The collectives of cooperative groups.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../corpus.cuh"

namespace corpus {
namespace {

namespace groups = cooperative_groups;

// Tiles wider than a warp meet through shared memory.
template <int Width>
__global__ void tile_sums(int* out) {
  __shared__ groups::block_tile_memory<128> memory;
  const auto tile = groups::tiled_partition<Width>(groups::this_thread_block(memory));
  const int rank = groups::exclusive_scan(tile, 1);
  out[grid_index()] = rank + groups::reduce(tile, rank, groups::plus<int>());
}
template <int Width>
bool sums_tiles() {
  return gives(tile_sums<Width>, {3, 128}, [](int i) { return i % Width + sum_below(Width); });
}
CORRECT(tiles_of_8) { return sums_tiles<8>(); }
CORRECT(tiles_of_32) { return sums_tiles<32>(); }
CORRECT(tiles_of_64) { return sums_tiles<64>(); }

// Whichever lanes happen to be together reserve their slots with one atomic.
__global__ void coalesced_append(int* out, int* used) {
  if (grid_index() % 3 != 0) return;
  const groups::coalesced_group active = groups::coalesced_threads();
  const int end = groups::inclusive_scan(active, 2);
  const int last = active.size() - 1;
  const int start = active.shfl(active.thread_rank() == last ? atomicAdd(used, end) : 0, last);
  out[start + end - 2] += 1;
  out[start + end - 1] += 1;
}
CORRECT(coalesced_append) {
  return gives(coalesced_append, {3, 64}, [](int i) { return i < 128 ? 1 : 0; }, zeros(1));
}

__global__ void partitions(int* out) {
  const auto warp = groups::tiled_partition<32>(groups::this_thread_block());
  const groups::coalesced_group alike = groups::labeled_partition(warp, threadIdx.x % 4);
  const groups::coalesced_group half = groups::binary_partition(warp, warp.thread_rank() < 16);
  const int largest = groups::reduce(alike, static_cast<int>(warp.thread_rank()), groups::greater<int>());
  out[grid_index()] = largest + half.size();
}
CORRECT(partitions) {
  return gives(partitions, {3, 64}, [](int i) { return 28 + i % 4 + 16; });
}

__global__ void staged_copies(int* out, const int* in) {
  alignas(16) __shared__ int stages[2][64];
  const groups::thread_block block = groups::this_thread_block();
  groups::memcpy_async(block, stages[0], in, sizeof stages[0]);
  for (int step = 0; step < 4; ++step) {
    groups::memcpy_async(block, stages[(step + 1) % 2], in + (step + 1) * 64, sizeof stages[0]);
    groups::wait_prior<1>(block);
    out[grid_index()] += stages[step % 2][63 - threadIdx.x];
    block.sync();  // the stage is read before the next copy replaces it
  }
  groups::wait(block);
}
CORRECT(staged_copies) {
  return gives(staged_copies, {3, 64}, [](int i) { return 4 * (63 - i % 64) + 6 * 64; }, counting(5 * 64));
}

__global__ void grid_scan(int* sums, int* spare) {
  const groups::grid_group grid = groups::this_grid();
  const int i = grid.thread_rank();
  sums[i] = i;
  for (int gap = 1; gap < static_cast<int>(grid.size()); gap *= 2) {
    grid.sync();  // every sum of the last step is written
    spare[i] = i >= gap ? sums[i - gap] : 0;
    grid.sync();  // and read
    sums[i] += spare[i];
  }
}
CORRECT(grid_scan) {
  return cooperatively_gives(grid_scan, {6, 96}, [](int i) { return sum_below(i + 1); });
}

}  // namespace
}  // namespace corpus
