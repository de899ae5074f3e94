#pragma once

// Streams, events, and the captures that they take part in.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/runtime/graph.hpp"

namespace muster::check::runtime {

struct capture;

struct stream {
  std::string name;
  std::uint64_t id = 0;
  unsigned flags = cudaStreamDefault;
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes = {};  // hints, which are only kept

  vector_clock tail = {};                          // what its next operation comes after
  std::optional<vector_clock> before_kernel = {};  // the same less its last operation, if that is a kernel
  std::uint32_t chain = 0;
  bool was_queried = false;

  // While it captures.
  std::shared_ptr<capture> capturing = {};
  std::vector<cudaGraphNode_t> frontier = {};          // what its next node depends on
  std::vector<cudaGraphEdgeData> frontier_kinds = {};  // all plain; lent by cudaStreamGetCaptureInfo
  cudaGraphNode_t last_node = nullptr;

  [[nodiscard]] bool is_blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

struct stream_event {
  unsigned flags = cudaEventDefault;
  vector_clock reached = {};           // what its latest record comes after
  std::shared_ptr<instant> time = {};  // null until it is recorded
  bool was_queried = false;

  // If its latest record was captured.
  std::shared_ptr<capture> captured_in = {};
  std::vector<cudaGraphNode_t> frontier = {};
};

}  // namespace muster::check::runtime
