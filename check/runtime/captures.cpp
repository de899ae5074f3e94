#include "check/runtime/captures.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace muster::check::runtime {
namespace {

bool includes_blocking_stream(const capture& active) {
  return std::ranges::any_of(active.members, &stream::is_blocking);
}

// Whether the work of every stream that joined in leads back to the origin.
bool is_joined(const capture& ended) {
  std::vector<cudaGraphNode_t> unvisited = ended.members.front()->frontier;
  std::set<cudaGraphNode_t> reached;
  while (!unvisited.empty()) {
    cudaGraphNode_t next = unvisited.back();
    unvisited.pop_back();
    if (!reached.insert(next).second) continue;
    for (const edge& dependency : ended.target->at(next).dependencies) unvisited.push_back(dependency.from);
  }
  return std::ranges::all_of(ended.members, [&](const auto& member) {
    return std::ranges::all_of(member->frontier,
                               [&](cudaGraphNode_t last) { return reached.contains(last); });
  });
}

}  // namespace

void capture::invalidate(cudaError_t code) {
  is_invalidated = true;
  throw api_error{code};
}

void capture::add(stream& member, node made) {
  require(!is_invalidated, cudaErrorStreamCaptureInvalidated);
  const auto* kernel = made.what.as<run_kernel>();
  const bool may_start_early = kernel != nullptr && kernel->may_start_early;
  std::vector<edge> dependencies;
  dependencies.reserve(member.frontier.size());
  for (cudaGraphNode_t from : member.frontier)
    dependencies.push_back({from, may_start_early && from == member.last_node &&
                                      target->at(from).type == cudaGraphNodeTypeKernel});
  member.last_node = target->add(std::move(made), dependencies);
  member.frontier = {member.last_node};
}

void capture::depend(stream& member, std::span<const cudaGraphNode_t> nodes) const {
  require(!is_invalidated, cudaErrorStreamCaptureInvalidated);
  for (cudaGraphNode_t from : nodes) {
    require(target->nodes.contains(from));
    if (std::ranges::count(member.frontier, from) == 0) member.frontier.push_back(from);
    if (from == member.last_node) member.last_node = nullptr;  // it is now waited for in full
  }
}

void capture_list::begin(const std::shared_ptr<stream>& origin, cudaStreamCaptureMode mode,
                         cudaGraph_t handle, std::shared_ptr<graph> target) {
  origin->capturing = std::make_shared<capture>(
      capture{++count_, mode, handle, std::move(target), {origin}, std::this_thread::get_id()});
  active_.push_back(origin->capturing);
}

cudaError_t capture_list::end(const stream& origin) {
  const std::shared_ptr<capture> ended = origin.capturing;
  require(ended != nullptr, cudaErrorIllegalState);
  if (ended->members.front().get() != &origin) ended->invalidate(cudaErrorStreamCaptureUnmatched);

  cudaError_t status = cudaSuccess;
  if (ended->mode != cudaStreamCaptureModeRelaxed && ended->thread != std::this_thread::get_id())
    status = cudaErrorStreamCaptureWrongThread;
  else if (ended->is_invalidated)
    status = cudaErrorStreamCaptureInvalidated;
  else if (!is_joined(*ended))
    status = cudaErrorStreamCaptureUnjoined;

  for (const auto& member : std::exchange(ended->members, {})) {
    member->capturing = nullptr;
    member->frontier.clear();
    member->last_node = nullptr;
  }
  ended->target = nullptr;
  std::erase(active_, ended);
  return status;
}

void capture_list::wait(const std::shared_ptr<stream>& waiter, const stream_event& event) {
  if (!event.captured_in) {
    if (event.time) waiter->capturing->invalidate(cudaErrorStreamCaptureIsolation);
    return;
  }
  require(!event.captured_in->members.empty());
  if (!waiter->capturing) {
    waiter->capturing = event.captured_in;
    waiter->capturing->members.push_back(waiter);
  } else if (waiter->capturing != event.captured_in) {
    event.captured_in->is_invalidated = true;
    waiter->capturing->invalidate(cudaErrorStreamCaptureMerge);
  }
  waiter->capturing->depend(*waiter, event.frontier);
}

void capture_list::forbid(cudaError_t code, bool (*is_broken)(const capture&)) const {
  bool is_allowed = true;
  for (const auto& active : active_) {
    if (!is_broken(*active)) continue;
    active->is_invalidated = true;
    is_allowed = false;
  }
  require(is_allowed, code);
}

void capture_list::forbid_unsafe_call() const {
  forbid(cudaErrorStreamCaptureUnsupported, [](const capture& active) {
    const cudaStreamCaptureMode own_mode = calling_thread().capture_mode;
    if (own_mode == cudaStreamCaptureModeRelaxed || active.mode == cudaStreamCaptureModeRelaxed) return false;
    return active.thread == std::this_thread::get_id() ||
           (own_mode == cudaStreamCaptureModeGlobal && active.mode == cudaStreamCaptureModeGlobal);
  });
}

void capture_list::forbid_device_wait() const {
  forbid(cudaErrorStreamCaptureUnsupported, [](const capture&) { return true; });
}

void capture_list::forbid_legacy_stream() const {
  forbid(cudaErrorStreamCaptureImplicit, includes_blocking_stream);
}

bool capture_list::has_blocking_member() const {
  return std::ranges::any_of(active_, [](const auto& active) { return includes_blocking_stream(*active); });
}

}  // namespace muster::check::runtime
