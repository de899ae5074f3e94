#pragma once

// Union-find for many threads at once, in shared or global memory.
//
// A node is known by a label, and its parent's label is always lower, so the root of a set is its lowest. A
// label is the node's index with its bits reversed. Neighbours thus come in a scrambled order, and a chain of
// n nodes makes a tree about log n deep.

#include <cuda_runtime.h>

#include <cstdint>

#include "muster/detail/config.hpp"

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

struct forest {
  node_label* parents;

  // The sets are whole only once every thread's unions have ended.
  __device__ void unite(node_label a, node_label b) const {
    while (a != b) {
      const node_label lower = smaller(a, b);
      // The atomic orders nothing else. It returns the parent that it may have displaced, which must join
      // too.
      a = atomicMin(&parents[index_of(larger(a, b))], lower);
      if (a == no_parent) return;
      b = lower;
    }
  }

  // After a barrier or a kernel's end has followed the last union.
  [[nodiscard]] __device__ node_label root_of(node_label node) const {
    while (node != edge_node && parents[index_of(node)] != no_parent) node = parents[index_of(node)];
    return node;
  }
};

}  // namespace muster::detail
