#pragma once

// Turns the work given to capturing streams into graphs, and keeps the rules on what may be called meanwhile.

#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "check/runtime/stream.hpp"

namespace muster::check::runtime {

struct capture {
  std::uint64_t id = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaGraph_t handle = nullptr;
  std::shared_ptr<graph> target;
  std::vector<std::shared_ptr<stream>> members;  // the one that began it is first; none once it has ended
  std::thread::id thread;
  bool is_invalidated = false;

  // Throws the error.
  [[noreturn]] void invalidate(cudaError_t code);

  void add(stream& member, node made);

  // Makes the stream's next node depend on these too.
  void depend(stream& member, std::span<const cudaGraphNode_t> nodes) const;
};

class capture_list {
 public:
  void begin(const std::shared_ptr<stream>& origin, cudaStreamCaptureMode mode, cudaGraph_t handle,
             std::shared_ptr<graph> target);

  // Throws if the stream can't end it. Otherwise returns whether the graph is whole.
  [[nodiscard]] cudaError_t end(const stream& origin);

  // For a wait in a capturing stream, or for a captured event.
  static void wait(const std::shared_ptr<stream>& waiter, const stream_event& event);

  // Each of these invalidates the captures that the present call would break, and throws if there are any.
  void forbid_unsafe_call() const;
  void forbid_device_wait() const;
  void forbid_legacy_stream() const;

  [[nodiscard]] bool has_blocking_member() const;
  void clear() { active_.clear(); }

 private:
  void forbid(cudaError_t code, bool (*is_broken)(const capture&)) const;

  std::vector<std::shared_ptr<capture>> active_;
  std::uint64_t count_ = 0;
};

}  // namespace muster::check::runtime
