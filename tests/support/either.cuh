#pragma once

// The operations that take the user's code, on whichever back end a context has. A file that includes this is
// compiled by nvcc if the build has CUDA, and as plain C++ if it hasn't.

#include <cstdint>

#ifdef __CUDACC__
#include "muster/muster.cuh"
#else
#include "muster/muster.hpp"
#endif

namespace muster::tests::either {

template <class Function>
void with_own_type(context& context, const Function& function) {
#ifdef __CUDACC__
  if (auto* gpu = dynamic_cast<cuda_context*>(&context)) return function(*gpu);
#endif
  function(dynamic_cast<cpu_context&>(context));
}

template <class Input, class Item, class Test>
void select(context& context, const Input& input, list_view<Item> output, const Test& test,
            const select_options& options = {}) {
  with_own_type(context, [&](auto& own) { muster::select(own, input, output, test, options); });
}

template <class Input, class Index, class Test>
void select_indices(context& context, const Input& input, list_view<Index> output, const Test& test,
                    const select_options& options = {}) {
  with_own_type(context, [&](auto& own) { muster::select_indices(own, input, output, test, options); });
}

template <class Input, class Voter>
void vote(context& context, const Input& input, bin_counts_view counts, const Voter& voter,
          const vote_options& options = {}) {
  with_own_type(context, [&](auto& own) { muster::vote(own, input, counts, voter, options); });
}

template <class T, class Function>
void for_each(context& context, list_view<T> items, const Function& function,
              const for_each_options& options = {}) {
  with_own_type(context, [&](auto& own) { muster::for_each(own, items, function, options); });
}

// An atomic addition that orders nothing.
MUSTER_HOST_DEVICE inline void add(std::uint64_t& count, std::uint64_t amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&count), amount);
#else
  __atomic_fetch_add(&count, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace muster::tests::either
