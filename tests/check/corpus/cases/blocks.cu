// Races between the blocks of one launch.

#include "../corpus.cuh"

namespace corpus {
namespace {

// The barrier keeps a block's own reads before its writes, but not those of the block beside it.
template <bool Fault>
__global__ void stencil_in_place(int* out, int* row) {
  const int i = grid_index();
  const int sum = row[i] + row[i + 1];  // <-- stencil_in_place: race
  __syncthreads();
  (Fault ? row : out)[i] = sum;  // <-- stencil_in_place: race
}
FAULT(stencil_in_place) {
  return gives(stencil_in_place<Fault>, {4, 64}, [](int i) { return 2 * i + 1; }, counting(257));
}

template <bool Fault>
__global__ void first_block_clears(int* total) {
  if (Fault && grid_index() == 0) *total = 0;  // <-- first_block_clears: race
  __syncthreads();
  atomicAdd(total, 1);  // <-- first_block_clears: race
}
FAULT(first_block_clears) { return gives(first_block_clears<Fault>, {4, 64}, 256); }

template <bool FenceAfterWrite, bool FenceBeforeRead>
__global__ void last_block(int* out, int* parts, int* finished) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x + 1;  // <-- last_block_*: race
    if (FenceAfterWrite) __threadfence();
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    if (FenceBeforeRead) __threadfence();
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(out, parts[threadIdx.x]);  // <-- last_block_*: race
}
FAULT(last_block_no_release) { return gives(last_block<!Fault, true>, {8, 64}, 36, zeros(8), zeros(1)); }
FAULT(last_block_no_acquire) { return gives(last_block<true, !Fault>, {8, 64}, 36, zeros(8), zeros(1)); }

template <bool Gathers, bool Fences, bool HoldsBack>
__global__ void own_barrier(int* out, int* values, int* arrived) {
  const int i = grid_index();
  values[i] = i;  // <-- own_barrier_*: race
  if (Gathers) __syncthreads();
  if (threadIdx.x == 0) {
    Fences ? __threadfence() : __threadfence_block();
    atomicAdd(arrived, 1);
    wait_for(arrived, gridDim.x);
    Fences ? __threadfence() : __threadfence_block();
  }
  if (HoldsBack) __syncthreads();
  out[i] = values[255 - i];  // <-- own_barrier_*: race
}
bool reverses(void (*kernel)(int*, int*, int*)) {
  return gives(kernel, {4, 64}, [](int i) { return 255 - i; }, zeros(256), zeros(1));
}
FAULT(own_barrier_arrives_early) { return reverses(own_barrier<!Fault, true, true>); }
FAULT(own_barrier_block_fences) { return reverses(own_barrier<true, !Fault, true>); }
FAULT(own_barrier_leaves_early) { return reverses(own_barrier<true, true, !Fault>); }

// Each tile looks back at the sum of those before it. Tickets give the tiles out in the order they start.
template <bool Fault>
__global__ void look_back(int* sums, int* ready, int* tickets) {
  const int tile = atomicAdd(tickets, 1);
  int before = 0;
  if (tile > 0) {
    wait_for(&ready[tile - 1], 1);
    __threadfence();
    before = sums[tile - 1];  // <-- look_back: race
  }
  if (Fault) atomicExch(&ready[tile], 1);
  sums[tile] = before + tile;  // <-- look_back: race
  __threadfence();
  if (!Fault) atomicExch(&ready[tile], 1);
}
FAULT(look_back) {
  return gives(look_back<Fault>, {12, 1}, [](int i) { return sum_below(i + 1); }, zeros(12), zeros(1));
}

// Reading the counter and moving it are each atomic, but two blocks can take one job between them.
template <bool Fault>
__global__ void job_taken_twice(int* out, int* next, int* looked) {
  const int job = atomicAdd(next, Fault ? 0 : 1);
  atomicAdd(looked, 1);
  wait_for(looked, gridDim.x);
  if (Fault) atomicAdd(next, 1);
  out[job] += 1;  // <-- job_taken_twice: race
}
FAULT(job_taken_twice) { return gives(job_taken_twice<Fault>, {4, 1}, all(1), zeros(1), zeros(1)); }

// The consumer tells the producer that a slot is free before it has read it.
template <bool Fault>
__global__ void queue_slot_reuse(int* out, int* slots, int* written, int* taken) {
  for (int item = 0; item < 8; ++item) {
    if (blockIdx.x == 0) {
      while (atomicAdd(taken, 0) < item - 1) __nanosleep(20);
      __threadfence();
      slots[item % 2] = item;  // <-- queue_slot_reuse: race
      __threadfence();
      atomicAdd(written, 1);
    } else {
      while (atomicAdd(written, 0) <= item) __nanosleep(20);
      __threadfence();
      if (Fault) atomicAdd(taken, 1);
      *out += slots[item % 2];  // <-- queue_slot_reuse: race
      if (!Fault) __threadfence();
      if (!Fault) atomicAdd(taken, 1);
    }
  }
}
FAULT(queue_slot_reuse) { return gives(queue_slot_reuse<Fault>, {2, 1}, 28, zeros(2), zeros(1), zeros(1)); }

template <bool Fault>
__global__ void tiles_share_an_edge(int* out) {
  const int i = blockIdx.x * (Fault ? 63 : 64) + threadIdx.x;
  out[i] = threadIdx.x;  // <-- tiles_share_an_edge: race
}
FAULT(tiles_share_an_edge) {
  return gives(tiles_share_an_edge<Fault>, {3, 64}, [](int i) { return i % 64; });
}

template <bool Fault>
__global__ void stride_of_a_block(int* out, int size) {
  const int stride = Fault ? blockDim.x : blockDim.x * gridDim.x;
  for (int i = grid_index(); i < size; i += stride) out[i] += 1;  // <-- stride_of_a_block: race
}
FAULT(stride_of_a_block) { return gives(stride_of_a_block<Fault>, {4, 32}, all(1), 128); }

// No device holds both of these blocks at once.
template <bool Fault>
__global__ void distant_blocks(int* out, int* slots) {
  if (grid_index() == 0) *out = slots[0] + 1;          // <-- distant_blocks: race
  if (grid_index() == 5999) slots[Fault ? 0 : 1] = 5;  // <-- distant_blocks: race
}
FAULT(distant_blocks) { return gives(distant_blocks<Fault>, {6000, 1}, 1, zeros(2)); }

__global__ void scatter(int* out, const int* places) {
  out[places[grid_index()]] = grid_index();  // <-- one_repeated_index: race
}
FAULT(one_repeated_index) {
  const buffer<> places(tabulate(1024, [](int i) { return Fault && i == 900 ? 1020 : 1023 - i; }));
  return gives(scatter, {8, 128}, [](int i) { return 1023 - i; }, places);
}

// Every block reads, and the writer waits for all but one in the middle.
template <bool Fault>
__global__ void reader_not_awaited(int* out, int* setting, int* finished) {
  const int block = blockIdx.x;
  out[block] = *setting;  // <-- reader_not_awaited: race
  __threadfence();
  if (!Fault || block != 4) atomicAdd(finished, 1);
  if (block != 0) return;
  wait_for(finished, Fault ? 8 : 9);
  __threadfence();
  *setting = 1;  // <-- reader_not_awaited: race
}
FAULT(reader_not_awaited) { return gives(reader_not_awaited<Fault>, {9, 1}, all(0), zeros(1), zeros(1)); }

__device__ int workspace[4][64];
template <bool Fault>
__global__ void common_workspace(int* out) {
  int* own = workspace[Fault ? 0 : blockIdx.x];
  own[threadIdx.x] = grid_index();  // <-- common_workspace: race
  __syncthreads();
  out[grid_index()] = own[threadIdx.x ^ 63];  // <-- common_workspace: race
}
FAULT(common_workspace) {
  return gives(common_workspace<Fault>, {4, 64}, [](int i) { return i ^ 63; });
}

}  // namespace
}  // namespace corpus
