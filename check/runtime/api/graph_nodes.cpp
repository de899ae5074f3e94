// Graphs node by node.

#include "check/runtime/kernels.hpp"
#include "check/runtime/transfers.hpp"

using namespace muster::check::runtime;

namespace {

// A `make` builds a node from the context. Each of these returns one.

template <class Parameters>
auto kernel_node(const Parameters* parameters) {
  return [=](context& gpu) {
    if (given(parameters).extra != nullptr)
      refuse(
          "A kernel node has its arguments in `extra`, which muster-check doesn't support. Use "
          "kernelParams.");
    const cudaLaunchConfig_t config{
        parameters->gridDim, parameters->blockDim, parameters->sharedMemBytes, nullptr, nullptr, 0};
    return node_of(make_launch(gpu, config, parameters->func, parameters->kernelParams));
  };
}

auto copy_node(const cudaMemcpy3DParms* parameters) {
  return [=](context& gpu) { return node{cudaGraphNodeTypeMemcpy, make_copy(gpu, given(parameters))}; };
}

auto copy_node(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](context& gpu) { return node{cudaGraphNodeTypeMemcpy, make_copy(gpu, to, from, bytes, kind)}; };
}

template <class Parameters>
auto fill_node(const Parameters* parameters) {
  return [=](context& gpu) {
    const int value_bytes = static_cast<int>(given(parameters).elementSize);
    require(value_bytes == 1 || value_bytes == 2 || value_bytes == 4);
    const cudaExtent size{parameters->width * value_bytes, parameters->height, 1};
    const layout rows = rows_at(parameters->dst, size.height == 1 ? size.width : parameters->pitch);
    return node{cudaGraphNodeTypeMemset, make_fill(gpu, {rows, size, parameters->value, value_bytes})};
  };
}

template <class Parameters>
auto host_node(const Parameters* parameters) {
  return [=](context&) { return node_of(host_call(given(parameters).fn, given(parameters).userData)); };
}

auto child_node(cudaGraph_t handle) {
  return [=](context& gpu) {
    const graph& child = gpu.made.graphs.at(handle);
    require(!child.owns_memory(), cudaErrorNotSupported);
    static_cast<void>(child.sorted());
    return node{.type = cudaGraphNodeTypeGraph, .child = std::make_shared<graph>(child)};
  };
}

auto event_node(cudaGraphNodeType type, cudaEvent_t event) {
  return [=](context& gpu) { return node{.type = type, .event = gpu.made.events.share(event)}; };
}

template <class Parameters>
auto allocation_node(Parameters* parameters) {
  return [=](context& gpu) {
    require(given(parameters).bytesize != 0);
    operation what = gpu.blocks.allocate_in_graph(parameters->bytesize);
    parameters->dptr = pointer_to(what.as<begin_allocation>()->address);
    return node_of(std::move(what));
  };
}

auto free_node(void* pointer) {
  return [=](context& gpu) { return node_of(gpu.blocks.free_in_graph(pointer)); };
}

auto any_node(cudaGraphNodeParams* parameters) {
  return [=](context& gpu) -> node {
    switch (given(parameters).type) {
      case cudaGraphNodeTypeKernel:
        return kernel_node(&parameters->kernel)(gpu);
      case cudaGraphNodeTypeMemcpy:
        return copy_node(&parameters->memcpy.copyParams)(gpu);
      case cudaGraphNodeTypeMemset:
        return fill_node(&parameters->memset)(gpu);
      case cudaGraphNodeTypeHost:
        return host_node(&parameters->host)(gpu);
      case cudaGraphNodeTypeGraph:
        return child_node(parameters->graph.graph)(gpu);
      case cudaGraphNodeTypeWaitEvent:
        return event_node(parameters->type, parameters->eventWait.event)(gpu);
      case cudaGraphNodeTypeEventRecord:
        return event_node(parameters->type, parameters->eventRecord.event)(gpu);
      case cudaGraphNodeTypeMemAlloc:
        return allocation_node(&parameters->alloc)(gpu);
      case cudaGraphNodeTypeMemFree:
        return free_node(parameters->free.dptr)(gpu);
      case cudaGraphNodeTypeEmpty:
        return {};
      default:
        refuse(
            "A graph has a conditional or a semaphore node, which muster-check doesn't support. Check its "
            "parts as graphs of their own.");
    }
  };
}

// Where a new node goes.
struct position {
  cudaGraphNode_t* made;
  cudaGraph_t owner;
  const cudaGraphNode_t* dependencies;
  std::size_t count;
  const cudaGraphEdgeData* kinds = nullptr;
};

using node_maker = std::function<node(context&)>;

cudaError_t add(const position& at, const node_maker& make, const char* name = __builtin_FUNCTION()) {
  return answer(
      [&](context& gpu) {
        require(at.made != nullptr);
        *at.made = gpu.made.graphs.at(at.owner).add(make(gpu),
                                                    edges_from(given(at.dependencies, at.count), at.kinds));
      },
      needs::working_device, name);
}

