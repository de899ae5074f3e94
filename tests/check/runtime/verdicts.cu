// Programs whose verdict depends on the stand-in runtime, chosen by name. test_verdicts.py says what each
// should get. Some never end on a GPU.

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <map>
#include <string_view>
#include <thread>

namespace {

__global__ void increment(int* value) { ++*value; }
__global__ void let_next_start_and_increment(int* value) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  ++*value;
}

__global__ void fail() { __trap(); }
__global__ void __cluster_dims__(2) in_clusters() {}
__global__ void say_hello() { printf("hello\n"); }
__global__ void raise_flag(int* flag) { atomicExch(flag, 1); }

__global__ void await_flag(int* flag) {
  while (atomicAdd(flag, 0) == 0) {
  }
}

__global__ void count_until_flag(int* flag, unsigned* count) {
  while (atomicAdd(flag, 0) == 0) ++*count;
}

// Two of these take turns to raise the counter.
__global__ void take_turns(int* counter, int first, int limit) {
  for (int turn = first; turn < limit; turn += 2) {
    while (atomicAdd(counter, 0) != turn) {
    }
    atomicExch(counter, turn + 1);
  }
}

int* zero() {
  int* value = nullptr;
  cudaMalloc(&value, sizeof(int));
  cudaMemset(value, 0, sizeof(int));
  cudaDeviceSynchronize();
  return value;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void show(cudaError_t status) { std::puts(cudaGetErrorName(status)); }

void hold_stream(cudaStream_t stream) {
  cudaLaunchHostFunc(
      stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds{20}); }, nullptr);
}

void launch_early(int* value, cudaStream_t stream) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, stream, &early, 1};
  cudaLaunchKernelEx(&config, let_next_start_and_increment, value);
}

template <class Enqueue>
void run_as_graph(const Enqueue& enqueue) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  enqueue(stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
}

void unseen_launch_error() {
  int* value = zero();
  increment<<<1, 2000>>>(value);
  increment<<<1, 1>>>(value);
  _exit(0);
}

void seen_launch_error() {
  int* value = zero();
  increment<<<1, 2000>>>(value);
  increment<<<1, 1>>>(value);
  show(cudaGetLastError());
}

void trap() {
  fail<<<1, 1>>>();
  show(cudaDeviceSynchronize());
  void* more = nullptr;
  show(cudaMalloc(&more, 4));
}

void double_free() {
  int* value = zero();
  cudaFree(value);
  show(cudaFree(value));
}

void inner_free() { show(cudaFree(zero() + 1)); }

void long_copy() {
  long long wide = 0;
  show(cudaMemcpy(&wide, zero(), sizeof wide, cudaMemcpyDeviceToHost));
}

void use_after_graph_frees() {
  int* value = nullptr;
  run_as_graph([&](cudaStream_t stream) {
    cudaMallocAsync(&value, sizeof(int), stream);
    cudaFreeAsync(value, stream);
  });
  raise_flag<<<1, 1>>>(value);
}

void share_between_processes() {
  std::puts("before");
  cudaIpcMemHandle_t handle{};
  cudaIpcGetMemHandle(&handle, zero());
  std::puts("after");
}

void ask_for_driver() {
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion("cuInit", &function, CUDART_VERSION, 0);
}

void clusters() { in_clusters<<<2, 1>>>(); }

void wait_for_later_kernel() {
  int* flag = zero();
  await_flag<<<1, 1, 0, new_stream()>>>(flag);
  raise_flag<<<1, 1, 0, new_stream()>>>(flag);
  show(cudaDeviceSynchronize());
}

void count_until_later_kernel() {
  int* flag = zero();
  auto* count = reinterpret_cast<unsigned*>(zero());
  count_until_flag<<<1, 1, 0, new_stream()>>>(flag, count);
  raise_flag<<<1, 1, 0, new_stream()>>>(flag);
  show(cudaDeviceSynchronize());
}

