// Races between kernels in different streams or on different branches of a graph, and dependent launches.

#include "streams.cuh"

namespace corpus {
namespace {

constexpr int size = 128;

__global__ void fill(int* out, int value) {
  out[grid_index()] = value;  // <-- stream*: race
}

__global__ void add(int* out, const int* in) {
  out[grid_index()] += in[grid_index()];  // <-- stream*: race
}

// One stream produces `data`, and another consumes it.
struct handover {
  buffer<> data = zeros(size);
  buffer<> out = zeros(size);
  stream first;
  stream second;

  void produce(cudaStream_t in, int value = 7) const { fill<<<2, size / 2, 0, in>>>(data, value); }
  void consume(cudaStream_t in) const { add<<<2, size / 2, 0, in>>>(out, data); }
  [[nodiscard]] bool arrived() const { return out.holds(all(7)); }
};

FAULT(streams_read_after_write) {
  const handover work;
  work.produce(work.first);
  if (!Fault) order(work.first, work.second);
  work.consume(work.second);
  return work.arrived();
}

FAULT(streams_write_after_read) {
  const handover work;
  work.produce(work.first);
  order(work.first, work.second);
  work.consume(work.second);
  if (!Fault) order(work.second, work.first);
  work.produce(work.first, 8);
  return work.arrived();
}

FAULT(streams_share_one_element) {
  const handover work;
  fill<<<1, 64, 0, work.first>>>(work.out, 1);
  fill<<<1, 64, 0, work.second>>>(work.out + (Fault ? 63 : 64), 2);
  return work.out.holds([](int i) { return 1 + i / 64; });
}

FAULT(stream_event_recorded_early) {
  const handover work;
  const event done;
  if (Fault) cudaEventRecord(done, work.first);
  work.produce(work.first);
  if (!Fault) cudaEventRecord(done, work.first);
  cudaStreamWaitEvent(work.second, done);
  work.consume(work.second);
  return work.arrived();
}

// A wait is for the event's latest record at the time of the call.
FAULT(stream_waits_before_record) {
  const handover work;
  const event done;
  work.produce(work.first);
  if (Fault) cudaStreamWaitEvent(work.second, done);
  cudaEventRecord(done, work.first);
  if (!Fault) cudaStreamWaitEvent(work.second, done);
  work.consume(work.second);
  return work.arrived();
}

FAULT(stream_event_recorded_again) {
  const handover work;
  const stream idle;
  const event done;
  work.produce(work.first);
  cudaEventRecord(done, work.first);
  if (Fault) cudaEventRecord(done, idle);
  cudaEventSynchronize(done);
  work.consume(work.second);
  return work.arrived();
}

FAULT(stream_wrong_one_awaited) {
  const handover work;
  work.produce(work.first);
  cudaStreamSynchronize(Fault ? work.second : work.first);
  work.consume(work.second);
  return work.arrived();
}

FAULT(streams_chained_backwards) {
  const handover work;
  const stream middle;
  work.produce(work.first);
  if (Fault) order(middle, work.second);
  order(work.first, middle);
  if (!Fault) order(middle, work.second);
  work.consume(work.second);
  return work.arrived();
}

FAULT(stream_ignores_the_default) {
  const handover work;
  const stream other(Fault ? cudaStreamNonBlocking : cudaStreamDefault);
  work.produce(nullptr);
  work.consume(other);
  return work.arrived();
}

FAULT(stream_per_thread) {
  const handover work;
  const stream blocking(cudaStreamDefault);
  work.produce(blocking);
  work.consume(Fault ? cudaStreamPerThread : cudaStreamLegacy);
  return work.arrived();
}

// Blocking streams are ordered with each other only by work in the default stream between them.
FAULT(streams_both_blocking) {
  const handover work;
  const stream producer(cudaStreamDefault);
  const stream consumer(cudaStreamDefault);
  work.produce(producer);
  if (!Fault) cudaMemsetAsync(work.out, 0, sizeof(int), nullptr);
  work.consume(consumer);
  return work.arrived();
}

FAULT(stream_not_polled) {
  const handover work;
  work.produce(work.first);
  while (!Fault && cudaStreamQuery(work.first) == cudaErrorNotReady) {
  }
  work.consume(work.second);
  return work.arrived();
}

class graph {
 public:
  template <class Work>
  graph(cudaStream_t origin, Work enqueue) {
    cudaGraph_t captured = nullptr;
    cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
    enqueue();
    cudaStreamEndCapture(origin, &captured);
    cudaGraphInstantiate(&handle_, captured);
    cudaGraphDestroy(captured);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(handle_); }
  void launch(cudaStream_t in) const { cudaGraphLaunch(handle_, in); }

 private:
  cudaGraphExec_t handle_ = nullptr;
};

FAULT(stream_graph_forks_early) {
  const handover work;
  const graph both(work.first, [&] {
    if (Fault) order(work.first, work.second);
    work.produce(work.first);
    if (!Fault) order(work.first, work.second);
    work.consume(work.second);
    order(work.second, work.first);
  });
  both.launch(work.first);
  return work.arrived();
}

FAULT(stream_graph_joins_late) {
  const handover work;
  const graph both(work.first, [&] {
    order(work.first, work.second);
    cudaMemsetAsync(work.out, 0, work.out.bytes(), work.second);
    work.produce(work.first);
    if (!Fault) order(work.second, work.first);
    work.consume(work.first);
    order(work.second, work.first);
  });
  both.launch(work.first);
  if (!Fault) both.launch(work.first);
  return work.arrived();
}

// A graph runs in the stream that it is launched in, whichever it was captured from.
FAULT(stream_graph_launched_elsewhere) {
  const handover work;
  const graph producer(work.first, [&] { work.produce(work.first); });
  producer.launch(work.second);
  work.consume(Fault ? work.first : work.second);
  return work.arrived();
}

__global__ void primary(int* data) {
  cudaTriggerProgrammaticLaunchCompletion();
  data[grid_index()] = 7;  // <-- dependent_*: race
}

template <bool WaitsFirst, bool WaitsLater>
__global__ void dependent(int* out, const int* data) {
  if (WaitsFirst) cudaGridDependencySynchronize();
  out[grid_index()] = data[grid_index()];  // <-- dependent_*: race
  if (WaitsLater) cudaGridDependencySynchronize();
}

bool follows_primary(void (*kernel)(int*, const int*), bool may_overlap) {
  const handover work;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = may_overlap ? 1 : 0;
  const cudaLaunchConfig_t configuration{2, size / 2, 0, work.first, &overlap, 1};
  primary<<<2, size / 2, 0, work.first>>>(work.data);
  cudaLaunchKernelEx(&configuration, kernel, work.out.get(), work.data.get());
  return work.arrived();
}
FAULT(dependent_never_waits) { return follows_primary(dependent<false, false>, Fault); }
FAULT(dependent_waits_late) { return follows_primary(dependent<!Fault, Fault>, true); }

}  // namespace
}  // namespace corpus