// In the executable graph if there is one, or else in the node's own.
cudaError_t change(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle, const node_maker& make,
                   const char* name = __builtin_FUNCTION()) {
  return answer(
      [&](context& gpu) {
        node& old =
            (executable ? gpu.made.executables.at(*executable).nodes : gpu.made.graph_of(handle)).at(handle);
        node changed = make(gpu);
        require(changed.type == old.type);
        if (const auto* kernel = old.what.as<run_kernel>())
          std::get<run_kernel>(changed.what.action).is_cooperative = kernel->is_cooperative;
        old.what = std::move(changed.what);
        old.child = std::move(changed.child);
        old.event = std::move(changed.event);
      },
      needs::working_device, name);
}

}  // namespace

cudaError_t cudaGraphAddNode(cudaGraphNode_t* made, cudaGraph_t owner, const cudaGraphNode_t* dependencies,
                             const cudaGraphEdgeData* kinds, size_t count, cudaGraphNodeParams* parameters) {
  return add({made, owner, dependencies, count, kinds}, any_node(parameters));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                  const cudaGraphNode_t* dependencies, size_t count) {
  return add({made, owner, dependencies, count}, [](context&) { return node{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add({made, owner, dependencies, count}, kernel_node(parameters));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add({made, owner, dependencies, count}, copy_node(parameters));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* made, cudaGraph_t owner,
                                     const cudaGraphNode_t* dependencies, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add({made, owner, dependencies, count}, copy_node(to, from, bytes, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* made, cudaGraph_t owner,
                                           const cudaGraphNode_t* dependencies, size_t count,
                                           const void* symbol, const void* from, size_t bytes, size_t offset,
                                           cudaMemcpyKind kind) {
  return add({made, owner, dependencies, count}, [&](context& gpu) {
    return node_of(make_copy_to_symbol(gpu, symbol, from, bytes, offset, kind));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* made, cudaGraph_t owner,
                                             const cudaGraphNode_t* dependencies, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return add({made, owner, dependencies, count}, [&](context& gpu) {
    return node_of(make_copy_from_symbol(gpu, to, symbol, bytes, offset, kind));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemsetParams* parameters) {
  return add({made, owner, dependencies, count}, fill_node(parameters));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                 const cudaGraphNode_t* dependencies, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add({made, owner, dependencies, count}, host_node(parameters));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                       const cudaGraphNode_t* dependencies, size_t count, cudaGraph_t child) {
  return add({made, owner, dependencies, count}, child_node(child));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                        const cudaGraphNode_t* dependencies, size_t count,
                                        cudaEvent_t event) {
  return add({made, owner, dependencies, count}, event_node(cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                      const cudaGraphNode_t* dependencies, size_t count, cudaEvent_t event) {
  return add({made, owner, dependencies, count}, event_node(cudaGraphNodeTypeWaitEvent, event));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                     const cudaGraphNode_t* dependencies, size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return add({made, owner, dependencies, count}, allocation_node(parameters));
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* made, cudaGraph_t owner,
                                    const cudaGraphNode_t* dependencies, size_t count, void* pointer) {
  return add({made, owner, dependencies, count}, free_node(pointer));
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t handle, cudaGraphNodeParams* parameters) {
  return change({}, handle, any_node(parameters));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                       cudaGraphNodeParams* parameters) {
  return change(executable, handle, any_node(parameters));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t handle, const cudaKernelNodeParams* parameters) {
  return change({}, handle, kernel_node(parameters));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                             const cudaKernelNodeParams* parameters) {
  return change(executable, handle, kernel_node(parameters));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t handle, const cudaMemcpy3DParms* parameters) {
  return change({}, handle, copy_node(parameters));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                             const cudaMemcpy3DParms* parameters) {
  return change(executable, handle, copy_node(parameters));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t handle, void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
  return change({}, handle, copy_node(to, from, bytes, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t handle, void* to,
                                               const void* from, size_t bytes, cudaMemcpyKind kind) {
  return change(executable, handle, copy_node(to, from, bytes, kind));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t handle, const cudaMemsetParams* parameters) {
  return change({}, handle, fill_node(parameters));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                             const cudaMemsetParams* parameters) {
  return change(executable, handle, fill_node(parameters));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t handle, const cudaHostNodeParams* parameters) {
  return change({}, handle, host_node(parameters));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                           const cudaHostNodeParams* parameters) {
  return change(executable, handle, host_node(parameters));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                                 cudaGraph_t child) {
  return change(executable, handle, child_node(child));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* parameters) {
  return answer([&](context& gpu) {
    node& asked = gpu.made.graph_of(handle).at(handle);
    run_kernel& action = given(std::get_if<run_kernel>(&asked.what.action));
    auto& config = action.config;
    asked.lent_arguments.clear();
    for (const auto& slot : config.entry->parameters)
      asked.lent_arguments.push_back(&config.parameters[slot.offset]);
    given(parameters) = {pointer_to(address_of(action.function)),
                         {config.grid[0], config.grid[1], config.grid[2]},
                         {config.block[0], config.block[1], config.block[2]},
                         config.dynamic_shared_bytes,
                         asked.lent_arguments.data(),
                         nullptr};
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle, unsigned is_enabled) {
  return answer([&](context& gpu) {
    node& changed = gpu.made.executables.at(executable).nodes.at(handle);
    require(changed.type <= cudaGraphNodeTypeMemset);
    changed.is_enabled = is_enabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                    unsigned* is_enabled) {
  return answer([&](context& gpu) {
    given(is_enabled) = gpu.made.executables.at(executable).nodes.at(handle).is_enabled ? 1 : 0;
  });
}
