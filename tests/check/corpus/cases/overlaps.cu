// Races between accesses that were meant to be apart, or that differ in size.

#include "../corpus.cuh"

namespace corpus {
namespace {

extern __shared__ int dynamic_words[];
extern __shared__ float dynamic_floats[];

template <bool Fault>
__global__ void bytes_then_word(int* out) {
  __shared__ int words[16];
  const int t = threadIdx.x;
  reinterpret_cast<char*>(words)[t] = 1;  // <-- bytes_then_word: race
  if (!Fault) __syncthreads();
  out[t] = words[t / 4];  // <-- bytes_then_word: race
}
FAULT(bytes_then_word) { return gives(bytes_then_word<Fault>, {1, 64}, all(0x01010101)); }

// Only the vector's last word is also another thread's.
template <bool Fault>
__global__ void vector_over_word(int* out) {
  __shared__ int4 vectors[2];
  int* words = &vectors[0].x;
  const int t = threadIdx.x;
  if (t == 0) vectors[0] = {1, 2, 3, 4};  // <-- vector_over_word: race
  if (t == 32) words[Fault ? 3 : 4] = 5;  // <-- vector_over_word: race
  __syncthreads();
  out[t] = words[t % 5];
}
FAULT(vector_over_word) {
  return gives(vector_over_word<Fault>, {1, 64}, [](int i) { return i % 5 + 1; });
}

template <bool Fault>
__global__ void byte_in_long(int* out, long long* wide) {
  char* bytes = reinterpret_cast<char*>(wide);
  if (blockIdx.x == 0) *out = *wide == 0 ? 1 : 2;  // <-- byte_in_long: race
  if (blockIdx.x == 1) bytes[Fault ? 7 : 8] = 1;   // <-- byte_in_long: race
}
FAULT(byte_in_long) { return gives(byte_in_long<Fault>, {2, 1}, 1, zeros<long long>(2)); }

struct nibbles {
  unsigned char low : 4;
  unsigned char high : 4;
};
struct whole_bytes {
  unsigned char low;
  unsigned char high;
};
template <class Pair>
__global__ void bit_fields(int* out, Pair* pair) {
  if (threadIdx.x == 0) pair->low = 3;    // <-- bit_fields: race
  if (threadIdx.x == 32) pair->high = 4;  // <-- bit_fields: race
  __syncthreads();
  out[threadIdx.x] = pair->low + pair->high;
}
FAULT(bit_fields) {
  using pair = std::conditional_t<Fault, nibbles, whole_bytes>;
  return gives(bit_fields<pair>, {1, 64}, all(7), zeros<pair>(1));
}

template <bool Fault>
__global__ void bit_mask(int* out) {
  const int bit = 1 << threadIdx.x;
  if (Fault) out[blockIdx.x] |= bit;  // <-- bit_mask: race
  if (!Fault) atomicOr(&out[blockIdx.x], bit);
}
FAULT(bit_mask) { return gives(bit_mask<Fault>, {2, 16}, 0xffff); }

// The second array's offset is counted in bytes, where it should be in words.
template <bool Fault>
__global__ void dynamic_offset(int* out) {
  const int t = threadIdx.x;
  int* first = dynamic_words;
  int* second = Fault ? reinterpret_cast<int*>(reinterpret_cast<char*>(first) + 64) : first + 64;
  first[t] = t;     // <-- dynamic_offset: race
  second[t] = 100;  // <-- dynamic_offset: race
  __syncthreads();
  out[t] = first[63 - t] + second[63 - t];
}
FAULT(dynamic_offset) {
  return gives(dynamic_offset<Fault>, {1, 64, 512}, [](int i) { return 163 - i; });
}

// Every `extern __shared__` array starts at the same address.
template <bool Fault>
__global__ void dynamic_alias(int* out) {
  const int t = threadIdx.x;
  float* weights = dynamic_floats + (Fault ? 0 : 32);
  if (t < 32) dynamic_words[t] = t;  // <-- dynamic_alias: race
  if (t >= 32) weights[t - 32] = 2;  // <-- dynamic_alias: race
  __syncthreads();
  out[t] = dynamic_words[t % 32] * weights[t % 32];
}
FAULT(dynamic_alias) {
  return gives(dynamic_alias<Fault>, {1, 64, 256}, [](int i) { return i % 32 * 2; });
}

template <bool Fault>
__global__ void union_reuse(int* out) {
  __shared__ union {
    int keys[64];
    short ranks[128];
  } storage;
  const int t = threadIdx.x;
  storage.keys[t] = t;
  __syncthreads();
  const int key = storage.keys[63 - t];  // <-- union_reuse: race
  if (!Fault) __syncthreads();
  storage.ranks[t] = key;  // <-- union_reuse: race
  __syncthreads();
  out[t] = storage.ranks[63 - t];
}
FAULT(union_reuse) { return gives(union_reuse<Fault>, {1, 64}, same); }

template <bool Fault>
__global__ void row_ignored(int* out) {
  __shared__ int tile[128];
  const int t = threadIdx.y * 32 + threadIdx.x;
  const int slot = Fault ? threadIdx.x : t;
  tile[slot] = t;  // <-- row_ignored: race
  __syncthreads();
  out[t] = tile[slot ^ 1];
}
FAULT(row_ignored) {
  return gives(row_ignored<Fault>, {1, {32, 4}}, [](int i) { return i ^ 1; });
}

template <bool Fault>
__global__ void short_stride(int* out) {
  __shared__ int tile[4 * 32];
  const int t = threadIdx.y * 32 + threadIdx.x;
  const int slot = threadIdx.y * (Fault ? 31 : 32) + threadIdx.x;
  tile[slot] = t;  // <-- short_stride: race
  __syncthreads();
  out[t] = tile[slot];
}
FAULT(short_stride) { return gives(short_stride<Fault>, {1, {32, 4}}, same); }

// The callee can't tell which memory it is given, so it uses a generic address.
__device__ __noinline__ void increment(int* counter) {
  *counter += 1;  // <-- generic_address: race
}
template <bool Fault>
__global__ void generic_address(int* out) {
  __shared__ int counters[64];
  const int t = threadIdx.x;
  counters[t] = 0;
  __syncthreads();
  increment(t % 2 == 0 ? &counters[Fault ? t % 32 : t] : &out[t]);
  __syncthreads();
  out[t] += counters[t];
}
FAULT(generic_address) { return gives(generic_address<Fault>, {1, 64}, all(1)); }

// The optimiser keeps the value in a register, and drops the variable.
template <bool Fault>
__global__ void shared_temporary(int* out) {
  __shared__ int common;
  int own = 0;
  int& temporary = Fault ? common : own;
  temporary = threadIdx.x;  // <-- shared_temporary: race with -G
  out[threadIdx.x] = temporary;
}
FAULT(shared_temporary) { return gives(shared_temporary<Fault>, {1, 64}, same); }

struct particle {
  double position;
  int cell;
  int age;
};
template <bool Fault>
__global__ void struct_over_member(int* out, particle* particles) {
  const int t = threadIdx.x;
  if (t < 32) particles[t] = {1.0, t, 0};  // <-- struct_over_member: race
  if (!Fault) __syncthreads();
  if (t >= 32) particles[t - 32].age = 9;  // <-- struct_over_member: race
  __syncthreads();
  out[t] = particles[t % 32].age;
}
FAULT(struct_over_member) { return gives(struct_over_member<Fault>, {1, 64}, all(9), zeros<particle>(32)); }

// Each pixel has three bytes, and the fourth is the next pixel's first.
template <bool Fault>
__global__ void fourth_channel(int* out, unsigned char* pixels) {
  const int t = threadIdx.x;
  for (int c = 0; c < (Fault ? 4 : 3); ++c) pixels[3 * t + c] = c;  // <-- fourth_channel: race
  __syncthreads();
  out[t] = pixels[t];
}
FAULT(fourth_channel) {
  return gives(fourth_channel<Fault>, {1, 64}, [](int i) { return i % 3; }, zeros<unsigned char>(196));
}

__global__ void mirror(int* out, const int* in) {
  out[grid_index()] = in[127 - grid_index()];  // <-- aliased_arguments: race
}
FAULT(aliased_arguments) {
  const buffer<> in = counting(128);
  const buffer<> out(128);
  mirror<<<2, 64>>>(Fault ? in : out, in);
  return (Fault ? in : out).holds([](int i) { return 127 - i; });
}

}  // namespace
}  // namespace corpus
