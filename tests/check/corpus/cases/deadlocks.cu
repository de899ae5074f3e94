// Kernels that never finish. On a real GPU, run only their correct twins.

#include "../corpus.cuh"

namespace corpus {
namespace {

__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) continue;  // <-- lock_*: deadlock
  __threadfence();
}

__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

template <bool Fault>
__global__ void lock_kept(int* total, int* mutex) {
  for (int round = 0; round < 3; ++round) {
    lock(mutex);
    const bool full = *total == 5;
    if (Fault && full) break;
    if (!full) *total += 1;
    unlock(mutex);
  }
}
FAULT(lock_kept) { return gives(lock_kept<Fault>, {2, 2}, 5, zeros(1)); }

// A transfer from an account to itself takes one lock twice.
template <bool Fault>
__global__ void lock_taken_twice(int* total, int* mutexes, int from, int to) {
  const bool both = Fault || from != to;
  lock(&mutexes[from]);
  if (both) lock(&mutexes[to]);
  *total += 1;
  if (both) unlock(&mutexes[to]);
  unlock(&mutexes[from]);
}
FAULT(lock_taken_twice) { return gives(lock_taken_twice<Fault>, {1, 1}, 1, zeros(2), 1, 1); }

// The rendezvous makes sure of the unlucky order, in which each has its first lock.
template <bool Fault>
__global__ void lock_order(int* total, int* mutexes, int* started) {
  const int first = Fault ? blockIdx.x : 0;
  if (Fault) lock(&mutexes[first]);
  atomicAdd(started, 1);
  wait_for(started, 2);
  if (!Fault) lock(&mutexes[first]);
  lock(&mutexes[1 - first]);
  *total += 1;
  unlock(&mutexes[1 - first]);
  unlock(&mutexes[first]);
}
FAULT(lock_order) { return gives(lock_order<Fault>, {2, 1}, 2, zeros(2), zeros(1)); }

template <bool Fault>
__global__ void lock_over_barrier(int* total, int* mutex) {
  lock(mutex);
  *total += 1;
  if (Fault) __syncthreads();
  unlock(mutex);
  __syncthreads();
}
FAULT(lock_over_barrier) { return gives(lock_over_barrier<Fault>, {1, 40}, 40, zeros(1)); }

enum class waiting { busily, sleeping, backing_off, counting_tries, on_two_flags, with_fences };

// Block 0 sets the wrong flag.
template <bool Fault, waiting How>
__global__ void flag(int* out, int* flags) {
  if (blockIdx.x == 0) {
    atomicExch(&flags[Fault ? 2 : 0], 1);
    return;
  }
  unsigned delay = 8;
  int tries = 0;
  while (atomicAdd(&flags[How == waiting::on_two_flags ? tries : 0], 0) == 0) {       // <-- flag_*: deadlock
    if (How == waiting::sleeping || How == waiting::backing_off) __nanosleep(delay);  // <-- flag_*: deadlock
    if (How == waiting::backing_off) delay = min(delay * 2, 1024U);
    if (How == waiting::counting_tries) ++tries;
    if (How == waiting::on_two_flags) tries = 1 - tries;
    if (How == waiting::with_fences) __threadfence();  // <-- flag_*: deadlock
  }
  atomicMax(&flags[3], tries);
  atomicAdd(out, 1);
}
template <bool Fault, waiting How>
bool wakes() {
  return gives(flag<Fault, How>, {3, 32}, 64, zeros(4));
}
FAULT(flag_never_set) { return wakes<Fault, waiting::busily>(); }
FAULT(flag_with_sleep) { return wakes<Fault, waiting::sleeping>(); }
FAULT(flag_with_back_off) { return wakes<Fault, waiting::backing_off>(); }
FAULT(flag_with_retry_count) { return wakes<Fault, waiting::counting_tries>(); }
FAULT(flag_or_another) { return wakes<Fault, waiting::on_two_flags>(); }
FAULT(flag_with_fences) { return wakes<Fault, waiting::with_fences>(); }

