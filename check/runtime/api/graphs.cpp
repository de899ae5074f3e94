// Graphs as wholes: their shape, instantiation and launch.

#include <algorithm>

#include "check/runtime/context.hpp"

using namespace muster::check::runtime;

namespace {

// With no array, a call is asking for the count. Otherwise the count is the array's room.
template <class Item>
void list(const std::vector<Item>& items, Item* array, std::size_t room) {
  if (array == nullptr) return;
  std::fill_n(array, room, Item{});
  std::copy_n(items.begin(), std::min(room, items.size()), array);
}

void list_nodes(const std::vector<cudaGraphNode_t>& nodes, cudaGraphNode_t* array, std::size_t* count) {
  list(nodes, array, given(count));
  *count = array == nullptr ? nodes.size() : std::min(*count, nodes.size());
}

struct edge_list {
  std::vector<cudaGraphNode_t> from;
  std::vector<cudaGraphNode_t> to;
  std::vector<cudaGraphEdgeData> kinds;
};

// A null end stands for any node.
edge_list edges_between(const graph& owner, cudaGraphNode_t from, cudaGraphNode_t to) {
  edge_list edges;
  for (const auto& [handle, each] : owner.nodes) {
    for (const edge& dependency : each.dependencies) {
      if ((from != nullptr && dependency.from != from) || (to != nullptr && handle != to)) continue;
      edges.from.push_back(dependency.from);
      edges.to.push_back(handle);
      cudaGraphEdgeData& kind = edges.kinds.emplace_back();
      if (!dependency.is_programmatic) continue;
      kind.from_port = cudaGraphKernelNodePortProgrammatic;
      kind.type = cudaGraphDependencyTypeProgrammatic;
    }
  }
  return edges;
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* made, unsigned flags) {
  return answer([&](context& gpu) {
    require(flags == 0);
    given(made) = gpu.made.graphs.add(graph{});
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return answer([&](context& gpu) { gpu.made.graphs.erase(handle); });
}

cudaError_t cudaGraphClone(cudaGraph_t* made, cudaGraph_t handle) {
  return answer([&](context& gpu) {
    const graph& original = gpu.made.graphs.at(handle);
    require(!original.owns_memory(), cudaErrorNotSupported);
    given(made) = gpu.made.graphs.add(original.clone());
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return answer([&](context& gpu) {
    const auto& nodes = gpu.made.graphs.at(clone).nodes;
    const auto twin =
        std::ranges::find(nodes, original, [](const auto& entry) { return entry.second.cloned_from; });
    require(original != nullptr && twin != nodes.end());
    given(found) = twin->first;
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return answer([&](context& gpu) { gpu.made.graph_of(handle).erase(handle); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return answer([&](context& gpu) { given(type) = gpu.made.graph_of(handle).at(handle).type; });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t* array, size_t* count) {
  return answer([&](context& gpu) {
    std::vector<cudaGraphNode_t> nodes;
    for (const auto& entry : gpu.made.graphs.at(handle).nodes) nodes.push_back(entry.first);
    list_nodes(nodes, array, count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t handle, cudaGraphNode_t* array, size_t* count) {
  return answer([&](context& gpu) {
    std::vector<cudaGraphNode_t> roots;
    for (const auto& entry : gpu.made.graphs.at(handle).nodes)
      if (entry.second.dependencies.empty()) roots.push_back(entry.first);
    list_nodes(roots, array, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* kinds, size_t* count) {
  return answer([&](context& gpu) {
    const edge_list edges = edges_between(gpu.made.graphs.at(handle), nullptr, nullptr);
    list(edges.kinds, kinds, given(count));
    list(edges.from, from, *count);
    list_nodes(edges.to, to, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t handle, cudaGraphNode_t* array,
                                         cudaGraphEdgeData* kinds, size_t* count) {
  return answer([&](context& gpu) {
    const edge_list edges = edges_between(gpu.made.graph_of(handle), nullptr, handle);
    list(edges.kinds, kinds, given(count));
    list_nodes(edges.from, array, count);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* array,
                                           cudaGraphEdgeData* kinds, size_t* count) {
  return answer([&](context& gpu) {
    const edge_list edges = edges_between(gpu.made.graph_of(handle), handle, nullptr);
    list(edges.kinds, kinds, given(count));
    list_nodes(edges.to, array, count);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* kinds,
                                     size_t count) {
  return answer([&](context& gpu) {
    const std::vector<edge> edges = edges_from(given(from, count), kinds);
    for (std::size_t index = 0; index < count; ++index)
      gpu.made.graphs.at(handle).connect(edges[index], given(to, count)[index]);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t handle, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* /*kinds*/,
                                        size_t count) {
  return answer([&](context& gpu) {
    for (std::size_t index = 0; index < count; ++index)
      gpu.made.graphs.at(handle).disconnect(given(from, count)[index], given(to, count)[index]);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t handle, unsigned long long flags) {
  return answer([&](context& gpu) {
    const graph& original = gpu.made.graphs.at(handle);
    gpu.captures.forbid_unsafe_call();
    static_cast<void>(original.sorted());
    given(made) = gpu.made.executables.add(executable_graph{original, flags});
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t handle,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(made, handle, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* made, cudaGraph_t handle,
                                           cudaGraphInstantiateParams* parameters) {
  if (parameters == nullptr) return cudaGraphInstantiate(nullptr, handle);
  const cudaError_t status = cudaGraphInstantiate(made, handle, parameters->flags);
  parameters->errNode_out = nullptr;
  parameters->result_out = status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return status;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t handle, unsigned long long* flags) {
  return answer([&](context& gpu) { given(flags) = gpu.made.executables.at(handle).flags; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return answer([&](context& gpu) { gpu.made.executables.erase(handle); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t newer,
                                cudaGraphExecUpdateResultInfo* result) {
  return answer([&](context& gpu) {
    require(result != nullptr);
    *result = gpu.made.executables.at(handle).nodes.update_from(gpu.made.graphs.at(newer));
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t /*stream*/) {
  return answer([&](context& gpu) { require(gpu.made.executables.contains(handle)); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return answer([&](context& gpu) {
    executable_graph& executable = gpu.made.executables.at(handle);
    const auto chosen = gpu.streams.use_uncaptured(stream_handle);
    gpu.blocks.note_launch(executable);
    gpu.streams.launch(*chosen, executable);
    // A launch keeps the graph's user objects until it ends, even if the graph is destroyed first.
    if (auto kept = executable.nodes.all_user_references(); !kept.empty())
      gpu.streams.submit(*chosen,
                         {call_host{[kept = std::move(kept)](cudaError_t) mutable { kept.clear(); }}});
  });
}

// A graph's memory goes back as soon as it is freed.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return answer([&](context&) { require_device(device); });
}
