// Streams, events, host functions and capture.

#include <algorithm>

#include "check/runtime/context.hpp"

using namespace muster::check::runtime;

namespace {

constexpr int least_priority = 0;
constexpr int greatest_priority = -5;

stream_event& uncaptured_event(context& gpu, cudaEvent_t handle) {
  stream_event& event = gpu.made.events.at(handle);
  if (!event.captured_in) return event;
  event.captured_in->invalidate(event.captured_in->members.empty() ? cudaErrorInvalidValue
                                                                   : cudaErrorCapturedEvent);
}

// In a capture, an external record or wait is a node of its own.
bool capture_as_node(context& gpu, stream& chosen, cudaGraphNodeType type, cudaEvent_t event,
                     bool is_external) {
  if (!is_external) return false;
  require(chosen.capturing != nullptr, cudaErrorIllegalState);
  chosen.capturing->add(chosen, {.type = type, .event = gpu.made.events.share(event)});
  return true;
}

std::shared_ptr<stream> about_to_capture(context& gpu, cudaStream_t handle, cudaStreamCaptureMode mode) {
  std::shared_ptr<stream> chosen = gpu.streams.find(handle);
  require(mode >= cudaStreamCaptureModeGlobal && mode <= cudaStreamCaptureModeRelaxed);
  require(!gpu.streams.is_legacy(*chosen), cudaErrorStreamCaptureUnsupported);
  require(!chosen->capturing, cudaErrorIllegalState);
  return chosen;
}

void require_plain_edges(const cudaGraphEdgeData* kinds, std::size_t count) {
  if (kinds != nullptr && std::any_of(kinds, kinds + count, [](const auto& kind) { return kind.type != 0; }))
    refuse(
        "A capture is given programmatic dependencies, which muster-check doesn't support. Use the launch "
        "attribute for programmatic stream serialisation.");
}

}  // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* handle, unsigned flags, int priority) {
  return answer([&](context& gpu) {
    require((flags & ~cudaStreamNonBlocking) == 0);
    given(handle) = gpu.streams.create(flags);
    gpu.streams.find(*handle)->attributes[cudaLaunchAttributePriority].priority =
        std::clamp(priority, greatest_priority, least_priority);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
  return cudaStreamCreateWithPriority(handle, flags, least_priority);
}

cudaError_t cudaStreamCreate(cudaStream_t* handle) {
  return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return answer([&](context& gpu) { gpu.streams.destroy(handle); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return answer([&](context&) {
    store_if_asked(least, least_priority);
    store_if_asked(greatest, greatest_priority);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return answer([&](context& gpu) {
    given(priority) = gpu.streams.find(handle)->attributes[cudaLaunchAttributePriority].priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return answer([&](context& gpu) { given(flags) = gpu.streams.find(handle)->flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return answer([&](context& gpu) { given(id) = gpu.streams.find(handle)->id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
  return answer([&](context& gpu) {
    static_cast<void>(gpu.streams.find(handle));
    given(device) = 0;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID which, cudaStreamAttrValue* value) {
  return answer([&](context& gpu) { given(value) = gpu.streams.find(handle)->attributes[which]; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID which,
                                   const cudaStreamAttrValue* value) {
  return answer([&](context& gpu) { gpu.streams.find(handle)->attributes[which] = given(value); });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return answer([&](context& gpu) { gpu.streams.find(to)->attributes = gpu.streams.find(from)->attributes; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return answer([&](context& gpu) {
    const auto chosen = gpu.streams.use_uncaptured(handle);
    gpu.captures.forbid_unsafe_call();
    gpu.queue.wait(gpu.streams.backlog(*chosen));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return answer([&](context& gpu) {
    const auto chosen = gpu.streams.use_uncaptured(handle);
    gpu.captures.forbid_unsafe_call();
    require(gpu.queue.query(gpu.streams.backlog(*chosen), chosen->was_queried), cudaErrorNotReady);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  return answer(
      [&](context& gpu) { gpu.streams.submit(*gpu.streams.use(handle), host_call(function, data)); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return answer([&](context& gpu) {
    require(callback != nullptr && flags == 0);
    gpu.streams.submit(*gpu.streams.use_uncaptured(handle),
                       {call_host{[=](cudaError_t status) { callback(handle, status, data); }}});
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
  return answer([&](context& gpu) {
    require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0);
    given(handle) = gpu.made.events.add(stream_event{flags});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* handle) {
  return cudaEventCreateWithFlags(handle, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return answer([&](context& gpu) { gpu.made.events.erase(handle); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  return answer([&](context& gpu) {
    require(flags <= cudaEventRecordExternal);
    const auto chosen = gpu.streams.use(handle);
    if (!capture_as_node(gpu, *chosen, cudaGraphNodeTypeEventRecord, event, flags == cudaEventRecordExternal))
      gpu.streams.record(*chosen, gpu.made.events.at(event));
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  return cudaEventRecordWithFlags(event, handle, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  return answer([&](context& gpu) {
    require(flags <= cudaEventWaitExternal);
    const auto chosen = gpu.streams.use(handle);
    if (!capture_as_node(gpu, *chosen, cudaGraphNodeTypeWaitEvent, event, flags == cudaEventWaitExternal))
      gpu.streams.wait(chosen, gpu.made.events.at(event));
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return answer([&](context& gpu) {
    const stream_event& event = uncaptured_event(gpu, handle);
    gpu.captures.forbid_unsafe_call();
    gpu.queue.wait(event.reached);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return answer([&](context& gpu) {
    stream_event& event = uncaptured_event(gpu, handle);
    gpu.captures.forbid_unsafe_call();
    require(gpu.queue.query(event.reached, event.was_queried), cudaErrorNotReady);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return answer([&](context& gpu) {
    const auto time_of = [&](cudaEvent_t handle) {
      const stream_event& event = uncaptured_event(gpu, handle);
      require(event.time && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
      require(gpu.queue.is_over(event.reached), cudaErrorNotReady);
      return *event.time;
    };
    given(milliseconds) = std::chrono::duration<float, std::milli>{time_of(end) - time_of(start)}.count();
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return answer([&](context&) { std::swap(given(mode), calling_thread().capture_mode); }, needs::nothing);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return answer([&](context& gpu) {
    const auto chosen = about_to_capture(gpu, handle, mode);
    cudaGraph_t target = gpu.made.graphs.add(graph{});
    gpu.captures.begin(chosen, mode, target, gpu.made.graphs.share(target));
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t target,
                                          const cudaGraphNode_t* dependencies, const cudaGraphEdgeData* kinds,
                                          size_t count, cudaStreamCaptureMode mode) {
  return answer([&](context& gpu) {
    require_plain_edges(kinds, count);
    const auto chosen = about_to_capture(gpu, handle, mode);
    gpu.captures.begin(chosen, mode, target, gpu.made.graphs.share(target));
    chosen->capturing->depend(*chosen, given(dependencies, count));
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* kinds, size_t count,
                                                unsigned flags) {
  return answer([&](context& gpu) {
    require_plain_edges(kinds, count);
    const auto chosen = gpu.streams.find(handle);
    require(chosen->capturing != nullptr, cudaErrorIllegalState);
    // They may be the very array that cudaStreamGetCaptureInfo lent.
    const auto lent = given(dependencies, count);
    const std::vector<cudaGraphNode_t> nodes{lent.begin(), lent.end()};
    if (flags == cudaStreamSetCaptureDependencies) chosen->frontier.clear();
    chosen->capturing->depend(*chosen, nodes);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* made) {
  return answer([&](context& gpu) {
    store_if_asked(made, nullptr);
    const auto chosen = gpu.streams.find(handle);
    const std::shared_ptr<capture> ended = chosen->capturing;
    const cudaError_t status = gpu.captures.end(*chosen);
    if (status != cudaSuccess) gpu.made.graphs.erase(ended->handle);
    require(status == cudaSuccess, status);
    store_if_asked(made, ended->handle);
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* target,
                                     const cudaGraphNode_t** dependencies, const cudaGraphEdgeData** kinds,
                                     size_t* count) {
  return answer([&](context& gpu) {
    const auto chosen = gpu.streams.find(handle);
    require(!gpu.streams.is_legacy(*chosen) || !gpu.captures.has_blocking_member(),
            cudaErrorStreamCaptureImplicit);
    given(status) = cudaStreamCaptureStatusNone;
    if (!chosen->capturing) return;
    const capture& active = *chosen->capturing;
    *status = active.is_invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    chosen->frontier_kinds.resize(chosen->frontier.size());
    store_if_asked(id, active.id);
    store_if_asked(target, active.handle);
    store_if_asked(dependencies, chosen->frontier.data());
    store_if_asked(kinds, chosen->frontier_kinds.data());
    store_if_asked(count, chosen->frontier.size());
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(handle, status);
}
