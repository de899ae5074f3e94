// Barriers whose arrival and wait are apart, named barriers, and asynchronous copies into shared memory.

#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "../corpus.cuh"

namespace corpus {
namespace {

using block_barrier = cuda::barrier<cuda::thread_scope_block>;

int reversed(int i) { return 63 - i; }

__device__ block_barrier& barrier_for(int threads) {
  alignas(block_barrier) __shared__ char storage[sizeof(block_barrier)];
  auto& barrier = *reinterpret_cast<block_barrier*>(storage);
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  return barrier;
}

template <bool LateWrite, bool EarlyRead>
__global__ void split(int* out) {
  __shared__ int tile[64];
  block_barrier& barrier = barrier_for(64);
  const int t = threadIdx.x;
  if (!LateWrite) tile[t] = t;
  block_barrier::arrival_token token = barrier.arrive();
  if (LateWrite) tile[t] = t;            // <-- split_late_write: race
  if (EarlyRead) out[t] = tile[63 - t];  // <-- split_early_read: race
  barrier.wait(cuda::std::move(token));
  if (!EarlyRead) out[t] = tile[63 - t];
}
FAULT(split_late_write) { return gives(split<Fault, false>, {1, 64}, reversed); }
FAULT(split_early_read) { return gives(split<false, Fault>, {1, 64}, reversed); }

template <bool Fault>
__global__ void one_phase_a_round(int* out) {
  __shared__ int tile[64];
  block_barrier& barrier = barrier_for(64);
  int value = threadIdx.x;
  for (int round = 0; round < 3; ++round) {
    tile[threadIdx.x] = value;  // <-- one_phase_a_round: race
    barrier.arrive_and_wait();
    value = tile[63 - threadIdx.x];  // <-- one_phase_a_round: race
    if (!Fault) barrier.arrive_and_wait();
  }
  out[threadIdx.x] = value;
}
FAULT(one_phase_a_round) { return gives(one_phase_a_round<Fault>, {1, 64}, reversed); }

template <bool Fault>
__global__ void count_too_high(int* out) {
  block_barrier& barrier = barrier_for(Fault ? 65 : 64);
  barrier.arrive_and_wait();  // <-- count_too_high: deadlock
  out[threadIdx.x] = 1;
}
FAULT(count_too_high) { return gives(count_too_high<Fault>, {1, 64}, all(1)); }

__device__ void sync_two_warps(int name) { asm volatile("bar.sync %0, 64;" : : "r"(name) : "memory"); }
__device__ void arrive_of_two_warps(int name) { asm volatile("bar.arrive %0, 64;" : : "r"(name) : "memory"); }

template <bool Fault>
__global__ void named_pairs(int* out) {
  __shared__ int tile[128];
  const int t = threadIdx.x;
  tile[t] = t;  // <-- named_pairs: race
  sync_two_warps(1 + t / 64);
  out[t] = tile[t ^ (Fault ? 64 : 32)];  // <-- named_pairs: race
}
FAULT(named_pairs) {
  return gives(named_pairs<Fault>, {1, 128}, [](int i) { return i ^ 32; });
}

// Arriving tells the consumer of the producer's writes, but tells the producer nothing.
template <bool Fault>
__global__ void named_producer(int* out) {
  __shared__ int slots[32];
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x < 32) {
      slots[lane] = round + 1;  // <-- named_producer: race
      arrive_of_two_warps(1 + round);
      if (!Fault) sync_two_warps(3 + round);
    } else {
      sync_two_warps(1 + round);
      out[lane] += slots[lane];  // <-- named_producer: race
      if (!Fault) arrive_of_two_warps(3 + round);
    }
  }
}
FAULT(named_producer) { return gives(named_producer<Fault>, {1, 64}, 3); }

// A block's barrier doesn't wait for copies, and a thread's wait covers only its own.
template <bool Waits, bool Meets>
__global__ void async_copy(int* out, const int* in, int distance) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &in[t], sizeof(int));  // <-- async_copy_*: race
  __pipeline_commit();
  if (Waits) __pipeline_wait_prior(0);
  if (Meets) __syncthreads();
  out[t] = tile[t ^ distance];  // <-- async_copy_*: race
  __pipeline_wait_prior(0);
}
FAULT(async_copy_no_wait) { return gives(async_copy<!Fault, true>, {1, 64}, reversed, counting(64), 63); }
FAULT(async_copy_no_barrier) { return gives(async_copy<true, !Fault>, {1, 64}, reversed, counting(64), 63); }
FAULT(async_copy_own_slot) { return gives(async_copy<!Fault, false>, {1, 64}, same, counting(64), 0); }

template <bool Fault>
__global__ void stage_in_flight(int* out, const int* in) {
  __shared__ int stages[2][32];
  const int t = threadIdx.x;
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][t], &in[stage * 32 + t], 4);  // <-- stage_in_flight: race
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[t] = stages[Fault ? 1 : 0][t];  // <-- stage_in_flight: race
  __pipeline_wait_prior(0);
}
FAULT(stage_in_flight) { return gives(stage_in_flight<Fault>, {1, 32}, same, counting(64)); }

template <bool Fault>
__global__ void source_overwritten(int* out, int* in) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &in[t], sizeof(int));  // <-- source_overwritten: race
  __pipeline_commit();
  if (!Fault) __pipeline_wait_prior(0);
  in[t] = -1;  // <-- source_overwritten: race
  __pipeline_wait_prior(0);
  out[t] = tile[t];
}
FAULT(source_overwritten) { return gives(source_overwritten<Fault>, {1, 32}, same, counting(32)); }

template <bool Fault>
__global__ void pipeline_no_wait(int* out, const int* in) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  cuda::pipeline<cuda::thread_scope_thread> pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(&tile[t], &in[t], sizeof(int), pipeline);  // <-- pipeline_no_wait: race
  pipeline.producer_commit();
  if (!Fault) pipeline.consumer_wait();
  out[t] = tile[t];  // <-- pipeline_no_wait: race
  if (Fault) pipeline.consumer_wait();
  pipeline.consumer_release();
}
FAULT(pipeline_no_wait) { return gives(pipeline_no_wait<Fault>, {1, 32}, same, counting(32)); }

}  // namespace
}  // namespace corpus