void kernels_take_turns() {
  int* counter = zero();
  for (int first = 0; first < 2; ++first) take_turns<<<1, 1, 0, new_stream()>>>(counter, first, 40);
  show(cudaDeviceSynchronize());
}

void wait_for_host_thread() {
  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  await_flag<<<1, 1>>>(flag);
  const std::jthread helper{[&] {
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  }};
  show(cudaDeviceSynchronize());
}

void wait_for_kernel_behind() {
  int* flag = zero();
  await_flag<<<1, 1>>>(flag);
  raise_flag<<<1, 1>>>(flag);
  show(cudaDeviceSynchronize());
}

void exit_while_stalled() { await_flag<<<1, 1>>>(zero()); }

void poll_while_stalled() {
  await_flag<<<1, 1>>>(zero());
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady)
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  show(cudaGetLastError());
}

void exit_while_held() {
  hold_stream(nullptr);
  say_hello<<<1, 1>>>();
}

struct last_to_go {
  bool launches = false;
  ~last_to_go() {
    if (launches) exit_while_held();
  }
} destructor;

void launch_from_destructor() { destructor.launches = true; }

// Each of the rest is a race.

void ignored_query() {
  int* value = zero();
  cudaStream_t first = new_stream();
  increment<<<1, 1, 0, first>>>(value);
  cudaStreamQuery(first);
  increment<<<1, 1>>>(value);
}

void unawaited_host_function() {
  int* value = zero();
  cudaStream_t first = new_stream();
  increment<<<1, 1, 0, first>>>(value);
  hold_stream(first);
  increment<<<1, 1>>>(value);
}

void early_launch() {
  int* value = zero();
  cudaStream_t stream = new_stream();
  for (int time = 0; time < 2; ++time) launch_early(value, stream);
}

void early_launch_in_graph() {
  int* value = zero();
  run_as_graph([&](cudaStream_t stream) {
    for (int time = 0; time < 2; ++time) launch_early(value, stream);
  });
}

void graph_branches() {
  int* value = zero();
  run_as_graph([&](cudaStream_t stream) {
    cudaStream_t branch = new_stream();
    cudaEvent_t link = nullptr;
    cudaEventCreate(&link);
    cudaEventRecord(link, stream);
    cudaStreamWaitEvent(branch, link);
    increment<<<1, 1, 0, stream>>>(value);
    increment<<<1, 1, 0, branch>>>(value);
    cudaEventRecord(link, branch);
    cudaStreamWaitEvent(stream, link);
  });
}

}  // namespace

int main(int count, char** arguments) {
#define NAMED(function) \
  {                     \
    #function, function \
  }
  const std::map<std::string_view, void (*)()> programs{NAMED(unseen_launch_error),
                                                        NAMED(seen_launch_error),
                                                        NAMED(trap),
                                                        NAMED(double_free),
                                                        NAMED(inner_free),
                                                        NAMED(long_copy),
                                                        NAMED(use_after_graph_frees),
                                                        NAMED(share_between_processes),
                                                        NAMED(ask_for_driver),
                                                        NAMED(clusters),
                                                        NAMED(wait_for_later_kernel),
                                                        NAMED(count_until_later_kernel),
                                                        NAMED(kernels_take_turns),
                                                        NAMED(wait_for_host_thread),
                                                        NAMED(wait_for_kernel_behind),
                                                        NAMED(exit_while_stalled),
                                                        NAMED(poll_while_stalled),
                                                        NAMED(exit_while_held),
                                                        NAMED(launch_from_destructor),
                                                        NAMED(ignored_query),
                                                        NAMED(unawaited_host_function),
                                                        NAMED(early_launch),
                                                        NAMED(early_launch_in_graph),
                                                        NAMED(graph_branches)};
  if (count != 2 || !programs.contains(arguments[1])) return 2;
  programs.at(arguments[1])();
}
