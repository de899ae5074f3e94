#include "check/runtime/graph.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "check/runtime/handles.hpp"

namespace muster::check::runtime {
namespace {

cudaGraphNodeType type_of(const operation& what) {
  if (what.as<run_kernel>() != nullptr) return cudaGraphNodeTypeKernel;
  if (what.as<copy_bytes>() != nullptr) return cudaGraphNodeTypeMemcpy;
  if (what.as<fill_bytes>() != nullptr) return cudaGraphNodeTypeMemset;
  if (what.as<call_host>() != nullptr) return cudaGraphNodeTypeHost;
  if (what.as<begin_allocation>() != nullptr) return cudaGraphNodeTypeMemAlloc;
  return what.as<end_allocation>() != nullptr ? cudaGraphNodeTypeMemFree : cudaGraphNodeTypeEmpty;
}

}  // namespace

node node_of(operation what) { return {type_of(what), std::move(what)}; }

std::vector<edge> edges_from(std::span<const cudaGraphNode_t> nodes, const cudaGraphEdgeData* kinds) {
  std::vector<edge> edges;
  for (cudaGraphNode_t from : nodes) {
    const cudaGraphEdgeData kind = kinds == nullptr ? cudaGraphEdgeData{} : kinds[edges.size()];
    if (kind.from_port == cudaGraphKernelNodePortLaunchCompletion)
      refuse(
          "A graph has an edge from a kernel's launch completion, which muster-check doesn't support. Use a "
          "plain or a programmatic edge.");
    edges.push_back({from, kind.type == cudaGraphDependencyTypeProgrammatic});
  }
  return edges;
}

node& graph::at(cudaGraphNode_t handle) {
  const auto found = nodes.find(handle);
  require(found != nodes.end());
  return found->second;
}

cudaGraphNode_t graph::add(node made, std::span<const edge> dependencies) {
  std::set<cudaGraphNode_t> distinct;
  for (const edge& dependency : dependencies)
    require(nodes.contains(dependency.from) && distinct.insert(dependency.from).second);
  made.dependencies.assign(dependencies.begin(), dependencies.end());
  return nodes.emplace(new_handle<cudaGraphNode_t>(), std::move(made)).first->first;
}

void graph::connect(const edge& dependency, cudaGraphNode_t to) {
  std::vector<edge>& edges = at(to).dependencies;
  require(nodes.contains(dependency.from) && dependency.from != to &&
          std::ranges::count(edges, dependency.from, &edge::from) == 0);
  edges.push_back(dependency);
}

void graph::disconnect(cudaGraphNode_t from, cudaGraphNode_t to) {
  require(std::erase_if(at(to).dependencies, [&](const edge& each) { return each.from == from; }) == 1);
}

void graph::erase(cudaGraphNode_t handle) {
  nodes.erase(handle);
  for (auto& [other, each] : nodes)
    std::erase_if(each.dependencies, [&](const edge& dependency) { return dependency.from == handle; });
}

bool graph::owns_memory() const {
  return std::ranges::any_of(nodes, [](const auto& entry) {
    return entry.second.type == cudaGraphNodeTypeMemAlloc || entry.second.type == cudaGraphNodeTypeMemFree;
  });
}

// NOLINTNEXTLINE(misc-no-recursion): graphs nest only as deep as the program built them
std::vector<user_reference> graph::all_user_references() const {
  std::vector<user_reference> all;
  for (const auto& [handle, reference] : user_objects) all.push_back(reference);
  for (const auto& [handle, each] : nodes)
    if (each.child) std::ranges::move(each.child->all_user_references(), std::back_inserter(all));
  return all;
}

graph graph::clone() const {
  std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
  for (const auto& [handle, each] : nodes) twins[handle] = new_handle<cudaGraphNode_t>();
  graph copy{.nodes = {}, .user_objects = user_objects};
  for (const auto& [handle, each] : nodes) {
    node& twin = copy.nodes.emplace(twins[handle], each).first->second;
    twin.cloned_from = handle;
    for (edge& dependency : twin.dependencies) dependency.from = twins[dependency.from];
  }
  return copy;
}

std::vector<cudaGraphNode_t> graph::sorted() const {
  std::map<cudaGraphNode_t, std::size_t> unmet;
  std::map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> dependents;
  std::set<cudaGraphNode_t> ready;  // oldest first, so that a captured graph runs as its streams would have
  for (const auto& [handle, each] : nodes) {
    unmet[handle] = each.dependencies.size();
    if (each.dependencies.empty()) ready.insert(handle);
    for (const edge& dependency : each.dependencies) dependents[dependency.from].push_back(handle);
  }
  std::vector<cudaGraphNode_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (cudaGraphNode_t dependent : dependents[order.back()])
      if (--unmet[dependent] == 0) ready.insert(dependent);
  }
  require(order.size() == nodes.size());
  return order;
}

cudaGraphExecUpdateResultInfo graph::update_from(const graph& newer) {
  if (nodes.size() != newer.nodes.size()) return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
  auto older = nodes.begin();
  for (const auto& [handle, each] : newer.nodes) twins[handle] = older++->first;

  graph updated{.nodes = {}, .user_objects = newer.user_objects};
  for (const auto& [handle, each] : newer.nodes) {
    const node& before = at(twins[handle]);
    node& after = updated.nodes.emplace(twins[handle], each).first->second;
    for (edge& dependency : after.dependencies) dependency.from = twins[dependency.from];
    if (!std::ranges::equal(before.dependencies, after.dependencies, {}, &edge::from, &edge::from))
      return {cudaGraphExecUpdateErrorTopologyChanged, handle, nullptr};
    if (before.type != after.type) return {cudaGraphExecUpdateErrorNodeTypeChanged, handle, nullptr};
    after.is_enabled = before.is_enabled;
  }
  *this = std::move(updated);
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

}  // namespace muster::check::runtime
