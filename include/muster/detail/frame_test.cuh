#pragma once

namespace muster::detail {

// The ready-made test, which calls itself `light`, may have other bounds in each frame. A user's is the same
// in all, and isn't copied.
template <class Test>
__device__ decltype(auto) test_for_frame(const Test& test, int frame) {
  if constexpr (requires {
                  typename Test::light;
                  test.for_frame(frame);
                }) {
    return test.for_frame(frame);
  } else {
    return test;
  }
}

}  // namespace muster::detail
