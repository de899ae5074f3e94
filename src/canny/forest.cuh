#pragma once

// Union-find for many threads at once, in shared or global memory.
//
// A node is known by a label, and its parent's label is always lower, so the root of a set is its lowest. A
// label is the node's index with its bits reversed. Neighbours thus come in a scrambled order, and a chain of
// n nodes makes a tree about log n deep.

#include <cuda_runtime.h>

#include <cstdint>

#include "muster/detail/config.hpp"
#include "muster/detail/warp.cuh"

namespace muster::detail {

using node_label = std::uint32_t;

// All that is known to be an edge. It is the root of any set that holds it, and needs no memory.
inline constexpr node_label edge_node = 0;

// What a root has for a parent. Every node starts as one.
inline constexpr node_label no_parent = 0xFFFF'FFFF;

// Added to a label, it puts the node after all those without it.
inline constexpr node_label junior = 0x8000'0000;

__device__ inline node_label label_of(int index) { return __brev(static_cast<unsigned>(index + 1)) >> 1; }
__device__ inline int index_of(node_label label) { return static_cast<int>(__brev(label << 1)) - 1; }

// For one of `threads`, which share `count` nodes. Those come in aligned fours.
template <class Index>
__device__ void make_roots(node_label* parents, Index count, Index thread, Index threads) {
  auto* fours = reinterpret_cast<uint4*>(parents);
  for (Index four = thread; four < count / 4; four += threads)
    fours[four] = {no_parent, no_parent, no_parent, no_parent};
}

// Two nodes whose sets are to be one. There is nothing to do once they are equal.
struct node_pair {
  node_label a = edge_node;
  node_label b = edge_node;

  [[nodiscard]] __device__ bool is_open() const { return a != b; }
};

struct forest {
  node_label* parents;

  // One step of a union, which returns what is left of it. The sets are whole once every union has ended.
  [[nodiscard]] __device__ node_pair link(node_pair pair) const {
    const node_label lower = smaller(pair.a, pair.b);
    // The atomic orders nothing else. It returns the parent that it may have displaced, which must join too.
    const node_label former =
        pair.is_open() ? atomicMin(&parents[index_of(larger(pair.a, pair.b))], lower) : no_parent;
    return {former == no_parent ? lower : former, lower};
  }

  __device__ void unite(node_pair pair) const {
    while (pair.is_open()) pair = link(pair);
  }

  // For a whole warp, whose lanes each call next() until it gives a closed pair. One loop keeps them in step:
  // lanes that leave nested loops at different times go on apart, at several times the cost.
  template <class Next>
  __device__ void unite_all(const Next& next) const {
    node_pair pair = next();
    while (lanes_where(pair.is_open()) != 0) {
      pair = link(pair);
      if (!pair.is_open()) pair = next();
    }
  }

  // The same for a few pairs in each lane, whose atomics are in flight together.
  template <int Count>
  __device__ void unite_in_step(node_pair (&&pairs)[Count]) const {
    for (bool is_open = true; lanes_where(is_open) != 0;) {
      is_open = false;
#pragma unroll
      for (node_pair& pair : pairs) pair = link(pair);
#pragma unroll
      for (const node_pair& pair : pairs) is_open |= pair.is_open();
    }
  }

  // After a barrier or a kernel's end has followed the last union.
  [[nodiscard]] __device__ node_label root_of(node_label node) const {
    while (node != edge_node && parents[index_of(node)] != no_parent) node = parents[index_of(node)];
    return node;
  }
};

}  // namespace muster::detail
