// The host's own use of pinned and managed memory, while the GPU may still have it.

#include <unistd.h>

#include <cstring>

#include "../corpus.cuh"

namespace corpus {
namespace {

constexpr int size = 64;

int* managed(int count) {
  int* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(int));
  for (int i = 0; i < count; ++i) values[i] = i;
  return values;
}

__global__ void set_ones(int* values) { values[grid_index()] = 1; }

int* pinned(int count) {
  int* values = nullptr;
  cudaMallocHost(&values, count * sizeof(int));
  set_ones<<<count, 1>>>(values);
  cudaDeviceSynchronize();
  return values;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

__global__ void doubled(int* out, const int* in) { out[grid_index()] = 2 * in[grid_index()]; }

FAULT(result_read_early) {
  int* out = managed(size);
  doubled<<<1, size>>>(out, managed(size));
  if (!Fault) cudaDeviceSynchronize();
  return out[5] == 10;  // <-- result_read_early: race
}

FAULT(input_changed_early) {
  int* in = managed(size);
  const buffer<> out(size);
  doubled<<<1, size>>>(out, in);
  const int last = in[size - 1];  // reading it is fine
  if (!Fault) cudaDeviceSynchronize();
  in[0] = last;  // <-- input_changed_early: race
  return out.holds([](int i) { return 2 * i; });
}

FAULT(wrong_stream_awaited) {
  int* out = managed(size);
  cudaStream_t working = new_stream();
  cudaStream_t idle = new_stream();
  doubled<<<1, size, 0, working>>>(out, managed(size));
  cudaStreamSynchronize(Fault ? idle : working);
  return out[5] == 10;  // <-- wrong_stream_awaited: race
}

FAULT(download_read_early) {
  const buffer<> values = counting(size);
  int* copy = pinned(size);
  cudaMemcpyAsync(copy, values, values.bytes(), cudaMemcpyDefault);
  if (!Fault) cudaStreamSynchronize(nullptr);
  return copy[7] == 7;  // <-- download_read_early: race
}

FAULT(upload_refilled_early) {
  const buffer<> values(size);
  int* staging = pinned(size);
  cudaMemcpyAsync(values, staging, values.bytes(), cudaMemcpyDefault);  // <-- upload_refilled_early: race
  if (!Fault) cudaStreamSynchronize(nullptr);
  std::memset(staging, 0, values.bytes());
  return values.holds(all(1));
}

CORRECT(other_half_of_the_page) {
  int* values = managed(2 * size);
  doubled<<<1, size>>>(values, values);
  values[size] = -1;
  cudaDeviceSynchronize();
  return values[size - 1] == 2 * (size - 1) && values[size] == -1;
}

// The halves meet in the middle of a page.
CORRECT(file_read_into_the_other_half) {
  constexpr int half = 2500;
  const buffer<> values(half);
  int* staging = pinned(2 * half);
  int ends[2] = {};
  const int sent = 42;
  if (pipe(ends) != 0 || write(ends[1], &sent, sizeof sent) != sizeof sent) return false;
  cudaMemcpyAsync(values, staging, values.bytes(), cudaMemcpyDefault);
  return read(ends[0], staging + half, sizeof sent) == sizeof sent && staging[half] == sent &&
         values.holds(all(1));
}

__global__ void announce(int* value, volatile int* is_ready) {
  *value = 9;
  __threadfence_system();
  *is_ready = 2;
}
CORRECT(flag_polled_by_the_host) {
  int* value = pinned(1);
  volatile int* is_ready = pinned(1);
  announce<<<1, 1>>>(value, is_ready);
  while (*is_ready != 2) continue;
  return *value == 9;
}

FAULT(copy_onto_itself) {
  const buffer<> values = counting(size);
  doubled<<<1, size>>>(values, values);
  const int shift = Fault ? 8 : size / 2;
  cudaMemcpy(values + shift, values, values.bytes() / 2, cudaMemcpyDefault);  // <-- copy_onto_itself: race
  return values.holds([](int i) { return 2 * i % size; });
}

}  // namespace
}  // namespace corpus
