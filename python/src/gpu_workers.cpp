// The pool of GPU contexts. A worker serves one lane at a time, and moves to another only once all its work
// has ended. So scratch is never shared between streams or graphs, and the pool grows only with the number
// that are busy at once.

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include "gpu_device.hpp"
#include "states.hpp"
#include "without_gil.hpp"

namespace muster::python {
namespace {

// A sequence of work that runs in order. Unlike handles, CUDA's ids are never reused.
struct lane {
  int device = 0;
  unsigned long long stream = 0;   // its id or, during a capture, its handle
  unsigned long long capture = 0;  // its id
  cudaGraph_t graph = nullptr;     // null unless the stream is being captured

  bool operator==(const lane&) const = default;
};

lane lane_of(int device, cuda_stream stream) {
  lane found{.device = device};
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamGetCaptureInfo(stream, &status, &found.capture, &found.graph));
  if (status == cudaStreamCaptureStatusInvalidated)
    throw error{error_code::capture, "an earlier error has ruined the capture of this stream"};
  if (status == cudaStreamCaptureStatusActive) {
    found.stream = reinterpret_cast<address>(stream);
  } else {
    found = {.device = device};
    check(cudaStreamGetId(stream, &found.stream));
  }
  return found;
}

// Dropping a Python object can run any code, and can release the GIL. So they are gathered here, and dropped
// once the pool is in order.
using python_objects = std::vector<nb::object>;

class gpu_worker final : public worker {
 public:
  gpu_worker(int device, cuda_stream setup) : gpu_(device, setup), setup_(setup), lane_{.device = device} {
    gpu_.sync();
    gpu_.allow_allocation_in_capture();
  }

  ~gpu_worker() override {
    const detail::apart_from_captures guard;
    pinned_.reset();
    for (cudaEvent_t event : spare_events_) cudaEventDestroy(event);
  }

  muster::context& context() override { return gpu_; }
  [[nodiscard]] bool is_capturing() const override { return lane_.graph != nullptr; }

  void copy(const row_copy& rows) override {
    const device_scope scope{lane_.device};
    void* const to = pointer_to<void>(rows.to);
    const void* const from = pointer_to<void>(rows.from);
    check(rows.count == 1 ? cudaMemcpyAsync(to, from, rows.bytes, cudaMemcpyDeviceToDevice, stream_)
                          : cudaMemcpy2DAsync(to, rows.to_pitch, from, rows.bytes, rows.bytes, rows.count,
                                              cudaMemcpyDeviceToDevice, stream_));
  }

  void zero(address at, std::size_t bytes) override {
    const device_scope scope{lane_.device};
    check(cudaMemsetAsync(pointer_to<void>(at), 0, bytes, stream_));
  }

  void zero_padding(const padding& slots) override {
    const device_scope scope{lane_.device};
    check(static_cast<cudaError_t>(launch_zeroing(slots, stream_)));
  }

  std::span<const list_state> read_states(address at, int count) override {
    const device_scope scope{lane_.device};
    if (count > pinned_count_) {
      void* data = nullptr;
      check(cudaMallocHost(&data, count * sizeof(list_state)));
      pinned_.reset(static_cast<list_state*>(data));
      pinned_count_ = count;
    }
    check(static_cast<cudaError_t>(
        launch_reading(pointer_to<const list_state>(at), count, pinned_.get(), stream_)));
    gpu_.sync();
    return {pinned_.get(), static_cast<std::size_t>(count)};
  }

  bin_edges make_edges(std::span<const double> edges) override {
    // An upload uses no scratch. If it fails so does the call, and the next loan sets the stream again.
    gpu_.set_stream(setup_);
    bin_edges made{gpu_, edges};
    gpu_.sync();
    gpu_.set_stream(stream_);
    return made;
  }

  [[nodiscard]] int device() const { return lane_.device; }
  [[nodiscard]] bool is_lent() const { return is_lent_; }
  [[nodiscard]] bool serves(const lane& wanted) const { return lane_ == wanted; }
  [[nodiscard]] bool has_running_work() const { return !running_.empty(); }
  [[nodiscard]] bool is_idle() const { return !is_lent_ && running_.empty() && !has_graph_; }

  void lend(const lane& wanted, cuda_stream stream) {
    if (wanted.graph != nullptr && !has_graph_) belong_to(wanted.graph);
    gpu_.set_stream(stream);
    stream_ = stream;
    lane_ = wanted;
    is_lent_ = true;
  }

