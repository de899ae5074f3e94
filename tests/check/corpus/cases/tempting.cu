// Correct programs that look like faults.

#include "../corpus.cuh"

namespace corpus {
namespace {

struct alignas(8) padded {
  char tag;
  int value;
};
// The copies carry the padding, which nothing wrote, all the way to the host.
__global__ void struct_padding(padded* out) {
  __shared__ padded tile[32];
  tile[threadIdx.x].tag = 'a';
  tile[threadIdx.x].value = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];
}
CORRECT(struct_padding) {
  const buffer<padded> out(32);
  struct_padding<<<1, 32>>>(out);
  const padded first = out.to_host()[0];
  return first.tag == 'a' && first.value == 31;
}

// The optimiser may load first and choose afterwards.
__global__ void guarded_load(int* out, int size) {
  __shared__ int tile[64];
  __shared__ int extra;
  const int t = threadIdx.x;
  if (t < size) tile[t] = t;
  if (t == 0 && size > 60) extra = 1;
  __syncthreads();
  const int value = t < size ? tile[t] : -1;
  out[t] = value + (size > 60 ? extra : 0);
}
CORRECT(guarded_load) {
  return gives(guarded_load, {1, 64}, [](int i) { return i < 40 ? i : -1; }, 40);
}

__global__ void loaded_but_unused(int* out, const int* fresh, int size) {
  const int value = fresh[threadIdx.x];
  out[threadIdx.x] = threadIdx.x < size ? value : 3;
}
CORRECT(loaded_but_unused) {
  const buffer<> fresh(32);
  cudaMemset(fresh, 0, 10 * sizeof(int));
  return gives(loaded_but_unused, {1, 32}, [](int i) { return i < 10 ? 0 : 3; }, fresh, 10);
}

__global__ void append_some(int* length, int* list) {
  if (grid_index() % 9 == 0) list[atomicAdd(length, 1)] = 9;
}
CORRECT(partly_filled_list) {
  const buffer<> list(128);
  return gives(append_some, {2, 64}, 15, list) && list.to_host()[14] == 9;
}

// A word is loaded with one byte that nothing wrote, and masked.
__global__ void three_of_four_bytes(int* out) {
  __shared__ unsigned pixels[32];
  auto* bytes = reinterpret_cast<unsigned char*>(&pixels[threadIdx.x]);
  for (int channel = 0; channel < 3; ++channel) bytes[channel] = 1;
  __syncthreads();
  if ((pixels[31 - threadIdx.x] & 0xffffff) == 0x010101) atomicAdd(out, 1);
}
CORRECT(three_of_four_bytes) { return gives(three_of_four_bytes, {1, 32}, 32); }

struct flags {
  unsigned seen : 1;
  unsigned level : 5;
  unsigned unused : 26;
};
// Setting a field reads the whole word first, when nothing has written it.
__global__ void fresh_bit_fields(int* out, flags* states) {
  states[threadIdx.x].seen = 1;
  states[threadIdx.x].level = threadIdx.x;
  __syncthreads();
  const flags other = states[31 - threadIdx.x];
  if (other.seen != 0) out[threadIdx.x] = other.level;
}
CORRECT(fresh_bit_fields) {
  return gives(fresh_bit_fields, {1, 32}, [](int i) { return 31 - i; }, buffer<flags>(32));
}

// The four bytes of each word belong to four blocks.
__global__ void neighbouring_bytes(unsigned char* bytes) {
  bytes[threadIdx.x * 4 + blockIdx.x] += blockIdx.x;
}
CORRECT(neighbouring_bytes) {
  const buffer<unsigned char> bytes = zeros<unsigned char>(256);
  neighbouring_bytes<<<4, 64>>>(bytes);
  return bytes.holds([](int i) { return i % 4; });
}

__global__ void red_black(int* row, int colour) {
  const int i = 2 * grid_index() + 1 + colour;
  row[i] = (row[i - 1] + row[i + 1]) / 2;
}
CORRECT(red_black) {
  const buffer<> row = counting(258);
  for (int sweep = 0; sweep < 4; ++sweep) red_black<<<2, 64>>>(row, sweep % 2);
  return row.holds(same);
}

__global__ void lock_within_warps(int* out) {
  __shared__ int mutex;
  __shared__ int total;
  if (threadIdx.x == 0) mutex = total = 0;
  __syncthreads();
  for (bool done = false; !done;) {
    if (atomicCAS_block(&mutex, 0, 1) != 0) continue;
    __threadfence_block();
    total += 1;
    __threadfence_block();
    atomicExch_block(&mutex, 0);
    done = true;
  }
  __syncthreads();
  out[grid_index()] = total;
}
CORRECT(lock_within_warps) { return gives(lock_within_warps, {2, 64}, all(64)); }

// Nothing in memory changes for a long time, while another block waits.
__global__ void slow_producer(int* out, int* ready, int rounds) {
  if (blockIdx.x == 0) {
    wait_for(ready, 1);
    return;
  }
  unsigned state = 1;
  for (int round = 0; round < rounds; ++round) state = state * 5 % 7;
  *out = state;
  atomicExch(ready, 1);
}
CORRECT(slow_producer) { return gives(slow_producer, {2, 1}, 1, zeros(1), 60000); }

// It looks like a spin on a flag that is never set, until it gives up.
__global__ void bounded_wait(int* out, int* ready, int patience) {
  int tries = 0;
  while (tries < patience && atomicAdd(ready, 0) == 0) ++tries;
  *out = tries;
}
CORRECT(bounded_wait) { return gives(bounded_wait, {1, 1}, 20000, zeros(1), 20000); }

__global__ void lanes_in_reverse(int* out, int* turn) {
  wait_for(turn, 31 - threadIdx.x);
  out[threadIdx.x] = atomicAdd(turn, 1);
}
CORRECT(lanes_in_reverse) {
  return gives(lanes_in_reverse, {1, 32}, [](int i) { return 31 - i; }, zeros(1));
}

// Whole blocks leave before the barrier, and threads leave after the last one.
__global__ void harmless_returns(int* out) {
  if (blockIdx.x % 2 == 1) return;
  for (int round = 0; round <= blockIdx.x; ++round) __syncthreads();
  const int voters = __syncthreads_count(threadIdx.x % 2);
  if (threadIdx.x > 0) return;
  atomicAdd(out, voters);
}
CORRECT(harmless_returns) { return gives(harmless_returns, {4, 50}, 50); }

// The counter wraps on purpose, so that it is ready for the next launch.
__global__ void resetting_counter(int* out, unsigned* finished) {
  if (atomicInc(finished, gridDim.x - 1) == gridDim.x - 1) *out += 1;
}
CORRECT(resetting_counter) {
  const buffer<unsigned> finished = zeros<unsigned>(1);
  return gives(resetting_counter, {2, 1}, 1, finished) && gives(resetting_counter, {9, 1}, 1, finished);
}

// Indices that count from 1 make a pointer to before the array.
__global__ void pointer_outside(int* out, const int* in, int base) {
  __shared__ int first[32];
  __shared__ int second[32];
  const int t = threadIdx.x;
  int* shifted = (t % 2 == 0 ? first : second) - base;
  shifted[t + base] = (in - base)[t + base];
  __syncthreads();
  out[t] = t % 2 == 0 ? first[t] : second[t];
}
CORRECT(pointer_outside) { return gives(pointer_outside, {1, 32}, same, counting(32), 1000); }

// Lanes that shuffle from beyond the data get a value that they then drop.
__global__ void shuffled_and_dropped(int* out, int size) {
  __shared__ int parts[32];
  const int t = threadIdx.x;
  if (t < size) parts[t] = 1;
  __syncwarp();
  int sum = parts[t];
  for (int gap = 1; gap < 32; gap *= 2) {
    const int other = __shfl_down_sync(all_lanes, sum, gap);
    if (t + gap < size) sum += other;
  }
  if (t == 0) *out = sum;
}
CORRECT(shuffled_and_dropped) { return gives(shuffled_and_dropped, {1, 32}, 11, 11); }

}  // namespace
}  // namespace corpus
