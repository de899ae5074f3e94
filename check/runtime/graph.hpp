#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "check/runtime/operation.hpp"

namespace muster::check::runtime {

struct graph;
struct stream_event;

struct edge {
  cudaGraphNode_t from = nullptr;
  bool is_programmatic = false;  // the kernel at its end may start before `from` is over
};

struct node {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  operation what = {};
  std::shared_ptr<const graph> child = {};
  std::shared_ptr<stream_event> event = {};  // to record or to wait for
  std::vector<edge> dependencies = {};
  cudaGraphNode_t cloned_from = nullptr;
  bool is_enabled = true;
  std::vector<void*> lent_arguments = {};  // by cudaGraphKernelNodeGetParams
};

node node_of(operation what);

// `kinds` is null, or has one for each node.
std::vector<edge> edges_from(std::span<const cudaGraphNode_t> nodes, const cudaGraphEdgeData* kinds);

// One reference to a user object. The program's destructor runs when the last of them goes.
using user_reference = std::shared_ptr<void>;

// A copy keeps the nodes' handles, which is how an executable graph's nodes are named.
struct graph {
  std::map<cudaGraphNode_t, node> nodes;  // oldest first
  std::multimap<cudaUserObject_t, user_reference> user_objects = {};

  [[nodiscard]] node& at(cudaGraphNode_t handle);
  cudaGraphNode_t add(node made, std::span<const edge> dependencies);
  void connect(const edge& dependency, cudaGraphNode_t to);
  void disconnect(cudaGraphNode_t from, cudaGraphNode_t to);
  void erase(cudaGraphNode_t handle);

  [[nodiscard]] bool owns_memory() const;
  [[nodiscard]] std::vector<user_reference> all_user_references() const;  // its children's too
  [[nodiscard]] graph clone() const;

  // Each node comes after those it depends on. Throws if there is a cycle.
  [[nodiscard]] std::vector<cudaGraphNode_t> sorted() const;

  // Takes the parameters of a graph with the same shape, or says what differs and changes nothing.
  cudaGraphExecUpdateResultInfo update_from(const graph& newer);
};

struct executable_graph {
  graph nodes;
  unsigned long long flags = 0;
  vector_clock last_launch = {};  // its launches never overlap
};

}  // namespace muster::check::runtime