  void give_back(nb::object held) override {
    python_objects ended;
    is_lent_ = false;
    if (is_capturing()) {
      held_by_graph_.push_back(std::move(held));
      return;
    }
    if (held.is_none()) {
      while (!running_.empty()) retire_oldest(ended);
      return;
    }
    try {
      const device_scope scope{lane_.device};
      collect_ended(ended);
      cudaEvent_t event = spare_event();
      running_.push_back({event, std::move(held)});
      check(cudaEventRecord(event, stream_));
    } catch (const error&) {  // NOLINT(bugprone-empty-catch)
      // The GPU has failed for good, so nothing runs any more, and the next call will say so.
    }
  }

  // Its GPU is current.
  void collect_ended(python_objects& ended) {
    if (has_graph_ && graph_is_gone_) {
      ended.insert(ended.end(), held_by_graph_.begin(), held_by_graph_.end());
      held_by_graph_.clear();
      has_graph_ = false;
    }
    while (!running_.empty() && cudaEventQuery(running_.front().end) != cudaErrorNotReady)
      retire_oldest(ended);
  }

 private:
  struct running_call {
    cudaEvent_t end;
    nb::object held;
  };

  void retire_oldest(python_objects& ended) {
    spare_events_.push_back(running_.front().end);
    ended.push_back(std::move(running_.front().held));
    running_.pop_front();
  }

  // CUDA lets go of a user object once the graph, its executables and their launches are all gone.
  void belong_to(cudaGraph_t graph) {
    const cudaHostFn_t mark_gone = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    cudaUserObject_t token = nullptr;
    graph_is_gone_ = false;
    check(cudaUserObjectCreate(&token, &graph_is_gone_, mark_gone, 1, cudaUserObjectNoDestructorSync));
    check(cudaGraphRetainUserObject(graph, token, 1, cudaGraphUserObjectMove));
    has_graph_ = true;
  }

  cudaEvent_t spare_event() {
    cudaEvent_t event = nullptr;
    if (spare_events_.empty()) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    } else {
      event = spare_events_.back();
      spare_events_.pop_back();
    }
    return event;
  }

  cuda_context gpu_;
  cuda_stream setup_;
  cuda_stream stream_ = nullptr;  // the borrower's
  lane lane_;
  bool is_lent_ = false;

  std::unique_ptr<list_state, cudaError_t (*)(void*)> pinned_{nullptr, cudaFreeHost};
  int pinned_count_ = 0;

  std::deque<running_call> running_;  // oldest first
  std::vector<cudaEvent_t> spare_events_;

  bool has_graph_ = false;
  std::atomic<bool> graph_is_gone_ = false;  // set by a thread of CUDA's
  python_objects held_by_graph_;
};

// Never destroyed, since CUDA and Python may both be gone by then.
std::vector<std::unique_ptr<gpu_worker>>& workers() {
  static auto* const only = new std::vector<std::unique_ptr<gpu_worker>>;
  return *only;
}

gpu_worker* free_worker_for(const lane& wanted, python_objects& ended) {
  for (const auto& each : workers())
    if (!each->is_lent() && each->serves(wanted)) return each.get();
  for (const auto& each : workers()) {
    if (each->device() != wanted.device) continue;
    each->collect_ended(ended);
    if (each->is_idle()) return each.get();
  }
  return nullptr;
}

// Returns whether any work is still running.
bool collect_everywhere() {
  python_objects ended;
  bool any_running = false;
  for (const auto& each : workers()) {
    const device_scope scope{each->device()};
    each->collect_ended(ended);
    any_running |= each->has_running_work();
  }
  return any_running;
}

gpu_worker* new_worker(int device) {
  cuda_stream setup = setup_stream(device);
  std::unique_ptr<gpu_worker> made;
  {
    const without_gil released;
    made = std::make_unique<gpu_worker>(device, setup);
  }
  return workers().emplace_back(std::move(made)).get();
}

}  // namespace

worker* borrow_gpu_worker(int device, cuda_stream stream) {
  python_objects ended;
  const device_scope scope{device};
  const lane wanted = lane_of(device, stream);
  gpu_worker* chosen = free_worker_for(wanted, ended);
  if (chosen == nullptr) chosen = new_worker(device);
  chosen->lend(wanted, stream);
  return chosen;
}

bool release_ended_work() {
  // Putting back a new thread's device would start CUDA on GPU 0, which the process may have no use for.
  if (!workers().empty()) cudaSetDevice(workers().front()->device());
  return collect_everywhere();
}

std::size_t gpu_scratch_bytes() {
  std::size_t bytes = 0;
  for (const auto& each : workers()) bytes += each->is_lent() ? 0 : each->context().scratch_bytes();
  return bytes;
}

void release_gpu_memory() {
  collect_everywhere();
  std::erase_if(workers(), [](const auto& each) { return each->is_idle(); });
  trim_own_memory();
}

}  // namespace muster::python
