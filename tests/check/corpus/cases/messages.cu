// Data that one thread hands to another through a flag: releases, acquires, fences and their scopes.

#include <cuda/atomic>
#include <cuda/semaphore>

#include "../corpus.cuh"

namespace corpus {
namespace {

constexpr cuda::memory_order relaxed = cuda::memory_order_relaxed;
constexpr cuda::memory_order acquire = cuda::memory_order_acquire;
constexpr cuda::memory_order release = cuda::memory_order_release;
constexpr cuda::memory_order sequential = cuda::memory_order_seq_cst;
constexpr cuda::thread_scope block = cuda::thread_scope_block;
constexpr cuda::thread_scope device = cuda::thread_scope_device;

template <cuda::thread_scope Scope = device>
__device__ cuda::atomic_ref<int, Scope> atomic(int* flag) {
  return cuda::atomic_ref<int, Scope>(*flag);
}

template <cuda::memory_order Order, cuda::thread_scope Scope = device>
__device__ void await(int* flag, int value) {
  while (atomic<Scope>(flag).load(Order) != value) {
  }
}

// Gives the kernel a word of data and two flags, and expects 42.
bool delivers(void (*kernel)(int*, int*, int*), shape grid) {
  return gives(kernel, grid, 42, zeros(1), zeros(2));
}

template <cuda::memory_order Store, cuda::memory_order Load, cuda::thread_scope Scope = device>
__global__ void ordered(int* out, int* data, int* flag) {
  if (grid_index() == 0) {
    *data = 42;  // <-- ordered_*: race
    atomic<Scope>(flag).store(1, Store);
  } else if (grid_index() == gridDim.x * blockDim.x - 1) {
    await<Load, Scope>(flag, 1);
    *out = *data;  // <-- ordered_*: race
  }
}
FAULT(ordered_no_release) { return delivers(ordered<(Fault ? relaxed : release), acquire>, {2, 1}); }
FAULT(ordered_no_acquire) { return delivers(ordered<sequential, (Fault ? relaxed : sequential)>, {2, 1}); }
FAULT(ordered_in_a_warp) { return delivers(ordered<release, (Fault ? relaxed : acquire)>, {1, 2}); }
FAULT(ordered_block_scope) {
  return delivers(ordered<release, acquire, block>, Fault ? shape{2, 32} : shape{1, 64});
}

template <cuda::thread_scope Writer, cuda::thread_scope Reader>
__global__ void fenced(int* out, int* data, int* flag) {
  if (blockIdx.x == 0) {
    *data = 42;  // <-- fenced_*: race
    cuda::atomic_thread_fence(release, Writer);
    atomic(flag).store(1, relaxed);
  } else {
    await<relaxed>(flag, 1);
    cuda::atomic_thread_fence(acquire, Reader);
    *out = *data;  // <-- fenced_*: race
  }
}
FAULT(fenced_narrow_writer) { return delivers(fenced<(Fault ? block : device), device>, {2, 1}); }
FAULT(fenced_narrow_reader) {
  return delivers(fenced<cuda::thread_scope_system, (Fault ? block : device)>, {2, 1});
}

template <bool EarlyRelease, bool EarlyAcquire>
__global__ void early_fence(int* out, int* data, int* flag) {
  if (blockIdx.x == 0) {
    if (EarlyRelease) __threadfence();
    *data = 42;  // <-- early_fence_*: race
    if (!EarlyRelease) __threadfence();
    atomic(flag).store(1, relaxed);
  } else {
    if (EarlyAcquire) __threadfence();
    await<relaxed>(flag, 1);
    if (!EarlyAcquire) __threadfence();
    *out = *data;  // <-- early_fence_*: race
  }
}
FAULT(early_fence_in_writer) { return delivers(early_fence<Fault, false>, {2, 1}); }
FAULT(early_fence_in_reader) { return delivers(early_fence<false, Fault>, {2, 1}); }

// Unlike a fence, a release covers only its own flag.
template <bool Fault>
__global__ void other_flag(int* out, int* data, int* flags) {
  if (blockIdx.x == 0) {
    *data = 42;  // <-- other_flag: race
    atomic(&flags[0]).store(1, release);
    atomic(&flags[1]).store(1, relaxed);
  } else {
    await<acquire>(&flags[Fault ? 1 : 0], 1);
    *out = *data;  // <-- other_flag: race
  }
}
FAULT(other_flag) { return delivers(other_flag<Fault>, {2, 1}); }

// A third thread's read-modify-write continues a release sequence, and its store ends it.
template <bool Fault>
__global__ void release_sequence(int* out, int* data, int* flag) {
  if (blockIdx.x == 0) {
    *data = 42;  // <-- release_sequence: race
    atomic(flag).store(1, release);
  } else if (blockIdx.x == 1) {
    await<relaxed>(flag, 1);
    if (Fault) atomic(flag).store(2, relaxed);
    if (!Fault) atomic(flag).fetch_add(1, relaxed);
  } else {
    await<relaxed>(flag, 2);  // so that the acquire can't see the 1
    await<acquire>(flag, 2);
    *out = *data;  // <-- release_sequence: race
  }
}
FAULT(release_sequence) { return delivers(release_sequence<Fault>, {3, 1}); }

template <cuda::memory_order MiddleLoad, cuda::memory_order MiddleStore>
__global__ void relay(int* out, int* data, int* flags) {
  if (blockIdx.x == 0) {
    *data = 42;  // <-- relay_*: race
    atomic(&flags[0]).store(1, release);
  } else if (blockIdx.x == 1) {
    await<MiddleLoad>(&flags[0], 1);
    atomic(&flags[1]).store(1, MiddleStore);
  } else {
    await<acquire>(&flags[1], 1);
    *out = *data;  // <-- relay_*: race
  }
}
FAULT(relay_no_acquire) { return delivers(relay<(Fault ? relaxed : acquire), release>, {3, 1}); }
FAULT(relay_no_release) { return delivers(relay<acquire, (Fault ? relaxed : release)>, {3, 1}); }

// A block's scope is enough for the first step, but not for the second.
template <cuda::thread_scope Second>
__global__ void widening_scopes(int* out, int* data, int* flags) {
  if (grid_index() == 0) {
    *data = 42;  // <-- widening_scopes: race
    atomic<block>(&flags[0]).store(1, release);
  } else if (grid_index() == 32) {
    await<acquire, block>(&flags[0], 1);
    cuda::atomic_thread_fence(release, Second);
    atomic(&flags[1]).store(1, relaxed);
  } else if (grid_index() == 64) {
    await<acquire>(&flags[1], 1);
    *out = *data;  // <-- widening_scopes: race
  }
}
FAULT(widening_scopes) { return delivers(widening_scopes<(Fault ? block : device)>, {2, 64}); }

// A lane's release or acquire covers the other lanes only through a barrier.
template <bool WritersMeet, bool ReadersMeet>
__global__ void other_lane(int* out, int* data, int* flag) {
  if (blockIdx.x == 0) {
    if (threadIdx.x == 5) *data = 42;  // <-- other_lane_*: race
    if (WritersMeet) __syncwarp();
    if (threadIdx.x == 0) atomic(flag).store(1, release);
  } else {
    if (threadIdx.x == 0) await<acquire>(flag, 1);
    if (ReadersMeet) __syncwarp();
    if (threadIdx.x == 9) *out = *data;  // <-- other_lane_*: race
  }
}
FAULT(other_lane_writes) { return delivers(other_lane<!Fault, true>, {2, 32}); }
FAULT(other_lane_reads) { return delivers(other_lane<true, !Fault>, {2, 32}); }

// The flag was already set by the first round.
template <bool Fault>
__global__ void stale_flag(int* out, int* data, int* flag) {
  if (blockIdx.x == 0) {
    for (int round = 1; round <= 2; ++round) {
      *data = 21 * round;  // <-- stale_flag: race
      if (!Fault || round == 1) atomic(flag).fetch_add(1, release);
    }
  } else {
    await<acquire>(flag, Fault ? 1 : 2);
    *out = *data;  // <-- stale_flag: race
  }
}
FAULT(stale_flag) { return delivers(stale_flag<Fault>, {2, 1}); }

template <bool Fault>
__global__ void ticket_lock(int* total, int* next, int* serving) {
  await<acquire>(serving, atomic(next).fetch_add(1, relaxed));
  *total += 1;  // <-- ticket_lock: race
  atomic(serving).fetch_add(1, Fault ? relaxed : release);
}
FAULT(ticket_lock) { return gives(ticket_lock<Fault>, {3, 4}, 12, zeros(1), zeros(1)); }

// The last owner frees what the others have read.
template <bool Fault>
__global__ void reference_count(int* out, int* data, int* dropped) {
  out[blockIdx.x] = *data;  // <-- reference_count: race
  if (atomic(dropped).fetch_add(1, release) != gridDim.x - 1) return;
  if (!Fault) cuda::atomic_thread_fence(acquire, device);
  *data = -1;  // <-- reference_count: race
}
FAULT(reference_count) { return gives(reference_count<Fault>, {5, 1}, all(0), zeros(1), zeros(1)); }

__device__ cuda::binary_semaphore<device> turn(1);
template <bool Fault>
__global__ void semaphore_skipped(int* total) {
  const bool takes_turn = !Fault || blockIdx.x != 2;
  if (takes_turn) turn.acquire();
  *total += 1;  // <-- semaphore_skipped: race
  if (takes_turn) turn.release();
}
FAULT(semaphore_skipped) { return gives(semaphore_skipped<Fault>, {4, 1}, 4); }

}  // namespace
}  // namespace corpus
