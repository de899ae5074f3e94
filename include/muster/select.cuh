#pragma once

// select with the user's own test, on a GPU. select.hpp has the contract. The test is a __device__ lambda or
// a function object, and is copied to the GPU.

#include "muster/detail/mark.cuh"
#include "muster/detail/select_values.cuh"
#include "muster/select.hpp"

namespace muster {

/// The points or values that pass.
template <class Input, class Item, detail::users_test Test>
void select(cuda_context& gpu, const Input& input, list_view<Item> output, const Test& test,
            const select_options& options = {}) {
  detail::call call{gpu, "select"};
  auto source = detail::source_of(call, input, options.mask);
  constexpr detail::output_kind kind = detail::output_kind_of<decltype(source), Item>();
  const detail::selection job =
      detail::checked_selection(call, detail::raw_source_of(source), output.raw(), kind);
  if constexpr (kind == detail::output_kind::values) {
    detail::select_values_on_gpu(call, source, output, test);
  } else {
    detail::select_by_marks(call, source, job, test);
  }
}

/// The indices of the items that pass.
template <class Input, detail::index_type Index, detail::users_test Test>
void select_indices(cuda_context& gpu, const Input& input, list_view<Index> indices, const Test& test,
                    const select_options& options = {}) {
  detail::call call{gpu, "select_indices"};
  const auto source = detail::source_of(call, input, options.mask);
  const detail::selection job = detail::checked_selection(call, detail::raw_source_of(source), indices.raw(),
                                                          detail::output_kind::indices);
  detail::select_by_marks(call, source, job, test);
}

}  // namespace muster