template <bool Fault>
__global__ void set_after_barrier(int* out, int* ready) {
  if (threadIdx.x == 40) {
    while (atomicAdd(ready, 0) == 0) continue;  // <-- set_after_barrier: deadlock
  }
  if (Fault) __syncthreads();  // <-- set_after_barrier: deadlock
  if (threadIdx.x == 0) atomicExch(ready, 1);
  out[threadIdx.x] = 1;
}
FAULT(set_after_barrier) { return gives(set_after_barrier<Fault>, {1, 64}, all(1), zeros(1)); }

// The whole block goes round the loop, through its barrier, for ever.
template <bool Fault>
__global__ void block_polls(int* out, int* ready) {
  if (grid_index() == 0 && !Fault) atomicExch(ready, 1);
  while (__syncthreads_or(atomicAdd(ready, 0)) == 0) continue;  // <-- block_polls: deadlock
  out[grid_index()] = 1;
}
FAULT(block_polls) { return gives(block_polls<Fault>, {2, 64}, all(1), zeros(1)); }

// The optimiser drops a loop that only reads plain memory.
template <bool Fault>
__global__ void plain_spin(int* out, const int* values) {
  while (values[Fault ? 0 : 1] == 0) continue;  // <-- plain_spin: deadlock with -G
  *out = 1;
}
FAULT(plain_spin) { return gives(plain_spin<Fault>, {1, 1}, 1, counting(2)); }

// An H100 holds at most 32 blocks on each of its 132 multiprocessors.
__global__ void too_many_blocks(int* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) continue;  // <-- too_many_blocks: deadlock
}
FAULT(too_many_blocks) {
  const int blocks = Fault ? 4300 : 100;
  return gives(too_many_blocks, {blocks, 1}, blocks);
}

template <bool Fault>
__global__ void ticket_dropped(int* out, int* next, int* serving) {
  const int ticket = atomicAdd(next, 1);
  while (atomicAdd(serving, 0) != ticket) continue;  // <-- ticket_dropped: deadlock
  if (Fault && ticket == 5) return;
  atomicAdd(serving, 1);
  out[ticket] = 1;
}
FAULT(ticket_dropped) { return gives(ticket_dropped<Fault>, {3, 4}, all(1), zeros(1), zeros(1)); }

// The mask names lanes that have gone on to wait for the whole block.
template <bool Fault>
__global__ void mask_too_wide(int* out) {
  if (threadIdx.x < 16) __syncwarp(Fault ? all_lanes : 0xffff);  // <-- mask_too_wide: deadlock
  __syncthreads();                                               // <-- mask_too_wide: deadlock
  out[threadIdx.x] = 1;
}
FAULT(mask_too_wide) { return gives(mask_too_wide<Fault>, {1, 32}, all(1)); }

template <bool Fault>
__global__ void shuffle_in_branch(int* out) {
  const unsigned members = Fault ? all_lanes : 0xfffff;
  int value = threadIdx.x + 3;
  if (threadIdx.x < 20) value = __shfl_sync(members, value, 0);  // <-- shuffle_in_branch: deadlock
  __syncthreads();                                               // <-- shuffle_in_branch: deadlock
  out[threadIdx.x] = value;
}
FAULT(shuffle_in_branch) {
  return gives(shuffle_in_branch<Fault>, {1, 32}, [](int i) { return i < 20 ? 3 : i + 3; });
}

// Each warp waits for the other at a barrier of its own.
template <bool Fault>
__global__ void crossed_names(int* out) {
  const int name = Fault ? 1 + threadIdx.x / 32 : 1;
  asm volatile("bar.sync %0, 64;" : : "r"(name) : "memory");  // <-- crossed_names: deadlock
  out[threadIdx.x] = 1;
}
FAULT(crossed_names) { return gives(crossed_names<Fault>, {1, 64}, all(1)); }

}  // namespace
}  // namespace corpus
