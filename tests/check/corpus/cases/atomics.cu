// Atomics that are missing, too narrow in scope or mixed with plain accesses, and locks that don't protect.

#include "../corpus.cuh"

namespace corpus {
namespace {

__global__ void block_scope(int* total) {
  atomicAdd_block(total, 1);  // <-- block_scope: race
}
FAULT(block_scope) { return gives(block_scope, Fault ? shape{2, 32} : shape{1, 64}, 64); }

// Each access must include the other's thread in its scope.
template <bool Fault>
__global__ void one_narrow_scope(int* total) {
  if (blockIdx.x == 0) atomicAdd(total, 1);                 // <-- one_narrow_scope: race
  if (blockIdx.x == 1 && Fault) atomicAdd_block(total, 1);  // <-- one_narrow_scope: race
  if (blockIdx.x == 1 && !Fault) atomicAdd_system(total, 1);
}
FAULT(one_narrow_scope) { return gives(one_narrow_scope<Fault>, {2, 1}, 2); }

template <bool Fault>
__global__ void index_read_back(int* out, int* used) {
  int slot = atomicAdd(used, 1);  // <-- index_read_back: race
  if (Fault) slot = *used - 1;    // <-- index_read_back: race
  atomicAdd(&out[slot], 1);
}
FAULT(index_read_back) { return gives(index_read_back<Fault>, {2, 64}, all(1), zeros(1)); }

// The writer's own atomic comes between its plain store and the other block's atomic.
template <bool Fault>
__global__ void store_under_atomic(int* total, int* started) {
  if (blockIdx.x == 0) {
    *total = 10;  // <-- store_under_atomic: race
    if (!Fault) __threadfence();
    atomicAdd(total, 1);
    atomicExch(started, 1);
  } else {
    wait_for(started, 1);
    if (!Fault) __threadfence();
    atomicAdd(total, 1);  // <-- store_under_atomic: race
  }
}
FAULT(store_under_atomic) { return gives(store_under_atomic<Fault>, {2, 1}, 12, zeros(1)); }

template <bool Fault>
__global__ void running_maximum(int* best) {
  const int value = grid_index() * 37 % 128;
  if (Fault && value > *best) *best = value;  // <-- running_maximum: race
  if (!Fault) atomicMax(best, value);
}
FAULT(running_maximum) { return gives(running_maximum<Fault>, {2, 64}, 127); }

template <bool Fault>
__global__ void float_total(float* total) {
  float part = 0.5F;
  for (int gap = 16; gap > 0; gap /= 2) part += __shfl_down_sync(all_lanes, part, gap);
  if (threadIdx.x != 0) return;
  if (Fault) *total += part;  // <-- float_total: race
  if (!Fault) atomicAdd(total, part);
}
FAULT(float_total) {
  const buffer<float> total = zeros<float>(1);
  float_total<Fault><<<4, 32>>>(total);
  return total.holds(64.0F);
}

// Two atomics are only atomic with each other if they cover the same bytes.
template <bool Fault>
__global__ void mixed_sizes(int* out) {
  auto* pair = reinterpret_cast<unsigned long long*>(out);
  if (blockIdx.x == 0) atomicAdd(pair, 1ULL);       // <-- mixed_sizes: race
  if (blockIdx.x == 1 && Fault) atomicAdd(out, 1);  // <-- mixed_sizes: race
  if (blockIdx.x == 1 && !Fault) atomicAdd(pair, 1ULL);
}
FAULT(mixed_sizes) { return gives(mixed_sizes<Fault>, {2, 1}, 2); }

// The key's owner is decided atomically, but those who lose read its value at once.
template <bool Fault>
__global__ void hash_insert(int* out, int* keys, int* values) {
  const int t = threadIdx.x;
  const int slot = t % 8;
  if (atomicCAS(&keys[slot], 0, slot + 1) == 0) values[slot] = slot * 3;  // <-- hash_insert: race
  if (!Fault) __syncthreads();
  out[t] = values[slot];  // <-- hash_insert: race
}
FAULT(hash_insert) {
  return gives(hash_insert<Fault>, {1, 64}, [](int i) { return i % 8 * 3; }, zeros(8), zeros(8));
}

enum class flaw { none, no_acquire, no_release, block_fences, block_atomics, plain_unlock, late_fence };

template <flaw Flaw = flaw::none>
__device__ void lock(int* mutex) {
  while ((Flaw == flaw::block_atomics ? atomicCAS_block(mutex, 0, 1) : atomicCAS(mutex, 0, 1)) != 0) {
  }
  if (Flaw != flaw::no_acquire) Flaw == flaw::block_fences ? __threadfence_block() : __threadfence();
}

template <flaw Flaw = flaw::none>
__device__ void unlock(int* mutex) {
  if (Flaw == flaw::block_fences) {
    __threadfence_block();
  } else if (Flaw != flaw::no_release && Flaw != flaw::late_fence) {
    __threadfence();
  }
  if (Flaw == flaw::plain_unlock) {
    *mutex = 0;  // <-- lock_plain_unlock: race
  } else {
    Flaw == flaw::block_atomics ? atomicExch_block(mutex, 0) : atomicExch(mutex, 0);
  }
  if (Flaw == flaw::late_fence) __threadfence();
}

template <flaw Flaw>
__global__ void count_under_lock(int* total, int* mutex) {
  lock<Flaw>(mutex);
  *total += 1;  // <-- lock_*: race
  unlock<Flaw>(mutex);
}
template <bool Fault, flaw Flaw>
bool counts(shape grid) {
  const int threads = grid.blocks * grid.threads.x;
  return gives(count_under_lock<(Fault ? Flaw : flaw::none)>, grid, threads, zeros(1));
}
FAULT(lock_no_acquire) { return counts<Fault, flaw::no_acquire>({4, 1}); }
FAULT(lock_no_release) { return counts<Fault, flaw::no_release>({5, 1}); }
FAULT(lock_late_fence) { return counts<Fault, flaw::late_fence>({3, 1}); }
FAULT(lock_plain_unlock) { return counts<Fault, flaw::plain_unlock>({6, 1}); }
FAULT(lock_in_a_warp) { return counts<Fault, flaw::no_release>({1, 32}); }
// These two locks are right within one block.
FAULT(lock_block_fences) { return counts<true, flaw::block_fences>(Fault ? shape{4, 1} : shape{1, 40}); }
FAULT(lock_block_atomics) { return counts<true, flaw::block_atomics>(Fault ? shape{4, 1} : shape{1, 40}); }

// The lock is chosen by who asks, and not by what is changed.
template <bool Fault>
__global__ void different_locks(int* bins, int* mutexes) {
  const int bin = blockIdx.x % 2;
  int* mutex = &mutexes[Fault ? blockIdx.x / 2 : bin];
  lock(mutex);
  bins[bin] += 1;  // <-- different_locks: race
  unlock(mutex);
}
FAULT(different_locks) { return gives(different_locks<Fault>, {4, 1}, 2, zeros(2)); }

template <bool Fault>
__global__ void read_after_unlock(int* out, int* used, int* mutex) {
  lock(mutex);
  *used += 1;  // <-- read_after_unlock: race
  if (Fault) unlock(mutex);
  atomicAdd(&out[*used - 1], 1);  // <-- read_after_unlock: race
  if (!Fault) unlock(mutex);
}
FAULT(read_after_unlock) { return gives(read_after_unlock<Fault>, {4, 1}, all(1), zeros(1), zeros(1)); }

template <bool Fault>
__global__ void double_checked(int* out, int* table, int* mutex) {
  if (!Fault || *table == 0) {  // <-- double_checked: race
    lock(mutex);
    if (*table == 0) *table = 42;  // <-- double_checked: race
    unlock(mutex);
  }
  out[blockIdx.x] = *table;  // <-- double_checked: race
}
FAULT(double_checked) { return gives(double_checked<Fault>, {4, 1}, all(42), zeros(1), zeros(1)); }

// One thread holds the lock for its block, and gives it back before the others have finished.
template <bool Fault>
__global__ void held_for_a_block(int* totals, int* mutex) {
  if (threadIdx.x == 0) lock(mutex);
  __syncthreads();
  totals[threadIdx.x] += 1;  // <-- held_for_a_block: race
  if (!Fault) __syncthreads();
  if (threadIdx.x == 0) unlock(mutex);
}
FAULT(held_for_a_block) { return gives(held_for_a_block<Fault>, {3, 64}, 3, zeros(1)); }

// Each block has its own copy of a lock in shared memory.
template <bool Fault>
__global__ void shared_mutex(int* total, int* global_mutex) {
  __shared__ int own_mutex;
  own_mutex = 0;
  int* mutex = Fault ? &own_mutex : global_mutex;
  lock(mutex);
  *total += 1;  // <-- shared_mutex: race
  unlock(mutex);
}
FAULT(shared_mutex) { return gives(shared_mutex<Fault>, {4, 1}, 4, zeros(1)); }

}  // namespace
}  // namespace corpus
