// Accesses to global memory that are outside their allocation, misaligned, or after it was freed.

#include "../corpus.cuh"

namespace corpus {
namespace {

template <bool Fault>
__global__ void guard_off_by_one(int* values, int size) {
  const int i = grid_index();
  if (Fault ? i <= size : i < size) values[i] = i;  // <-- guard_off_by_one: out-of-bounds
}
FAULT(guard_off_by_one) {
  const buffer<> values(100);
  guard_off_by_one<Fault><<<2, 64>>>(values, 100);
  return values.holds(same);
}

template <bool Fault>
__global__ void before_the_start(int* out, const int* in) {
  const int i = grid_index();
  out[i] = in[Fault ? i - 1 : max(i - 1, 0)];  // <-- before_the_start: out-of-bounds
}
FAULT(before_the_start) {
  return gives(before_the_start<Fault>, {2, 32}, [](int i) { return i == 0 ? 0 : i - 1; }, counting(64));
}

// A pixel with the top bit set is a negative `char`.
template <class Pixel>
__global__ void signed_bin(int* bins, const Pixel* pixels) {
  atomicAdd(&bins[pixels[threadIdx.x]], 1);  // <-- signed_bin: out-of-bounds
}
FAULT(signed_bin) {
  using pixel = std::conditional_t<Fault, signed char, unsigned char>;
  return gives(signed_bin<pixel>, {1, 256}, all(1), buffer<pixel>(tabulate<pixel>(256, same)));
}

template <bool Fault>
__global__ void list_overflows(int* length, int* list, int capacity) {
  const int slot = atomicAdd(length, 1);
  if (Fault || slot < capacity) list[slot] = grid_index();  // <-- list_overflows: out-of-bounds
}
FAULT(list_overflows) { return gives(list_overflows<Fault>, {2, 64}, 128, buffer<>(120), 120); }

// The last vector starts inside the allocation, and ends outside.
__global__ void vector_tail(int* out, const int* in) {
  const int4 four = reinterpret_cast<const int4*>(in)[threadIdx.x];  // <-- vector_tail: out-of-bounds
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}
FAULT(vector_tail) {
  return gives(vector_tail, {1, 8}, [](int i) { return 16 * i + 6; }, counting(Fault ? 31 : 32));
}

__global__ void misaligned_pair(int* out, const int* in) {
  const long two = reinterpret_cast<const long*>(in)[threadIdx.x];  // <-- misaligned_pair: out-of-bounds
  out[threadIdx.x] = two + (two >> 32);
}
FAULT(misaligned_pair) {
  const buffer<> in = counting(32);
  return gives(misaligned_pair, {1, 8}, [](int i) { return 4 * i + 5; }, in + (Fault ? 1 : 2));
}

__global__ void misaligned_atomic(int* out, char* record, int offset) {
  *out = atomicAdd(reinterpret_cast<int*>(record + offset), 1) + 1;  // <-- misaligned_atomic: out-of-bounds
}
FAULT(misaligned_atomic) { return gives(misaligned_atomic, {1, 1}, 1, zeros<char>(16), Fault ? 2 : 4); }

__global__ void round_trip(int* out, int* memory) {
  memory[threadIdx.x] = threadIdx.x;  // <-- memory_*: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = memory[threadIdx.x];
}
bool has_room(int* memory) { return gives(round_trip, {1, 64}, same, memory); }

template <class Allocate, class Free>
bool allocates_room(Allocate allocate, Free release) {
  int* memory = nullptr;
  allocate(&memory);
  const bool right = has_room(memory);
  release(memory);
  return right;
}
FAULT(memory_counted_in_bytes) {
  return allocates_room([](int** memory) { cudaMalloc(memory, Fault ? 64 : 256); }, cudaFree);
}
FAULT(memory_managed) {
  return allocates_room([](int** memory) { cudaMallocManaged(memory, Fault ? 252 : 256); }, cudaFree);
}
FAULT(memory_pinned) {
  return allocates_room([](int** memory) { cudaMallocHost(memory, Fault ? 252 : 256); }, cudaFreeHost);
}
FAULT(memory_one_byte_short) {
  return allocates_room([](int** memory) { cudaMallocAsync(memory, Fault ? 255 : 256, nullptr); }, cudaFree);
}
FAULT(memory_null) { return has_room(Fault ? nullptr : buffer<>(64).get()); }
FAULT(memory_of_the_host) { return has_room(Fault ? std::vector<int>(64).data() : buffer<>(64).get()); }

// A real allocator would give the freed address out again, and hide the fault.
FAULT(memory_freed) {
  int* stale = buffer<>(64);
  const buffer<> fresh(64);
  return has_room(Fault ? stale : fresh.get());
}

FAULT(memory_freed_in_stream) {
  int* memory = nullptr;
  cudaMallocAsync(&memory, 256, nullptr);
  if (Fault) cudaFreeAsync(memory, nullptr);
  const bool right = has_room(memory);
  if (!Fault) cudaFreeAsync(memory, nullptr);
  return right;
}

__global__ void pitched(int* out, char* image, int stride) {
  int* row = reinterpret_cast<int*>(image + threadIdx.y * stride);
  row[threadIdx.x] = 1;  // <-- pitch_*: out-of-bounds
  __syncthreads();
  atomicAdd(out, row[0]);
}
bool fills_image(int pitches_per_row, int rows) {
  char* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, 10 * sizeof(int), 6);
  const bool right = gives(pitched, {1, dim3(10, rows)}, 10 * rows, image, pitch * pitches_per_row);
  cudaFree(image);
  return right;
}
FAULT(pitch_counted_in_elements) { return fills_image(Fault ? sizeof(int) : 1, 6); }
FAULT(pitch_row_too_many) { return fills_image(1, Fault ? 7 : 6); }

__device__ int first_table[32];
__device__ int second_table[32];
__global__ void device_array(int* out, int shift) {
  second_table[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = first_table[threadIdx.x + shift] + 1;  // <-- device_array: out-of-bounds
  __syncthreads();
  first_table[threadIdx.x] = second_table[31 - threadIdx.x];
}
FAULT(device_array) { return gives(device_array, {1, 32}, all(1), Fault ? 1 : 0); }

template <bool EarlyFree>
__global__ void heap(int* out, int count) {
  __shared__ int* values;
  if (threadIdx.x == 0) values = static_cast<int*>(malloc(count * sizeof(int)));
  if (threadIdx.x == 0 && EarlyFree) free(values);
  __syncthreads();
  values[threadIdx.x] = threadIdx.x;  // <-- heap_*: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0 && !EarlyFree) free(values);
}
FAULT(heap_too_small) { return gives(heap<false>, {1, 8}, same, Fault ? 7 : 8); }
FAULT(heap_freed) { return gives(heap<Fault>, {1, 8}, same, 8); }

}  // namespace
}  // namespace corpus
