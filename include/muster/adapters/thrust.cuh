#pragma once

// Views of Thrust's vectors, with no copy.

#include <thrust/device_vector.h>

#include <cstdint>

#include "muster/array.hpp"

namespace muster {

template <class T, class Allocator>
array_view<T> view_of(thrust::device_vector<T, Allocator>& items) {
  return {thrust::raw_pointer_cast(items.data()), memory_kind::device,
          static_cast<std::int64_t>(items.size())};
}

template <class T, class Allocator>
array_view<const T> view_of(const thrust::device_vector<T, Allocator>& items) {
  return {thrust::raw_pointer_cast(items.data()), memory_kind::device,
          static_cast<std::int64_t>(items.size())};
}

/// The view would outlive the vector.
template <class T, class Allocator>
void view_of(thrust::device_vector<T, Allocator>&&) = delete;

}  // namespace muster
