// Does the steps that its arguments name, in order. The tests find their lines by the comments in brackets.

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

__global__ void fill(int* values) { values[threadIdx.x] = static_cast<int>(threadIdx.x); }

__device__ __forceinline__ void increment(int* count) {
  ++*count;  // [race]
}

template <int Instance>
__global__ void count_threads(int* count) {
  increment(count);  // [race caller]
}

__global__ void raise_flag(int* flag) {
  *flag = 1;  // [same value]
}

__global__ void overrun(int* values, int at) {
  values[at] = 1;  // [overrun]
}

__global__ void count_for_ever(unsigned long long* count) {
  while (atomicAdd(count, 1) != ~0ULL) {
  }
}

__global__ void insist(bool holds) {
  if (!holds) __trap();
}

__global__ void take_ticket(int* tickets) { tickets[1 + blockIdx.x] = atomicAdd(tickets, 1); }

__global__ void multiply_matrices(double* result) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%2, %2};"
               : "=d"(result[2 * threadIdx.x]), "=d"(result[2 * threadIdx.x + 1])
               : "d"(1.0));
#endif
}

constexpr int value_count = 256;

int* zeroed_values() {
  int* values = nullptr;
  cudaMalloc(&values, value_count * sizeof(int));  // [allocation]
  cudaMemset(values, 0, value_count * sizeof(int));
  return values;
}

void launch_cluster() {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t launch{.gridDim = 2, .blockDim = 1, .attrs = &cluster, .numAttrs = 1};
  cudaLaunchKernelEx(&launch, insist, true);
}

void race_between_streams() {
  int* const values = zeroed_values();
  cudaDeviceSynchronize();
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  count_threads<0><<<1, 1, 0, stream>>>(values);  // [launch]
  cudaMemsetAsync(values, 1, sizeof(int));        // [fill]
}

// Fails in any schedule but the ascending one.
void expect_blocks_in_order() {
  int* const tickets = zeroed_values();
  take_ticket<<<2, 1>>>(tickets);
  int first_ticket = 0;
  cudaMemcpy(&first_ticket, tickets + 1, sizeof first_ticket, cudaMemcpyDeviceToHost);
  if (first_ticket == 0) return;
  static_cast<void>(std::fputs("the blocks ran out of order\n", stderr));
  std::exit(EXIT_FAILURE);
}

void describe_device() {
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  std::printf("%d.%d %d\n", device.major, device.minor, device.multiProcessorCount);
}

// "LIBRARY" loads one, and "LIBRARY:FUNCTION" also calls a function as a program linked to it would.
bool use_library(char* name) {
  char* const colon = std::strchr(name, ':');
  if (colon != nullptr) *colon = '\0';
  if (dlopen(name, RTLD_LAZY | RTLD_GLOBAL) == nullptr) return false;
  if (colon == nullptr) return true;
  void* results[8]{};
  const auto function = reinterpret_cast<int (*)(void*, long, long, long)>(dlsym(RTLD_DEFAULT, colon + 1));
  std::printf("%d\n", function(static_cast<void*>(results), 64, 41, 1));  // [library call]
  return true;
}

struct step {
  const char* name;
  void (*action)();
};

constexpr step steps[]{
    {"clean", [] { fill<<<1, 64>>>(zeroed_values()); }},
    {"race", [] { count_threads<0><<<1, 64>>>(zeroed_values()); }},
    {"race-again", [] { count_threads<1><<<1, 64>>>(zeroed_values()); }},
    {"race-streams", race_between_streams},
    {"warn", [] { raise_flag<<<1, 64>>>(zeroed_values()); }},
    {"overrun", [] { overrun<<<1, 1>>>(zeroed_values(), value_count); }},
    {"endless", [] { count_for_ever<<<1, 1>>>(reinterpret_cast<unsigned long long*>(zeroed_values())); }},
    {"trap", [] { insist<<<1, 1>>>(false); }},
    {"tensor", [] { multiply_matrices<<<1, 32>>>(reinterpret_cast<double*>(zeroed_values())); }},
    {"cluster", launch_cluster},
    {"in-order", expect_blocks_in_order},
    {"device", describe_device},
    {"fail", [] { std::exit(9); }},
    {"crash", [] { std::abort(); }},
    {"mark", [] { close(creat("marked", S_IRUSR)); }},
    {"rest", [] { sleep(2); }},
};

bool take_step(char* name) {
  for (const step& known : steps) {
    if (std::strcmp(name, known.name) != 0) continue;
    known.action();
    cudaDeviceSynchronize();
    return true;
  }
  return use_library(name);
}

}  // namespace

int main(int argc, char** argv) {
  for (int at = 1; at < argc; ++at) {
    if (take_step(argv[at])) continue;
    static_cast<void>(std::fprintf(stderr, "there is no step or library %s\n", argv[at]));
    return EXIT_FAILURE;
  }
}
