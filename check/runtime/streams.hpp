#pragma once

// The order that streams, events and graphs guarantee.

#include "check/runtime/captures.hpp"
#include "check/runtime/handles.hpp"
#include "check/runtime/scheduler.hpp"

namespace muster::check::runtime {

class stream_set {
 public:
  stream_set(scheduler& queue, capture_list& captures) : queue_(queue), captures_(captures) {}

  cudaStream_t create(unsigned flags);
  void destroy(cudaStream_t handle);
  void reset();

  // These take the default streams' handles too. `use` is for giving it work, which a capture may forbid.
  [[nodiscard]] std::shared_ptr<stream> find(cudaStream_t handle);
  [[nodiscard]] std::shared_ptr<stream> use(cudaStream_t handle);

  // For a call that waits for the stream or asks about it, which it can't if the stream is capturing.
  [[nodiscard]] std::shared_ptr<stream> use_uncaptured(cudaStream_t handle);

  [[nodiscard]] bool is_legacy(const stream& chosen) const { return &chosen == legacy_.get(); }

  // What the stream's next operation will come after.
  [[nodiscard]] vector_clock horizon(const stream& chosen) const;

  // What the host waits for in it. An idle blocking stream doesn't stand for the legacy stream's work.
  [[nodiscard]] vector_clock backlog(const stream& chosen) const {
    return is_legacy(chosen) ? horizon(chosen) : chosen.tail;
  }

  // Enqueues the operation, or captures it.
  void submit(stream& chosen, operation what);

  void record(stream& chosen, stream_event& event);
  void wait(const std::shared_ptr<stream>& chosen, const stream_event& event);
  void launch(stream& chosen, executable_graph& executable);

 private:
  [[nodiscard]] vector_clock implied(const stream& chosen) const;
  void extend(stream& chosen, const vector_clock& reached);
  vector_clock stamp(stream_event& event, work place);
  vector_clock enqueue_graph(const graph& nodes, const vector_clock& start, const stream& chosen);
  vector_clock enqueue_node(const node& each, work place, const stream& chosen);

  static std::shared_ptr<stream> make_legacy() {
    return std::make_shared<stream>(stream{"the default stream", 1});
  }

  scheduler& queue_;
  capture_list& captures_;
  std::shared_ptr<stream> legacy_ = make_legacy();
  handle_table<cudaStream_t, stream> created_;
  vector_clock blocking_work_;  // of all the streams that the legacy one waits for, destroyed or not
  std::uint64_t count_ = 0;
  std::uint64_t threads_ = 0;
};

}  // namespace muster::check::runtime
