#pragma once

// for_each on a GPU. for_each.hpp has the contract. The function is a __device__ lambda or a function object,
// and is copied to the GPU.

#include <cstdint>
#include <type_traits>

#include "muster/detail/launch.cuh"
#include "muster/for_each.hpp"

namespace muster {

namespace detail {

inline constexpr int visit_threads = 256;

template <class T, class Function>
__global__ void __launch_bounds__(visit_threads)
    visit_items(list_view<T> items, Function function, incomplete_flags feeds, int blocks_per_frame) {
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const list_view<T> own = items.frame(place.frame);
  const std::int64_t first = place.part * visit_threads + threadIdx.x;
  if (first == 0 && !own.whole()) feeds.mark(place.frame);
  const std::int64_t size = own.stored();
  for (std::int64_t index = first; index < size; index += blocks_per_frame * visit_threads) {
    if constexpr (std::is_invocable_v<const Function&, T&, std::int64_t, int>) {
      function(own[index], index, place.frame);
    } else if constexpr (std::is_invocable_v<const Function&, T&, std::int64_t>) {
      function(own[index], index);
    } else {
      function(own[index]);
    }
  }
}

}  // namespace detail

template <class T, class Function>
void for_each(cuda_context& gpu, list_view<T> items, const Function& function,
              const for_each_options& options = {}) {
  constexpr int blocks_per_multiprocessor = 8;
  const detail::call call{gpu, "for_each"};
  detail::check_for_each(call, items.raw(), options);
  const int blocks =
      detail::looping_blocks_per_frame(call, detail::divide_up(items.capacity(), detail::visit_threads),
                                       items.batch(), blocks_per_multiprocessor);
  detail::launch(call, detail::visit_items<T, Function>,
                 {std::int64_t{blocks} * items.batch(), detail::visit_threads}, items, function,
                 options.feeds, blocks);
}

}  // namespace muster
