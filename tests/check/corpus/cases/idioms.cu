// What textbooks and forums teach, which must not be reported, and the faults nearest to it.

#include "../corpus.cuh"

namespace corpus {
namespace {

// The first read only gives the loop a guess.
__device__ void add_by_swapping(double* total, double amount) {
  auto* word = reinterpret_cast<unsigned long long*>(total);
  unsigned long long seen = *word;
  for (unsigned long long guess = ~seen; guess != seen;) {
    guess = seen;
    seen = atomicCAS(word, guess, __double_as_longlong(__longlong_as_double(guess) + amount));
  }
}
template <bool Fault>
__global__ void sum_by_swapping(double* total) {
  if (Fault && grid_index() == 0) *total = 0;  // <-- sum_by_swapping: race
  add_by_swapping(total, 0.5);
}
FAULT(sum_by_swapping) {
  const buffer<double> total = zeros<double>(1);
  sum_by_swapping<Fault><<<3, 64>>>(total);
  return total.holds(96.0);
}

struct wide_padding {
  char tag;
  double value;
  short count;
};
struct short_name {
  int id;
  char name[28];
};
struct long_name {
  int id;
  char name[252];
};
struct bit_fields {
  unsigned tag : 3;
  unsigned id : 9;
};
__device__ void set(wide_padding& item) {
  item.tag = 1;
  item.value = 2;
  item.count = 3;
}
template <class Item>
__device__ void set(Item& item) {
  item.id = 1;
  if constexpr (std::is_same_v<Item, bit_fields>)
    item.tag = 2;
  else
    item.name[0] = '\0';
}
template <class Item>
__global__ void set_each(Item* items) {
  set(items[threadIdx.x]);
}
template <class Item>
__global__ void copy_each(Item* to, const Item* from) {
  to[threadIdx.x] = from[threadIdx.x];
}
template <class Item>
Item set_and_copied() {
  const buffer<Item> first(8);
  const buffer<Item> second(8);
  set_each<<<1, 8>>>(first.get());
  copy_each<<<1, 8>>>(second.get(), first.get());
  return second.to_host()[7];
}
CORRECT(whole_words_of_padding) { return set_and_copied<wide_padding>().count == 3; }
CORRECT(short_text_in_a_struct) { return set_and_copied<short_name>().id == 1; }
CORRECT(short_text_in_a_large_struct) { return set_and_copied<long_name>().id == 1; }
CORRECT(unused_bits_beside_bit_fields) { return set_and_copied<bit_fields>().tag == 2; }

__global__ void masked_by_product(int* out, int size, int wanted) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < size) tile[t] = 5;
  __syncthreads();
  out[t] = tile[t] * static_cast<int>(t < wanted);  // <-- masked_by_product: uninitialized-read
}
FAULT(masked_by_product) {
  return gives(masked_by_product, {1, 64}, [](int i) { return i < 32 ? 5 : 0; }, 32, Fault ? 33 : 32);
}

__global__ void wait_a_while(int* out, int* never_set) {
  constexpr long long cycles = 1'000'000'000;
  const long long start = clock64();
  while (clock64() - start < cycles && atomicAdd(never_set, 0) == 0) continue;
  *out = 1;
}
CORRECT(timeout_by_the_clock) { return gives(wait_a_while, {1, 1}, all(1), zeros(1)); }

__device__ void take(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // <-- locks_in_either_order: deadlock
}
template <bool Fault>
__global__ void locks_in_either_order(int* out, int* locks) {
  const unsigned first = Fault ? blockIdx.x : 0;
  take(&locks[first]);
  take(&locks[1 - first]);
  out[blockIdx.x] = 1;
  atomicExch(&locks[1 - first], 0);
  atomicExch(&locks[first], 0);
}
FAULT(locks_in_either_order) { return gives(locks_in_either_order<Fault>, {2, 1}, all(1), zeros(2)); }

__global__ void fill_the_heap(int* out, std::size_t bytes) {
  auto* own = static_cast<volatile int*>(malloc(bytes));
  *own = 1;  // <-- heap_runs_out: out-of-bounds
  out[threadIdx.x] = *own;
}
FAULT(heap_runs_out) { return gives(fill_the_heap, {1, 32}, all(1), std::size_t{1} << (Fault ? 20 : 10)); }

}  // namespace
}  // namespace corpus
