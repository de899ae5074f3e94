#pragma once

// All that the stand-in runtime knows, and the one way in which a CUDA call reaches it.

#include <map>
#include <thread>
#include <vector>

#include "check/runtime/device_model.hpp"
#include "check/runtime/heap.hpp"
#include "check/runtime/registry.hpp"
#include "check/runtime/streams.hpp"

namespace muster::check::runtime {

// A CUDA array is a device allocation whose rows have no padding.
struct cuda_array {
  image elements;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  // as it was asked for, with 0 for a dimension that it doesn't have
  unsigned flags = 0;

  [[nodiscard]] std::size_t element_bytes() const { return elements.row_bytes / extent.width; }
};

struct image_object {
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
};

// A launch by <<<>>> that failed, and whose error the program has not yet fetched.
struct unseen_error {
  cudaError_t code = cudaSuccess;
  std::uint64_t journal_entry = 0;
};

struct user_object {
  std::weak_ptr<void> object;
  user_reference programs_reference;  // stands for all of the program's own
  std::uint64_t programs_count = 0;
};

// What cudaDeviceReset discards.
struct program_objects {
  handle_table<cudaEvent_t, stream_event> events;
  handle_table<cudaGraph_t, graph, cudaErrorInvalidValue> graphs;
  handle_table<cudaGraphExec_t, executable_graph, cudaErrorInvalidValue> executables;
  std::map<cudaUserObject_t, user_object> user_objects;
  handle_table<cudaArray_const_t, cuda_array> arrays;
  handle_table<cudaTextureObject_t, image_object, cudaErrorInvalidValue> images;
  handle_table<cudaMemPool_t, memory_pool, cudaErrorInvalidValue> pools;
  cudaMemPool_t default_pool = pools.add(memory_pool{});
  cudaMemPool_t current_pool = default_pool;

  // Apart from the size of the heap, these settings are only kept.
  std::map<cudaLimit, std::size_t> limits{
      {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 8650752},
      {cudaLimitMallocHeapSize, 8388608},   {cudaLimitDevRuntimePendingLaunchCount, 2048},
      {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0}};
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  unsigned device_flags = cudaDeviceMapHost;

  [[nodiscard]] graph& graph_of(cudaGraphNode_t member) const {
    for (const auto& [handle, each] : graphs)
      if (each->nodes.contains(member)) return *each;
    throw api_error{cudaErrorInvalidValue};
  }
};

struct context {
  settings chosen;
  journal log{chosen.journal_path};
  checker device{chosen, log};
  device_model model{chosen};
  fair_mutex mutex{};
  scheduler queue{device, log, mutex, chosen.deadline};
  capture_list captures{};
  stream_set streams{queue, captures};
  registry program{device.global_memory(), chosen.architecture};
  heap blocks{device, log};
  program_objects made{};
  int calls_in_progress = 0;
  std::map<std::thread::id, std::vector<cudaLaunchConfig_t>> pushed_launches{};
  std::map<std::thread::id, std::map<std::string, unseen_error>> unseen_errors{};  // by their messages
};

// It is made at the first call and never destroyed, since static destructors call CUDA too.
context& the_context();

// Once a kernel has failed, a call that needs the device returns that error.
enum class needs { nothing, working_device };

using call_body = void (*)(context&, const void* closure);
cudaError_t run_call(const char* name, needs device, call_body body, const void* closure);

// Runs the body of a CUDA call under the lock, and returns the error that it throws, if any.
template <class Body>
cudaError_t answer(const Body& body, needs device = needs::working_device,
                   const char* name = __builtin_FUNCTION()) {
  return run_call(
      name, device, [](context& gpu, const void* closure) { (*static_cast<const Body*>(closure))(gpu); },
      &body);
}

inline void require_device(int number) { require(number == 0, cudaErrorInvalidDevice); }

// Frees at once, after only what the host has waited for.
inline void free_now(context& gpu, operation release) {
  work place;
  place.stream = "host code";
  gpu.queue.wait(end_of(gpu.queue.enqueue(std::move(place), std::move(release))));
}

// Frees a block the way cudaFree does, after all the device's work.
inline void free_after_all_work(context& gpu, const void* pointer, std::initializer_list<source> sources) {
  operation release = gpu.blocks.take(pointer, sources);
  gpu.queue.wait(gpu.queue.everything());
  free_now(gpu, std::move(release));
}

}  // namespace muster::check::runtime
