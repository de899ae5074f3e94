// Faults with cooperative groups.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include "../corpus.cuh"

namespace corpus {
namespace {

namespace groups = cooperative_groups;

// A tile's barrier orders only its own threads.
template <int Width>
__global__ void tile_exchange(int* out, int distance) {
  __shared__ int slots[128];
  const int t = threadIdx.x;
  slots[t] = t;  // <-- tile_*: race
  groups::tiled_partition<Width>(groups::this_thread_block()).sync();
  out[t] = slots[t ^ distance];  // <-- tile_*: race
}
template <int Width>
bool exchanges(int distance) {
  return gives(tile_exchange<Width>, {1, 128}, [=](int i) { return i ^ distance; }, distance);
}
FAULT(tile_within_a_warp) { return exchanges<8>(Fault ? 8 : 4); }
FAULT(tile_of_a_warp) { return exchanges<32>(Fault ? 32 : 16); }
FAULT(tile_of_two_warps) { return exchanges<64>(Fault ? 64 : 32); }

template <bool AfterWrite, bool AfterRead>
__global__ void grid_steps(int* out, int* ring) {
  const groups::grid_group grid = groups::this_grid();
  const int i = grid_index();
  int value = i;
  for (int step = 0; step < 3; ++step) {
    ring[i] = value;  // <-- grid_steps_*: race
    AfterWrite ? grid.sync() : __syncthreads();
    value = ring[(i + 1) % 256];  // <-- grid_steps_*: race
    AfterRead ? grid.sync() : __syncthreads();
  }
  out[i] = value;
}
int three_on(int i) { return (i + 3) % 256; }
FAULT(grid_steps_early_read) { return cooperatively_gives(grid_steps<!Fault, true>, {4, 64}, three_on); }
FAULT(grid_steps_early_write) { return cooperatively_gives(grid_steps<true, !Fault>, {4, 64}, three_on); }

template <bool Fault>
__global__ void block_skips_grid_sync(int* out, int* /*scratch*/) {
  out[grid_index()] = 1;
  if (Fault && blockIdx.x == 2) return;
  groups::this_grid().sync();  // <-- block_skips_grid_sync: deadlock
}
FAULT(block_skips_grid_sync) { return cooperatively_gives(block_skips_grid_sync<Fault>, {3, 64}, all(1)); }

template <bool Fault>
__global__ void ragged_rows(int* out, const int* lengths) {
  const groups::thread_block block = groups::this_thread_block();
  const int length = lengths[threadIdx.y] + 1;
  for (int step = 0; step < (Fault ? length : 4); ++step) {  // <-- ragged_rows: barrier-divergence
    if (step < length) out[block.thread_rank()] += 1;
    block.sync();  // <-- ragged_rows: barrier-divergence
  }
}
FAULT(ragged_rows) {
  return gives(ragged_rows<Fault>, {1, {16, 4}}, [](int i) { return i / 16 + 1; }, counting(4));
}

template <bool Fault>
__global__ void group_copy(int* out, const int* in) {
  __shared__ int tile[64];
  const groups::thread_block block = groups::this_thread_block();
  groups::memcpy_async(block, tile, in, sizeof tile);  // <-- group_copy: race
  Fault ? block.sync() : groups::wait(block);
  out[threadIdx.x] = tile[63 - threadIdx.x];  // <-- group_copy: race
}
FAULT(group_copy) {
  return gives(group_copy<Fault>, {1, 64}, [](int i) { return 63 - i; }, counting(64));
}

}  // namespace
}  // namespace corpus
