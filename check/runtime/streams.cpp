#include "check/runtime/streams.hpp"

namespace muster::check::runtime {
namespace {

work place_in(const stream& chosen, vector_clock after) {
  work place;
  place.chain = chosen.chain;
  place.after = std::move(after);
  place.stream = chosen.name;
  return place;
}

}  // namespace

cudaStream_t stream_set::create(unsigned flags) {
  ++count_;
  return created_.add(stream{"stream " + std::to_string(count_), 1 + count_ + threads_, flags});
}

void stream_set::destroy(cudaStream_t handle) {
  const std::shared_ptr<stream> chosen = created_.share(handle);
  created_.erase(handle);
  // Nothing else could end its capture.
  if (chosen->capturing && chosen->capturing->members.front() == chosen)
    static_cast<void>(captures_.end(*chosen));
}

void stream_set::reset() {
  created_.clear();
  legacy_ = make_legacy();
}

std::shared_ptr<stream> stream_set::find(cudaStream_t handle) {
  thread_state& caller = calling_thread();
  if (handle == nullptr) handle = caller.defaults_to_own_stream ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return legacy_;
  if (handle != cudaStreamPerThread) return created_.share(handle);
  if (!created_.contains(caller.own_stream)) {
    ++threads_;
    caller.own_stream = created_.add(
        stream{"the default stream of host thread " + std::to_string(threads_), 1 + count_ + threads_});
  }
  return created_.share(caller.own_stream);
}

std::shared_ptr<stream> stream_set::use(cudaStream_t handle) {
  std::shared_ptr<stream> chosen = find(handle);
  if (is_legacy(*chosen)) captures_.forbid_legacy_stream();
  return chosen;
}

std::shared_ptr<stream> stream_set::use_uncaptured(cudaStream_t handle) {
  std::shared_ptr<stream> chosen = use(handle);
  if (chosen->capturing) chosen->capturing->invalidate(cudaErrorStreamCaptureUnsupported);
  return chosen;
}

// The legacy stream waits for the blocking streams, and they for it.
vector_clock stream_set::implied(const stream& chosen) const {
  if (is_legacy(chosen)) return blocking_work_;
  return chosen.is_blocking() ? legacy_->tail : vector_clock{};
}

vector_clock stream_set::horizon(const stream& chosen) const { return joined(chosen.tail, implied(chosen)); }

void stream_set::extend(stream& chosen, const vector_clock& reached) {
  chosen.tail.join(reached);
  chosen.was_queried = false;
  if (chosen.is_blocking() && !is_legacy(chosen)) blocking_work_.join(reached);
}

void stream_set::submit(stream& chosen, operation what) {
  if (chosen.capturing) {
    chosen.capturing->add(chosen, node_of(std::move(what)));
    return;
  }
  work place = place_in(chosen, horizon(chosen));
  const auto* kernel = what.as<run_kernel>();
  if (kernel != nullptr && kernel->may_start_early && chosen.before_kernel)
    place.early_after = joined(*chosen.before_kernel, implied(chosen));
  chosen.before_kernel = kernel != nullptr ? std::optional{place.after} : std::nullopt;

  place = queue_.enqueue(std::move(place), std::move(what));
  chosen.chain = place.chain;
  extend(chosen, end_of(place));
}

vector_clock stream_set::stamp(stream_event& event, work place) {
  event = {.flags = event.flags, .time = std::make_shared<instant>()};
  event.reached = end_of(queue_.enqueue(std::move(place), {stamp_time{event.time}, {}, {}}));
  return event.reached;
}

void stream_set::record(stream& chosen, stream_event& event) {
  if (!chosen.capturing) {
    extend(chosen, stamp(event, place_in(chosen, horizon(chosen))));
    return;
  }
  require(!chosen.capturing->is_invalidated, cudaErrorStreamCaptureInvalidated);
  event.captured_in = chosen.capturing;
  event.frontier = chosen.frontier;
}

void stream_set::wait(const std::shared_ptr<stream>& chosen, const stream_event& event) {
  if (chosen->capturing || event.captured_in) {
    if (is_legacy(*chosen)) event.captured_in->invalidate(cudaErrorStreamCaptureImplicit);
    capture_list::wait(chosen, event);
    return;
  }
  const vector_clock awaited = joined(event.reached, implied(*chosen));
  extend(*chosen, awaited);
  if (chosen->before_kernel) chosen->before_kernel->join(awaited);
}

void stream_set::launch(stream& chosen, executable_graph& executable) {
  executable.last_launch =
      enqueue_graph(executable.nodes, joined(horizon(chosen), executable.last_launch), chosen);
  chosen.before_kernel.reset();
  extend(chosen, executable.last_launch);
}

// Graphs nest only as deep as the program built them.
// NOLINTBEGIN(misc-no-recursion)

vector_clock stream_set::enqueue_graph(const graph& nodes, const vector_clock& start, const stream& chosen) {
  struct interval {
    vector_clock start;
    vector_clock end;
  };
  std::map<cudaGraphNode_t, interval> intervals;
  vector_clock end = start;
  for (cudaGraphNode_t handle : nodes.sorted()) {
    const node& each = nodes.nodes.at(handle);
    work place = place_in(chosen, start);
    place.stream = "node " + std::to_string(intervals.size() + 1) + " of a graph in " + chosen.name;
    vector_clock early = start;
    bool may_start_early = false;
    for (const edge& dependency : each.dependencies) {
      const interval& before = intervals.at(dependency.from);
      place.after.join(before.end);
      early.join(dependency.is_programmatic ? before.start : before.end);
      may_start_early |= dependency.is_programmatic;
    }
    if (may_start_early) place.early_after = early;
    intervals[handle].start = place.after;
    end.join(intervals[handle].end = enqueue_node(each, std::move(place), chosen));
  }
  return end;
}

vector_clock stream_set::enqueue_node(const node& each, work place, const stream& chosen) {
  if (each.child) return enqueue_graph(*each.child, place.after, chosen);
  if (each.type == cudaGraphNodeTypeWaitEvent) return joined(place.after, each.event->reached);
  if (each.type == cudaGraphNodeTypeEventRecord) return stamp(*each.event, std::move(place));
  if (each.type == cudaGraphNodeTypeEmpty || !each.is_enabled) return place.after;
  return end_of(queue_.enqueue(std::move(place), each.what));
}

// NOLINTEND(misc-no-recursion)

}  // namespace muster::check::runtime
